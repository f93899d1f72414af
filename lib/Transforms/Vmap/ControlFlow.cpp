// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Batches loops and branches.
//
// Where the examples go different ways, a region runs for the whole batch, and
// those that should not be there stand in as copies of one that should. So none
// computes on values that its own branch guards against, which could fail a
// check, loop for ever or put a NaN into a gradient.

#include "Batcher.h"
#include "named/Builder/TensorExpr.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::named;

Value Batcher::createExample(Value batch, Type type) {
  Value example = createPlaceholder(e, type);
  replaced.push_back(example.getDefiningOp());
  batches[example] = conform(e.expr(batch), getBatchType(example, innerName));
  return example;
}

Value Batcher::getTypedBatch(Value value) {
  return conform(getBatch(value), getBatchType(value, innerName)).value;
}

Batcher::Values Batcher::visitCopy(Block &block, ValueRange arguments,
                                   IRMapping mapping) {
  OpBuilder::InsertionGuard guard(e.builder);
  mapping.map(block.getArguments(), arguments);
  for (Operation *op : copyOps(e, block, mapping))
    if (failed(visit(op)))
      return std::nullopt;
  return llvm::map_to_vector(block.back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

//===----------------------------------------------------------------------===//
// All examples go the same way
//===----------------------------------------------------------------------===//

LogicalResult Batcher::rebuild(Operation *op, const DenseSet<Value> &varying) {
  DenseMap<OpOperand *, Type> passed;
  DenseMap<Value, Type> types;
  DenseSet<Value> stacks;
  for (auto [source, target, kind] : getEdges(op)) {
    if (!varying.contains(target))
      continue;
    RankedTensorType type =
        getBatchType(kind == Edge::Whole ? target : source->get(), innerName);
    passed.try_emplace(source, type);
    Dims dims = getWrittenDims(getBatchType(target, innerName));
    // A stack has its steps first.
    if (kind == Edge::Stack) {
      std::swap(dims[0], dims[1]);
      stacks.insert(target);
    }
    types[target] = getTensorType(dims, type.getElementType());
  }
  auto copyAlone = [&](Operation *old, ValueRange values) {
    SmallVector<Value> operands(values);
    for (auto [use, value] : llvm::zip_equal(old->getOpOperands(), operands))
      if (Type type = passed.lookup(&use))
        value = conform(getBatch(value), type).value;
    Operation *copy = e.builder.cloneWithoutRegions(*old);
    copy->setOperands(operands);
    return copy;
  };

  Operation *copy = copyAlone(op, op->getOperands());
  if (auto scan = dyn_cast<ScanOp>(op); scan && !scan.getInputs().empty()) {
    SmallVector<int64_t> positions;
    for (auto [index, point] : llvm::enumerate(scan.getPoints()))
      positions.push_back(scan.findDim(index).value_or(0) +
                          varying.contains(point));
    cast<ScanOp>(copy).setPositions(positions);
  }
  for (auto [result, old] :
       llvm::zip_equal(copy->getResults(), op->getResults()))
    result.setType(types.lookup_or(old, old.getType()));
  for (auto [region, old] :
       llvm::zip_equal(copy->getRegions(), op->getRegions())) {
    if (old.empty())
      continue;
    OpBuilder::InsertionGuard guard(e.builder);
    Block *block = e.builder.createBlock(&region);
    SmallVector<Value> arguments;
    for (BlockArgument argument : old.getArguments()) {
      Value own = block->addArgument(
          types.lookup_or(argument, argument.getType()), argument.getLoc());
      arguments.push_back(types.contains(argument)
                              ? createExample(own, argument.getType())
                              : own);
    }
    Values yielded = visitCopy(old.front(), arguments);
    if (!yielded)
      return failure();
    e.loc = op->getLoc();
    copyAlone(&old.front().back(), *yielded);
  }

  for (auto [old, result] :
       llvm::zip_equal(op->getResults(), copy->getResults())) {
    if (!types.contains(old))
      share(old, result);
    else if (failed(
                 define(old, moveDim(e.expr(result), stacks.contains(old), 0))))
      return failure();
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Each example goes its own way
//===----------------------------------------------------------------------===//

template <typename Op>
static Value decide(TensorExpr mask) {
  return fromTensor(apply<Op>(mask), mask.getElement());
}

static TensorExpr choose(TensorExpr mask, TensorExpr a, TensorExpr b) {
  return conform(where(orient(mask, 0, a.getRank()), a, b), a.getType());
}

/// `batch`, where a copy of an example inside of `mask`, without its gradient,
/// takes the place of each outside. There is one inside, unless there is none
/// at all.
static TensorExpr copyInto(TensorExpr batch, TensorExpr mask) {
  Emitter &e = *batch.emitter;
  TensorExpr own = e.iota(mask.getSize(0));
  TensorExpr donor = apply<MaxOp>(pad(where(rename(mask), own, 0.0), 0, 0, 1));
  TensorExpr copies = conform(
      applyWith<LookupOp>(e.clauses().dims(0),
                          {rename(batch), where(rename(mask), own, donor)}),
      batch.getType());
  return isa<FloatType>(batch.getElement())
             ? choose(mask, batch, apply<DetachOp>(copies))
             : copies;
}

IRMapping Batcher::standIn(Region &region, TensorExpr mask) {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(region, captures);
  IRMapping mapping;
  for (Value capture : captures)
    if (TensorExpr batch = batches.lookup(capture))
      mapping.map(capture, createExample(copyInto(batch, mask).value,
                                         capture.getType()));
  return mapping;
}

/// Neither branch runs unless an example takes it, or the batch is empty.
LogicalResult Batcher::branchForEach(scf::IfOp op) {
  TensorExpr mask = batches.lookup(op.getCondition());
  auto types = llvm::map_to_vector(op.getResults(), [&](Value result) -> Type {
    return getBatchType(result, innerName);
  });
  auto runWhere = [&](Region &region, TensorExpr where) -> Values {
    Values values = region.empty()
                        ? SmallVector<Value>()
                        : visitCopy(region.front(), {}, standIn(region, where));
    if (values)
      for (Value &value : *values)
        value = getTypedBatch(value);
    return values;
  };
  auto createDummy = [&](Type type) {
    Sizes sizes;
    for (Dim dim : getWrittenDims(type))
      sizes.push_back(dim.isDynamic() ? 0 : dim.size);
    return e.full(0, sizes, cast<ShapedType>(type).getElementType()).value;
  };

  Value someDo = decide<AnyOp>(mask);
  Value allDo =
      fromTensor(apply<AnyOp>(mask) & apply<AllOp>(mask), someDo.getType());
  Values taken = emitIf(e, someDo, types, [&](bool isTrue) -> Values {
    return isTrue ? runWhere(op.getThenRegion(), mask)
                  : llvm::map_to_vector(types, createDummy);
  });
  if (!taken)
    return failure();
  Values results = emitIf(e, allDo, types, [&](bool isTrue) -> Values {
    Values others =
        isTrue ? taken
               : runWhere(op.getElseRegion(), apply<LogicalNotOp>(mask));
    if (isTrue || !others)
      return others;
    return emitIf(e, someDo, types, [&](bool isMixed) {
      SmallVector<Value> values = *others;
      for (auto [value, first] : llvm::zip_equal(values, *taken))
        if (isMixed)
          value = choose(mask, e.expr(first), e.expr(value)).value;
      return values;
    });
  });
  if (!results)
    return failure();
  for (auto [old, result] : llvm::zip_equal(op.getResults(), *results))
    batches[old] = e.expr(result);
  return success();
}

/// Runs the trips of `op`, whose first test has given `mask` and `firsts`. An
/// example that has stopped repeats its last trip, and keeps its results.
Batcher::Values Batcher::loopWhileAny(scf::WhileOp op,
                                      const DenseSet<Value> &varying,
                                      TensorExpr mask, ValueRange firsts) {
  IRMapping inAfter = standIn(op.getAfter(), mask);
  IRMapping inBefore = standIn(op.getBefore(), mask);
  // A number that follows from no example, such as a counter, stays shared.
  auto isBatched = llvm::map_to_vector(
      op.getAfterArguments(), [&](Value own) { return varying.contains(own); });

  // The loop carries the results, the state of the next trip, and the mask.
  size_t size = firsts.size();
  SmallVector<Value> inits =
      llvm::map_to_vector(firsts, [&](Value x) { return getTypedBatch(x); });
  for (auto [index, first] : llvm::enumerate(firsts))
    inits.push_back(
        isBatched[index] ? copyInto(e.expr(inits[index]), mask).value : first);
  inits.push_back(mask.value);
  Location loc = op.getLoc();
  TypeRange types = ValueRange(inits).getTypes();
  SmallVector<Location> locs(inits.size(), loc);
  auto loop = scf::WhileOp::create(e.builder, loc, types, inits);

  OpBuilder::InsertionGuard guard(e.builder);
  Block *trip = e.builder.createBlock(&loop.getBefore(), {}, types, locs);
  SmallVector<Value> next(trip->getArguments()), state;
  for (auto [index, old] : llvm::enumerate(op.getAfterArguments()))
    state.push_back(isBatched[index]
                        ? createExample(next[size + index], old.getType())
                        : next[size + index]);
  Values values = visitCopy(*op.getAfterBody(), state, inAfter);
  if (values)
    values = visitCopy(*op.getBeforeBody(), *values, inBefore);
  if (!values)
    return std::nullopt;
  e.loc = loc;
  TensorExpr wasRunning = e.expr(next.back());
  TensorExpr isRunning =
      conform(wasRunning & getBatch(values->front()), mask.getType());
  for (auto [index, value] : llvm::enumerate(llvm::drop_begin(*values))) {
    TensorExpr batch = e.expr(getTypedBatch(value));
    Value &result = next[index], &own = next[size + index];
    result = choose(wasRunning, batch, e.expr(result)).value;
    own =
        isBatched[index] ? choose(isRunning, batch, e.expr(own)).value : value;
  }
  next.back() = isRunning.value;
  scf::ConditionOp::create(e.builder, loc, decide<AnyOp>(isRunning), next);
  Block *after = e.builder.createBlock(&loop.getAfter(), {}, types, locs);
  scf::YieldOp::create(e.builder, loc, after->getArguments());
  return SmallVector<Value>(loop.getResults().take_front(size));
}

LogicalResult Batcher::loopForEach(scf::WhileOp op,
                                   const DenseSet<Value> &varying) {
  Values tested = visitCopy(*op.getBeforeBody(), op.getInits());
  if (!tested)
    return failure();
  e.loc = op.getLoc();
  TensorExpr mask = getBatch(tested->front());
  ValueRange firsts = ValueRange(*tested).drop_front();
  auto unchanged =
      llvm::map_to_vector(firsts, [&](Value x) { return getTypedBatch(x); });
  Values results = emitIf(
      e, decide<AnyOp>(mask), ValueRange(unchanged).getTypes(),
      [&](bool isTrue) -> Values {
        return isTrue ? loopWhileAny(op, varying, mask, firsts) : unchanged;
      });
  if (!results)
    return failure();
  for (auto [old, result] : llvm::zip_equal(op.getResults(), *results))
    batches[old] = e.expr(result);
  return success();
}

LogicalResult Batcher::visitControlFlow(Operation *op) {
  DenseSet<Value> varying;
  for (OpOperand *use : getAllUses(op))
    if (batches.contains(use->get()))
      varying.insert(use->get());
  op->walk([&](Operation *inner) {
    if (!isControlFlow(inner) && drawsRandomNumbers(inner))
      varying.insert_range(inner->getResults());
  });
  Dependences dependences(op, [](Operation *user, OpOperand &, Value) {
    return !findQueriedDim(user);
  });
  dependences.spreadForward(varying);
  bool diverges = llvm::any_of(
      getControls(op), [&](Value value) { return varying.contains(value); });
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (diverges && loop) {
    for (Value argument : loop.getAfterArguments())
      if (isa<TensorType>(argument.getType()))
        varying.insert(argument);
    dependences.spreadForward(varying);
  }

  for (const Edge &edge : getEdges(op))
    if (varying.contains(edge.target) &&
        !isNameableOrNumber(edge.target.getType()))
      return emitAt(op) << "cannot be batched over a value of type "
                        << edge.target.getType();
  if (!diverges)
    return rebuild(op, varying);
  if (loop)
    return loopForEach(loop, varying);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return branchForEach(branch);
  return emitAt(op) << "cannot be batched, since each example would take "
                       "another number of steps; use 'scf.while'";
}
