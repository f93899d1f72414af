// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Flattens a module into lists of steps.

#include "ControlFlow.h"
#include "Program.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/NamedDialect.h"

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
  explicit ProgramBuilder(Program &program) : program(program) {}

  LogicalResult build(ModuleOp module);

private:
  void addBody(Operation *op);
  Body *getBody(Operation *function);
  void addBoundary(FunctionOpInterface function);
  void addRegions();
  void addBlock(Block &block, unsigned depth);
  void addOp(Operation *op, unsigned depth);
  bool addRule(Operation *op, FunctionOpInterface callee = {});
  bool addCall(CallOpInterface call);
  void addEdges(Operation *op);
  void addLoopEdges(LoopLikeOpInterface loop);
  void addEdge(OpOperand &source, Value target);
  void addValue(Value value, Operation *owner);
  void addLabels(Type type, DimsAttr extra, Value origin, Location loc);
  void closeCycle(unsigned start);
  void checkNotCircular(Operation *start);

  bool isDefined(Value value) const {
    return program.offsets.contains(value) ||
           !isa<RankedTensorType>(value.getType());
  }

  Program &program;
  SymbolTableCollection symbols;
  Body *body = nullptr;
  /// The edges whose targets have not been reached yet.
  DenseMap<Value, SmallVector<OpOperand *, 2>> sources;
  DenseSet<OpOperand *> forwarded;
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
        if (!isa<FunctionOpInterface>(op))
          containers.push_back(&op);
        else if (op.hasTrait<OpTrait::IsIsolatedFromAbove>())
          addBody(&op);
      }

  for (Body &next : program.bodies) {
    body = &next;
    if (auto function = dyn_cast<FunctionOpInterface>(body->op))
      addBoundary(function);
    addRegions();
  }
  return success(isValid);
}

void ProgramBuilder::addLabels(Type type, DimsAttr extra, Value origin,
                               Location loc) {
  if (isValid && failed(verifyNamedType(type, [&] { return emitError(loc); })))
    isValid = false;
  for (const Dim &dim : getWrittenDims(type, extra))
    body->written.push_back({dim.name, origin});
}

void ProgramBuilder::addBoundary(FunctionOpInterface function) {
  StringRef attr = NamedDialect::kDimsAttrName;
  body->isDeclaration = function.isExternal();
  body->numArguments = function.getNumArguments();
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    Value argument =
        body->isDeclaration ? Value() : function.getArgument(index);
    if (argument)
      program.offsets[argument] = body->written.size();
    addLabels(type, function.getArgAttrOfType<DimsAttr>(index, attr), argument,
              function.getLoc());
    body->boundary.push_back(body->written.size());
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    addLabels(type, function.getResultAttrOfType<DimsAttr>(index, attr),
              Value(), function.getLoc());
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

void ProgramBuilder::addEdge(OpOperand &source, Value target) {
  if (!isa<RankedTensorType>(target.getType()))
    return;
  forwarded.insert(&source);
  SmallVector<OpOperand *, 2> &known = sources[target];
  if (!llvm::is_contained(known, &source))
    known.push_back(&source);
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

  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    addLoopEdges(loop);
  if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
    for (auto &[target, operands] : getBranchSources(branch)) {
      // The mapping's own order changes from run to run; messages must not.
      llvm::sort(operands, [&](OpOperand *a, OpOperand *b) {
        auto rank = [&](Operation *owner) {
          return owner == op ? 0
                             : owner->getParentRegion()->getRegionNumber() + 1;
        };
        return rank(a->getOwner()) < rank(b->getOwner());
      });
      for (OpOperand *source : operands)
        addEdge(*source, target);
    }
  }
}

void ProgramBuilder::addValue(Value value, Operation *owner) {
  if (!isa<RankedTensorType>(value.getType()) ||
      !program.offsets.try_emplace(value, body->written.size()).second)
    return;
  addLabels(value.getType(), nullptr, value, value.getLoc());

  auto found = sources.find(value);
  if (found == sources.end())
    return;
  bool isCarried = llvm::any_of(found->second, [&](OpOperand *source) {
    return source->get() == value || !isDefined(source->get());
  });
  readsAhead |= isCarried;
  body->steps.push_back({owner, Step::Join, unsigned(body->joins.size())});
  body->joins.push_back({value, std::move(found->second), isCarried});
  sources.erase(found);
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
  if (!program.rules.add(op, callee))
    return false;
  body->steps.push_back({op, Step::Apply});
  return true;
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
  if (!isValid || program.bodyOf.contains(op))
    return;
  if (depth > kMaxRegionDepth && op->getNumRegions()) {
    emitAt(op) << "is nested deeper than the limit of " << kMaxRegionDepth
               << " regions";
    isValid = false;
    return;
  }
  if (!llvm::all_of(op->getOperands(),
                    [&](Value value) { return isDefined(value); })) {
    readsAhead = true;
    checkNotCircular(op);
  }
  addEdges(op);

  auto call = dyn_cast<CallOpInterface>(op);
  if (op->hasTrait<OpTrait::ReturnLike>() && op->getParentOp() == body->op &&
      body->numArguments + op->getNumOperands() + 1 == body->boundary.size()) {
    body->steps.push_back({op, Step::Return});
  } else if (!(call && addCall(call)) && (isChoice(op) || !addRule(op))) {
    for (OpOperand &operand : op->getOpOperands())
      if (isa<RankedTensorType>(operand.get().getType()) &&
          !forwarded.erase(&operand) && !isa<BranchOpInterface>(op))
        body->steps.push_back({op, Step::Opaque, operand.getOperandNumber()});
    if (isa<SymbolUserOpInterface>(op))
      op->getAttrDictionary().walk([&](SymbolRefAttr ref) {
        if (Body *target = getBody(symbols.lookupNearestSymbolFrom(op, ref)))
          target->isAddressTaken = true;
      });
  }

  for (Region &region : op->getRegions())
    for (Block &block : region)
      addBlock(block, depth + 1);
  for (Value result : op->getResults())
    addValue(result, op);
}

LogicalResult named::detail::buildProgram(ModuleOp module, Program &program) {
  return ProgramBuilder(program).build(module);
}
