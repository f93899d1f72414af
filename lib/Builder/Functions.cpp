// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/Functions.h"

#include "named/Builder/ControlFlow.h"
#include "named/Builder/OpView.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::named;

SmallVector<OpOperand *> named::getAllUses(Operation *op) {
  auto uses = llvm::to_vector(llvm::make_pointer_range(op->getOpOperands()));
  visitUsedValuesDefinedAbove(op->getRegions(),
                              [&](OpOperand *use) { uses.push_back(use); });
  return uses;
}

std::optional<int64_t> named::findQueriedDim(Operation *op) {
  if (!isa<SizeOp, tensor::DimOp>(op))
    return std::nullopt;
  Dims dims = getWrittenDims(op->getOperand(0).getType());
  if (auto size = dyn_cast<SizeOp>(op))
    return dims.resolve(DimRef::from(size.getDim()));
  std::optional<int64_t> dim = cast<tensor::DimOp>(op).getConstantIndex();
  return dim >= 0 ? dims.resolve({nullptr, *dim}) : std::nullopt;
}

bool named::reaches(Operation *op, function_ref<bool(Operation *)> test) {
  SmallVector<Operation *> pending{op};
  SmallPtrSet<Operation *, 4> seen;
  auto visit = [&](Operation *inner) {
    if (auto call = dyn_cast<CallOpInterface>(inner))
      if (Operation *callee = call.resolveCallable();
          callee && seen.insert(callee).second)
        pending.push_back(callee);
    return test(inner) ? WalkResult::interrupt() : WalkResult::advance();
  };
  while (!pending.empty())
    if (pending.pop_back_val()->walk(visit).wasInterrupted())
      return true;
  return false;
}

SmallVector<Operation *> named::findOpsAfter(Block &block, ValueRange values) {
  DenseSet<Operation *> awaited;
  for (Value value : values)
    awaited.insert(value.getDefiningOp());
  SmallVector<Operation *> ops;
  for (Operation &op : llvm::reverse(block)) {
    if (awaited.erase(&op) && awaited.empty())
      break;
    ops.push_back(&op);
  }
  std::reverse(ops.begin(), ops.end());
  return ops;
}

bool named::isNameable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && isElementType(tensor.getElementType()) &&
         (!tensor.getEncoding() || getDimsEncoding(tensor));
}

bool named::isNameableOrNumber(Type type) {
  return isNameable(type) || type.isIndex() ||
         (isElementType(type) && !type.isUnsignedInteger());
}

Type named::getNamedType(BodyNames names, Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type || (type.getEncoding() && !getDimsEncoding(type)))
    return value.getType();
  return withNames(type, names.getDims(value));
}

static bool canInline(Operation *callee) {
  auto function = dyn_cast_if_present<func::FuncOp>(callee);
  return function && function.getBody().hasOneBlock() &&
         isa<func::ReturnOp>(function.front().back());
}

namespace {
class Copier {
public:
  explicit Copier(Emitter &emitter) : e(emitter) {}

  FailureOr<SmallVector<Value>> copy(BodyNames names, ValueRange arguments);

private:
  SmallVector<Value> copyOp(Operation *op, BodyNames names, IRMapping &mapping);
  FailureOr<SmallVector<Value>> copyControlFlow(Operation *op, BodyNames names,
                                                IRMapping &mapping);
  LogicalResult copyBlock(Block &block, ValueRange arguments, BodyNames names,
                          IRMapping &mapping);

  Emitter &e;
  SmallVector<Operation *> callers;
  size_t numOps = 0;
};
} // namespace

SmallVector<Value> Copier::copyOp(Operation *op, BodyNames names,
                                  IRMapping &mapping) {
  if (isa<tensor::CastOp>(op) && OpView::describes(op))
    return {mapping.lookup(op->getOperand(0))};
  // A constant has the type of its value.
  if (OpView::describes(op) && !op->hasTrait<OpTrait::ConstantLike>()) {
    Operation *clone = e.builder.clone(*op, mapping);
    for (auto [result, old] :
         llvm::zip_equal(clone->getResults(), op->getResults()))
      result.setType(getNamedType(names, old));
    // The types have these names now, and a transformation may change them.
    if (llvm::all_of(clone->getResultTypes(), isNameable))
      clone->removeDiscardableAttr(NamedDialect::kDimsAttrName);
    return clone->getResults();
  }
  // Another dialect's op may demand its types. A cast lets the names through.
  IRMapping exact;
  for (OpOperand *use : getAllUses(op)) {
    Value old = use->get(), value = mapping.lookup(old);
    if (exact.contains(old))
      continue;
    if (value.getType() != old.getType())
      value = tensor::CastOp::create(e.builder, e.loc, old.getType(), value);
    exact.map(old, value);
  }
  return e.builder.clone(*op, exact)->getResults();
}

/// All ends of an edge get one type, as the ops of `scf` demand.
FailureOr<SmallVector<Value>>
Copier::copyControlFlow(Operation *op, BodyNames names, IRMapping &mapping) {
  DenseMap<OpOperand *, Type> passed;
  DenseMap<Value, Type> types;
  for (auto [source, target, kind] : getEdges(op)) {
    Type own = isNameable(target.getType()) ? getNamedType(names, target)
                                            : target.getType();
    types.try_emplace(target,
                      kind == Edge::Whole
                          ? passed.try_emplace(source, own).first->second
                          : own);
  }
  auto getType = [&](Value old) { return types.lookup_or(old, old.getType()); };
  auto copyAlone = [&](Operation *old) {
    SmallVector<Value> operands;
    for (OpOperand &use : old->getOpOperands()) {
      Value value = mapping.lookup(use.get());
      Type type = passed.lookup_or(&use, value.getType());
      if (type != value.getType() && !isNameable(type))
        value = tensor::CastOp::create(e.builder, e.loc, type, value);
      operands.push_back(adapt(e, value, type));
    }
    Operation *copy = e.builder.cloneWithoutRegions(*old);
    copy->setOperands(operands);
    return copy;
  };

  Operation *copy = copyAlone(op);
  copy->removeDiscardableAttr(NamedDialect::kDimsAttrName);
  for (auto [result, old] :
       llvm::zip_equal(copy->getResults(), op->getResults()))
    result.setType(getType(old));
  OpBuilder::InsertionGuard guard(e.builder);
  for (auto [region, old] :
       llvm::zip_equal(copy->getRegions(), op->getRegions())) {
    if (old.empty())
      continue;
    Block *block = e.builder.createBlock(&region);
    for (BlockArgument argument : old.getArguments())
      block->addArgument(getType(argument), argument.getLoc());
    if (failed(copyBlock(old.front(), block->getArguments(), names, mapping)))
      return failure();
    e.loc = old.front().back().getLoc();
    copyAlone(&old.front().back());
  }
  e.loc = op->getLoc();
  return SmallVector<Value>(copy->getResults());
}

static SmallVector<Value> lookUpOperands(Operation *op,
                                         const IRMapping &mapping) {
  return llvm::map_to_vector(op->getOperands(),
                             [&](Value old) { return mapping.lookup(old); });
}

/// Leaves out the terminator.
LogicalResult Copier::copyBlock(Block &block, ValueRange arguments,
                                BodyNames names, IRMapping &mapping) {
  auto define = [&](ValueRange originals, ValueRange values) {
    for (auto [old, value] : llvm::zip_equal(originals, values))
      mapping.map(old, adapt(e, value, getNamedType(names, old)));
  };
  define(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator()) {
    e.loc = op.getLoc();
    if (++numOps > kMaxInlinedOps || callers.size() > kMaxInlinedDepth)
      return emitAt(&op) << "is past the limits of inlining: " << kMaxInlinedOps
                         << " ops, and calls " << kMaxInlinedDepth << " deep";
    std::optional<BodyNames> callee =
        isa<func::CallOp>(op) ? names.getCallee(&op) : std::nullopt;
    std::optional<SmallVector<Value>> results;
    if (isControlFlow(&op))
      results = copyControlFlow(&op, names, mapping);
    else if (callee && canInline(callee->getBody()) &&
             !llvm::is_contained(callers, callee->getBody()))
      results = copy(*callee, lookUpOperands(&op, mapping));
    else
      results = copyOp(&op, names, mapping);
    if (!results)
      return failure();
    define(op.getResults(), *results);
  }
  return success();
}

FailureOr<SmallVector<Value>> Copier::copy(BodyNames names,
                                           ValueRange arguments) {
  Block &body = cast<func::FuncOp>(names.getBody()).front();
  callers.push_back(names.getBody());
  IRMapping mapping;
  if (failed(copyBlock(body, arguments, names, mapping)))
    return failure();
  callers.pop_back();
  return lookUpOperands(body.getTerminator(), mapping);
}

FailureOr<SmallVector<Value>> named::copyBody(Emitter &emitter, BodyNames names,
                                              ValueRange arguments) {
  if (!canInline(names.getBody()))
    return emitAt(names.getBody())
           << "must be one block that ends in 'func.return'";
  return Copier(emitter).copy(names, arguments);
}

std::optional<SmallVector<Value>> named::inlineCall(Emitter &emitter,
                                                    Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  auto module = op->getParentOfType<ModuleOp>();
  if (!call || !module || !canInline(module.lookupSymbol(call.getCallee())))
    return std::nullopt;
  // The analysis sees only what the callee needs, and not the caller.
  OwningOpRef<ModuleOp> others = ModuleOp::create(module.getLoc());
  SetVector<StringAttr> needed;
  needed.insert(call.getCalleeAttr().getAttr());
  for (size_t next = 0; next < needed.size(); ++next) {
    Operation *symbol = module.lookupSymbol(needed[next]);
    if (!symbol || symbol->isAncestor(op))
      continue;
    others->push_back(symbol->clone());
    if (auto uses = SymbolTable::getSymbolUses(symbol))
      for (const SymbolTable::SymbolUse &use : *uses)
        needed.insert(use.getSymbolRef().getRootReference());
  }
  Operation *callee = others->lookupSymbol(call.getCallee());
  if (!callee)
    return std::nullopt;
  std::optional<NameAnalysis> analysis = NameAnalysis::run(*others);
  if (!analysis)
    return std::nullopt;
  std::optional<SmallVector<Value>> results =
      copyBody(emitter, analysis->getNames(callee).front(), op->getOperands());
  // What is left of a recursive function could be inlined for ever.
  if (!results || !SymbolTable::symbolKnownUseEmpty(callee, *others))
    return std::nullopt;
  for (auto [result, type] : llvm::zip_equal(*results, op->getResultTypes()))
    result = adapt(emitter, result, type);
  return results;
}
