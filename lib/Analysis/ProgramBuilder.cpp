// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Flattens a module into lists of steps.

#include "ControlFlow.h"
#include "Declarations.h"
#include "Program.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/Hints.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Spec.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
class ProgramBuilder {
public:
  explicit ProgramBuilder(Program &program)
      : program(program), globals(symbols) {}

  LogicalResult build(ModuleOp module);

private:
  void addBody(Operation *op);
  Body *getBody(Operation *function);
  void addBoundary(FunctionOpInterface function);
  bool addSpecs(DictionaryAttr attrs, Type type);
  void addRegions();
  void addBlock(Block &block, unsigned depth);
  void addOp(Operation *op, unsigned depth);
  bool addRule(Operation *op, FunctionOpInterface callee = {});
  bool addCall(CallOpInterface call);
  bool addUntypedCall(Operation *op);
  bool addReturn(Operation *op);
  bool addStore(Operation *op);
  void addOpaque(Operation *op);
  void addEdges(Operation *op);
  void addUntypedEdges(Operation *op);
  void addLoopEdges(LoopLikeOpInterface loop);
  void addScanEdges(ScanOp scan);
  void addEdge(OpOperand &source, Value target, bool isTyped = true);
  void addValue(Value value, Operation *owner);
  void addLabels(Type type, DimsAttr extra, Value origin, Location loc);
  void closeCycle(unsigned start);
  void checkNotCircular(Operation *start);

  /// Numbers a tensor at its first mention, which may precede its definition.
  Slot getSlot(Value value);
  bool isDefined(Slot slot) const {
    return !slot.isTensor() ||
           body->values[slot.number].offset != Body::Range::kUndefined;
  }
  /// Gives `value` the next labels, unless it has some.
  bool define(Value value, DimsAttr extra, Location loc);

  struct Edges {
    SmallVector<OpOperand *, 2> sources;
    bool isTyped = true;
    Join::Kind kind = Join::Merge;
  };

  Program &program;
  SymbolTableCollection symbols;
  GlobalNames globals;
  Body *body = nullptr;
  /// The edges whose targets have not been reached yet.
  DenseMap<Value, Edges> edges;
  /// The places in `Body::carries` of each op that has not been reached yet.
  DenseMap<Operation *, SmallVector<unsigned, 2>> carries;
  DenseSet<OpOperand *> forwarded;
  /// The slots of the operands of the current op.
  SmallVector<Slot> operands;
  /// For each op that the search for cycles has met.
  DenseMap<Operation *, bool> isOnPath;
  /// Whether a step since the last cycle reads a value that comes later.
  bool readsAhead = false;
  bool isValid = true;
};
} // namespace

void ProgramBuilder::addBody(Operation *op) {
  Body &added = program.bodies.emplace_back();
  added.op = op;
  program.bodyOf[op] = &added;
}

Body *ProgramBuilder::getBody(Operation *function) {
  return isa_and_present<FunctionOpInterface>(function)
             ? program.bodyOf.lookup(function)
             : nullptr;
}

LogicalResult ProgramBuilder::build(ModuleOp module) {
  addBody(module);
  // A function that is not isolated, or that lies in another, is part of the
  // body around it.
  SmallVector<Operation *> containers{module};
  for (size_t next = 0; next < containers.size(); ++next)
    for (Region &region : containers[next]->getRegions())
      for (Operation &op : region.getOps()) {
        if (!op.getNumRegions())
          continue;
        if (isa<FunctionOpInterface>(op)) {
          if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
            addBody(&op);
        } else if (GenericFunction::get(&op) && isIsolated(&op)) {
          addBody(&op);
        } else {
          containers.push_back(&op);
        }
      }

  for (Body &next : program.bodies) {
    body = &next;
    isValid &= succeeded(verifyDeclaredNames(body->op, /*isBody=*/true));
    if (auto function = dyn_cast<FunctionOpInterface>(body->op))
      addBoundary(function);
    addRegions();
  }
  return success(isValid && succeeded(globals.verifyAllRead(module)));
}

void ProgramBuilder::addLabels(Type type, DimsAttr extra, Value origin,
                               Location loc) {
  if (isValid && failed(verifyNamedType(type, [&] { return emitError(loc); })))
    isValid = false;
  for (const Dim &dim : getWrittenDims(type, extra))
    body->written.push_back({dim.name, origin});
}

Slot ProgramBuilder::getSlot(Value value) {
  if (!isa<RankedTensorType>(value.getType()))
    return {value};
  auto [entry, isNew] = program.numbers.try_emplace(value, body->values.size());
  if (isNew)
    body->values.push_back({value});
  return {value, entry->second};
}

bool ProgramBuilder::define(Value value, DimsAttr extra, Location loc) {
  Slot slot = getSlot(value);
  if (isDefined(slot))
    return false;
  unsigned offset = body->written.size();
  addLabels(value.getType(), extra, value, loc);
  body->values[slot.number] = {value, offset,
                               unsigned(body->written.size()) - offset};
  return true;
}

/// Notes the names in the specs among `attrs`, and returns whether it has any.
bool ProgramBuilder::addSpecs(DictionaryAttr attrs, Type type) {
  if (!attrs || attrs.empty())
    return false;
  bool hasAny = false;
  for (StringRef kind : hint::kSpecs) {
    for (const SpecDim &dim : readSpec(attrs, kind, type)) {
      hasAny = program.hasSpecs = true;
      for (const SpecFactor &factor : dim) {
        program.specNames.insert(factor.name);
        if (kind != hint::kAnnotation)
          program.givenSpecNames.insert(factor.name);
      }
    }
  }
  return hasAny;
}

void ProgramBuilder::addBoundary(FunctionOpInterface function) {
  StringRef attr = NamedDialect::kDimsAttrName;
  body->isDeclaration = function.isExternal();
  body->numArguments = function.getNumArguments();
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto extra = function.getArgAttrOfType<DimsAttr>(index, attr);
    if (body->isDeclaration)
      addLabels(type, extra, Value(), function.getLoc());
    else
      define(function.getArgument(index), extra, function.getLoc());
    if (addSpecs(function.getArgAttrDict(index), type))
      body->steps.push_back(
          {function, Step::Hint, unsigned(index), /*isTyped=*/false});
    body->boundary.push_back(body->written.size());
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    addLabels(type, function.getResultAttrOfType<DimsAttr>(index, attr),
              Value(), function.getLoc());
    addSpecs(function.getResultAttrDict(index), type);
    body->boundary.push_back(body->written.size());
  }
}

void ProgramBuilder::closeCycle(unsigned start) {
  if (std::exchange(readsAhead, false))
    body->steps.push_back({nullptr, Step::Repeat, start});
}

void ProgramBuilder::addRegions() {
  for (Region &region : body->op->getRegions()) {
    // In a function of one block, a cycle lies within one of its ops.
    if (region.hasOneBlock() && isa<FunctionOpInterface>(body->op)) {
      for (BlockArgument argument : region.getArguments())
        addValue(argument, body->op);
      for (Operation &op : region.front()) {
        unsigned start = body->steps.size();
        addOp(&op, 1);
        closeCycle(start);
      }
      continue;
    }
    for (Block &block : region)
      addBlock(block, 1);
    closeCycle(0);
  }
}

void ProgramBuilder::addEdge(OpOperand &source, Value target, bool isTyped) {
  if (!isa<RankedTensorType>(target.getType()))
    return;
  forwarded.insert(&source);
  Edges &known = edges[target];
  if (known.sources.empty())
    known.isTyped = isTyped;
  // Only an op's two interfaces repeat an edge, and a block may have any
  // number.
  if (source.getOwner()->getNumSuccessors() ||
      !llvm::is_contained(known.sources, &source))
    known.sources.push_back(&source);
}

/// A loop ties all ends of a carried value, whatever its trip count.
void ProgramBuilder::addLoopEdges(LoopLikeOpInterface loop) {
  ArrayRef<BlockArgument> arguments = loop.getRegionIterArgs();
  auto yields = loop.getYieldedValuesMutable();
  std::optional<ResultRange> results = loop.getLoopResults();
  // affine.for does not say which its results are.
  if (!results && loop->getNumRegions() == 1 &&
      loop->getResultTypes() == TypeRange(ValueRange(arguments)))
    results = loop->getResults();
  if (yields && results)
    for (auto [init, yield, argument, result] :
         llvm::zip(loop.getInitsMutable(), *yields, arguments, *results))
      for (Value target : {Value(argument), Value(result)})
        for (OpOperand *source : {&init, &yield})
          addEdge(*source, target);

  // A parallel loop yields nothing, and writes into its arguments instead.
  if (yields || !isa<DestinationStyleOpInterface>(*loop))
    return;
  for (auto [init, argument, result] :
       llvm::zip(loop.getInitsMutable(), arguments, loop->getResults())) {
    for (Value target : {Value(argument), Value(result)}) {
      addEdge(init, target);
      for (Operation *user : argument.getUsers())
        for (OpOperand &destination : getParallelDestinations(user))
          if (destination.get() == argument)
            addEdge(destination, target);
    }
  }
}

void ProgramBuilder::addScanEdges(ScanOp scan) {
  for (auto [init, next, carry, result] :
       llvm::zip(scan.getInitsMutable(), scan.getNextCarries(),
                 scan.getCarries(), scan.getResults()))
    for (Value target : {Value(carry), Value(result)})
      for (OpOperand *source : {&init, &next})
        addEdge(*source, target);
  for (auto [input, point] :
       llvm::zip_equal(scan.getInputsMutable(), scan.getPoints())) {
    addEdge(input, point);
    edges[point].kind = Join::Point;
  }
  for (auto [output, stack] :
       llvm::zip_equal(scan.getOutputs(), scan.getStacks())) {
    addEdge(output, stack);
    edges[stack].kind = Join::Stack;
  }
  body->steps.push_back({scan, Step::Scan});
  program.hasNamedOps = true;
}

/// Whether `op` picks one operand whole. Canonicalisation turns a branch into
/// this.
static bool isChoice(Operation *op) {
  auto select = dyn_cast<SelectLikeOpInterface>(op);
  return select && !isa<ShapedType>(select.getCondition().getType());
}

void ProgramBuilder::addEdges(Operation *op) {
  if (isChoice(op))
    for (OpOperand &operand : op->getOpOperands())
      if (isa<RankedTensorType>(operand.get().getType()))
        addEdge(operand, op->getResult(0));
  if (!op->getNumRegions())
    return;

  if (auto scan = dyn_cast<ScanOp>(op))
    return addScanEdges(scan);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    addLoopEdges(loop);
  if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
    for (auto &[target, sources] : getBranchSources(branch)) {
      // The mapping's own order changes from run to run; messages must not.
      llvm::sort(sources, [&](OpOperand *a, OpOperand *b) {
        auto rank = [&](Operation *owner) {
          return owner == op ? 0
                             : owner->getParentRegion()->getRegionNumber() + 1;
        };
        return rank(a->getOwner()) < rank(b->getOwner());
      });
      for (OpOperand *source : sources)
        addEdge(*source, target);
    }
  }
}

void ProgramBuilder::addUntypedEdges(Operation *op) {
  if (const DialectRules *rules = program.rules.getDialectRules(op))
    rules->forEachEdge(op, [&](OpOperand &source, Value target) {
      program.hasForeignOps = true;
      addEdge(source, target, /*isTyped=*/false);
    });
}

void ProgramBuilder::addValue(Value value, Operation *owner) {
  if (!isa<RankedTensorType>(value.getType()))
    return;
  FailureOr<DimsAttr> extra = globals.getAttributeNames(value);
  isValid &= succeeded(extra);
  if (!define(value, extra.value_or(DimsAttr()), value.getLoc()))
    return;

  auto found = edges.find(value);
  if (found == edges.end())
    return;
  auto [sources, isTyped, kind] = std::move(found->second);
  edges.erase(found);
  unsigned index = body->joins.size();
  llvm::SmallBitVector isLate(sources.size());
  for (auto [place, source] : llvm::enumerate(sources)) {
    if (source->get() != value && isDefined(getSlot(source->get())))
      continue;
    isLate.set(place);
    carries[source->getOwner()].push_back(body->carries.size());
    body->carries.emplace_back(index, source);
  }
  readsAhead |= isLate.any() && isTyped;
  body->steps.push_back({owner, Step::Join, index, isTyped});
  body->joins.push_back({value, std::move(sources), isLate, kind});
}

void ProgramBuilder::addBlock(Block &block, unsigned depth) {
  for (BlockOperand &use : block.getUses()) {
    auto branch = dyn_cast<BranchOpInterface>(use.getOwner());
    if (!branch)
      continue;
    SuccessorOperands operands =
        branch.getSuccessorOperands(use.getOperandNumber());
    for (BlockArgument argument :
         block.getArguments().drop_front(operands.getProducedOperandCount()))
      addEdge(branch->getOpOperand(
                  operands.getOperandIndex(argument.getArgNumber())),
              argument);
  }
  for (BlockArgument argument : block.getArguments())
    addValue(argument, block.getParentOp());
  for (Operation &op : block)
    addOp(&op, depth);
}

bool ProgramBuilder::addRule(Operation *op, FunctionOpInterface callee) {
  SmallVector<Value, 0> captured;
  OpRule *rule = program.rules.add(op, callee, captured);
  if (!rule)
    return false;
  program.hasForeignOps |= rule->loops.has_value();
  program.hasNamedOps |= !rule->isForeign;
  body->steps.push_back({op, Step::Apply, unsigned(body->slots.size()),
                         !rule->loops || rule->loops->isTyped, rule});
  llvm::append_range(body->slots, operands);
  for (Value result : op->getResults())
    body->slots.push_back(getSlot(result));
  for (Value value : captured)
    body->slots.push_back(getSlot(value));
  return true;
}

bool ProgramBuilder::addUntypedCall(Operation *op) {
  const DialectRules *rules = program.rules.getDialectRules(op);
  SymbolRefAttr name = rules ? rules->getCallee(op) : nullptr;
  if (!name && !op->isRegistered())
    name = op->getAttrOfType<SymbolRefAttr>("callee");
  Body *callee =
      name ? program.bodyOf.lookup(findSymbol(symbols, op, name)) : nullptr;
  std::optional<GenericFunction> function =
      callee ? GenericFunction::get(callee->op) : std::nullopt;
  if (!function || op->getOperandTypes() != function->type.getInputs() ||
      op->getResultTypes() != function->type.getResults())
    return false;
  callee->hasUntypedCaller = true;
  body->steps.push_back({op, Step::Call, unsigned(body->untypedCallees.size()),
                         /*isTyped=*/false});
  body->untypedCallees.push_back(callee);
  return true;
}

bool ProgramBuilder::addReturn(Operation *op) {
  if (op->getNextNode() || op->getNumSuccessors() ||
      op->getParentOp() != body->op)
    return false;
  bool isTyped =
      op->hasTrait<OpTrait::ReturnLike>() &&
      body->numArguments + op->getNumOperands() + 1 == body->boundary.size();
  if (!isTyped) {
    std::optional<GenericFunction> function = GenericFunction::get(body->op);
    if (!function || op->getNumResults() ||
        op->getOperandTypes() != function->type.getResults())
      return false;
  }
  body->steps.push_back({op, Step::Return, 0, isTyped});
  return true;
}

bool ProgramBuilder::addStore(Operation *op) {
  auto isTensor = llvm::IsaPred<TensorType>;
  if (!op->getNumOperands() || llvm::any_of(op->getResultTypes(), isTensor) ||
      llvm::any_of(op->getOperands().drop_front().getTypes(), isTensor))
    return false;
  FailureOr<DimsAttr> names = globals.find(op, op->getOperand(0).getType());
  isValid &= succeeded(names);
  if (!names.value_or(DimsAttr()))
    return false;
  body->steps.push_back(
      {op, Step::Store, unsigned(body->stores.size()), /*isTyped=*/false});
  body->stores.push_back(*names);
  program.hasForeignOps = true;
  return true;
}

void ProgramBuilder::addOpaque(Operation *op) {
  for (OpOperand &operand : op->getOpOperands())
    if (isa<RankedTensorType>(operand.get().getType()) &&
        !forwarded.erase(&operand) && !isa<BranchOpInterface>(op))
      body->steps.push_back(
          {op, Step::Opaque, operand.getOperandNumber(), /*isTyped=*/false});
  if (isa<SymbolUserOpInterface>(op))
    op->getAttrDictionary().walk([&](SymbolRefAttr ref) {
      if (Body *target = getBody(symbols.lookupNearestSymbolFrom(op, ref)))
        target->isAddressTaken = true;
    });
}

bool ProgramBuilder::addCall(CallOpInterface call) {
  Body *callee = getBody(call.resolveCallableInTable(&symbols));
  if (!callee)
    return false;
  auto function = cast<FunctionOpInterface>(callee->op);
  if (call.getArgOperands().getTypes() != function.getArgumentTypes() ||
      call->getResultTypes() != function.getResultTypes())
    return false;
  unsigned index = body->callees.size();
  program.calls[call] = index;
  body->callees.push_back(callee);
  body->steps.push_back({call, Step::Call, index});
  if (function.isExternal() || isa<SignatureOpInterface>(*call))
    addRule(call, function);
  return true;
}

/// Graph regions and unreachable blocks let an op use its own result, which
/// erasure could not replace.
void ProgramBuilder::checkNotCircular(Operation *start) {
  auto isErased = [](Operation *op) {
    return !isForeign(op) ||
           llvm::any_of(op->getResultTypes(), getDimsEncoding);
  };
  SmallVector<std::pair<Operation *, unsigned>> path;
  if (isOnPath.try_emplace(start, true).second)
    path.emplace_back(start, 0);
  while (!path.empty() && isValid) {
    auto &[op, next] = path.back();
    if (next == op->getNumOperands() ||
        (isForeign(op) && !isa<tensor::CastOp>(op))) {
      isOnPath[path.pop_back_val().first] = false;
    } else if (Operation *producer = op->getOperand(next++).getDefiningOp()) {
      auto [known, isNew] = isOnPath.try_emplace(producer, true);
      if (isNew) {
        path.emplace_back(producer, 0);
      } else if (known->second &&
                 llvm::any_of(llvm::make_first_range(path), isErased)) {
        emitAt(producer) << "depends on its own result";
        isValid = false;
      }
    }
  }
}

void ProgramBuilder::addOp(Operation *op, unsigned depth) {
  if (!isValid || (op->getNumRegions() && program.bodyOf.contains(op)))
    return;
  if (depth > kMaxRegionDepth && op->getNumRegions()) {
    emitAt(op) << "is nested deeper than the limit of " << kMaxRegionDepth
               << " regions";
    isValid = false;
    return;
  }
  isValid = succeeded(verifyDeclaredNames(op, /*isBody=*/false));
  globals.declare(op);
  operands.clear();
  for (Value operand : op->getOperands())
    operands.push_back(getSlot(operand));
  if (!llvm::all_of(operands, [&](Slot slot) { return isDefined(slot); })) {
    readsAhead = true;
    checkNotCircular(op);
  }
  addEdges(op);

  auto call = dyn_cast<CallOpInterface>(op);
  if (!addReturn(op) && !(call && addCall(call)) &&
      (isChoice(op) || !addRule(op)) && !addUntypedCall(op) && !addStore(op)) {
    addUntypedEdges(op);
    addOpaque(op);
  }
  if (auto carried = carries.find(op); carried != carries.end()) {
    for (unsigned index : carried->second)
      body->steps.push_back({op, Step::Carry, index, /*isTyped=*/false});
    carries.erase(carried);
  }

  for (Region &region : op->getRegions())
    for (Block &block : region)
      addBlock(block, depth + 1);
  for (Value result : op->getResults())
    addValue(result, op);
  if (op->getNumResults() == 1 &&
      addSpecs(op->getRawDictionaryAttrs(), op->getResult(0).getType()))
    body->steps.push_back({op, Step::Hint, 0, /*isTyped=*/false});
}

LogicalResult named::detail::buildProgram(ModuleOp module, Program &program) {
  return ProgramBuilder(program).build(module);
}
