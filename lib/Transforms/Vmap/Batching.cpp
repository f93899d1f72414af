// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Vmap/Batching.h"

#include "BatchingRules.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

Value named::appendExample(Block &block, Location loc, Value batch,
                           StringAttr name) {
  Dims dims = getWrittenDims(batch.getType());
  llvm::erase_if(dims, [&](Dim dim) { return dim.name == name; });
  auto builder = OpBuilder::atBlockEnd(&block);
  return UnrealizedConversionCastOp::create(
             builder, loc,
             Type(getTensorType(dims, getElementTypeOrSelf(batch))), batch)
      .getResult(0);
}

void named::discardExamples(ValueRange examples, OnReplace onReplace) {
  if (examples.empty())
    return;
  DenseSet<Value> dependent(examples.begin(), examples.end());
  SmallVector<Operation *> ops = llvm::map_to_vector(
      examples, [](Value example) { return example.getDefiningOp(); });
  for (Operation *op : findOpsAfter(*examples[0].getParentBlock(), examples)) {
    if (llvm::none_of(getAllUses(op), [&](OpOperand *use) {
          return dependent.contains(use->get());
        }))
      continue;
    dependent.insert_range(op->getResults());
    ops.push_back(op);
  }
  for (Operation *op : llvm::reverse(ops)) {
    for (Value result : op->getResults())
      onReplace(result, nullptr);
    op->erase();
  }
}

namespace {
/// Rewrites the ops that depend on the examples. It erases none until `finish`.
class Batcher {
public:
  Batcher(Emitter &emitter, StringAttr name) : e(emitter), name(name) {
    e.measure = [this](Value value, int64_t dim) -> std::optional<Size> {
      if (TensorExpr batch = batches.lookup(value))
        return batch.getSize(dim + 1);
      return std::nullopt;
    };
  }

  LogicalResult run(ValueRange examples);
  /// Null after a diagnostic.
  Value getOutput(Value output);
  void finish(ArrayRef<Value> outputs, OnReplace onReplace);

private:
  LogicalResult takeExamples(ValueRange examples);
  LogicalResult visit(Operation *op);
  LogicalResult visitParts(Operation *op, size_t firstOp, ValueRange results);
  LogicalResult define(Value value, TensorExpr batch);
  void share(Value old, Value value) {
    value = shared.lookup_or(value, value);
    shared[old] = value;
  }
  TensorExpr getBatch(Value value);
  RankedTensorType getBatchType(Value value, StringAttr first) const;

  Emitter &e;
  StringAttr name;
  /// The name of the batch dimension before the outputs; null if the ops use
  /// `name` themselves.
  StringAttr innerName;
  Size count;
  DenseMap<Value, TensorExpr> batches;
  /// Values that read an example only for its sizes, and what replaces them.
  DenseMap<Value, Value> shared;
  SmallVector<Operation *> replaced;
};
} // namespace

RankedTensorType Batcher::getBatchType(Value value, StringAttr first) const {
  Dims dims = getWrittenDims(value.getType());
  dims.insert(dims.begin(), {dims.find(first) ? nullptr : first, count.known});
  return getTensorType(dims, getElementTypeOrSelf(value));
}

TensorExpr Batcher::getBatch(Value value) {
  TensorExpr batch = batches.lookup(value);
  return batch ? batch : expand(unsqueeze(e.expr(value), 0), 0, count);
}

LogicalResult Batcher::define(Value value, TensorExpr batch) {
  RankedTensorType type = getBatchType(value, innerName);
  if (e.hasFailed())
    return failure();
  if (failed(verifyCompatibleShape(type, batch.getType())))
    return emitAt(value.getDefiningOp()) << "cannot be batched";
  batches[value] = conform(batch, type);
  return success();
}

LogicalResult Batcher::takeExamples(ValueRange examples) {
  TensorExprs fronts;
  for (Value example : examples) {
    TensorExpr batch = e.expr(example.getDefiningOp()->getOperand(0));
    e.loc = example.getLoc();
    fronts.push_back(moveDim(
        batch, getWrittenDims(batch.getType()).find(name).value_or(0), 0));
    Size size = fronts.back().getSize(0);
    if (fronts.size() > 1 && size.isStatic() && count.isStatic() &&
        size != count)
      return emitError(e.loc)
             << "the dimension '" << name.strref() << "' has size "
             << count.known << " in one argument, and " << size.known
             << " in another";
    if (fronts.size() == 1 || size.isStatic())
      count = size;
  }
  for (auto [example, front] : llvm::zip_equal(examples, fronts)) {
    replaced.push_back(example.getDefiningOp());
    e.loc = example.getLoc();
    if (failed(define(example, front.getSize(0) == count
                                   ? front
                                   : expand(front, 0, count))))
      return failure();
  }
  return success();
}

/// Visits the ops from `firstOp` on, which compute the `results` of `op`.
LogicalResult Batcher::visitParts(Operation *op, size_t firstOp,
                                  ValueRange results) {
  for (Operation *part : llvm::to_vector(e.getOps().drop_front(firstOp)))
    if (failed(visit(part)))
      return failure();
  e.builder.setInsertionPoint(op);
  for (auto [old, result] : llvm::zip_equal(op->getResults(), results)) {
    if (TensorExpr batch = batches.lookup(result))
      batches[old] = batch;
    else
      share(old, result);
  }
  return success();
}

LogicalResult Batcher::visit(Operation *op) {
  auto isRandom = [](Operation *inner) { return inner->hasTrait<IsRandom>(); };
  if (!reaches(op, isRandom) &&
      llvm::none_of(getAllUses(op), [&](OpOperand *use) {
        return batches.contains(use->get());
      }))
    return success();
  if (op->hasTrait<TakesAnyDims>()) {
    for (OpOperand &use : op->getOpOperands())
      if (TensorExpr batch = batches.lookup(use.get()))
        use.set(batch.value);
    return success();
  }
  replaced.push_back(op);
  e.builder.setInsertionPoint(op);
  e.loc = op->getLoc();
  size_t firstOp = e.getOps().size();
  if (std::optional<int64_t> dim = findQueriedDim(op)) {
    share(op->getResult(0), e.toValue(e.getSize(op->getOperand(0), *dim)));
    return success();
  }
  if (!OpView::describes(op)) {
    if (std::optional<SmallVector<Value>> results = inlineCall(e, op))
      return visitParts(op, firstOp, *results);
    return emitAt(op) << "cannot be batched";
  }
  std::optional<OpView> view = OpView::get(e, op);
  if (!view)
    return failure();
  BatchedOp batched{*view, {}, count};
  for (Value operand : op->getOperands().take_front(view->getNumTensors()))
    batched.batches.push_back(batches.lookup(operand));
  if (view->isPlainView() && !batched.batches[0]) {
    Value result = op->getResult(0);
    share(result,
          conform(view->replayView(view->raw(0)), result.getType()).value);
    return success();
  }

  std::optional<TensorExprs> results = batchOp(batched);
  if (!results)
    return failure();
  if (results->empty() && !hasDecomposition(op->getName()))
    return emitAt(op) << "cannot be batched";
  if (results->empty())
    return visitParts(op, firstOp, decompose(*view).value);
  for (auto [old, batch] : llvm::zip(op->getResults(), *results))
    if (failed(define(old, batch)))
      return failure();
  return success();
}

LogicalResult Batcher::run(ValueRange examples) {
  Block &block = *examples[0].getParentBlock();
  SmallVector<Operation *> ops = findOpsAfter(block, examples);
  auto hasName = [&](Type type) {
    return getWrittenDims(type).find(name).has_value();
  };
  llvm::erase_if(ops, [&](Operation *op) {
    return op->getNumResults() &&
           llvm::is_contained(examples, op->getResult(0));
  });
  if (llvm::none_of(ops, [&](Operation *op) {
        return llvm::any_of(op->getOperandTypes(), hasName) ||
               llvm::any_of(op->getResultTypes(), hasName);
      }))
    innerName = name;
  e.builder.setInsertionPointAfterValue(examples.back());
  if (failed(takeExamples(examples)) ||
      llvm::any_of(ops, [&](Operation *op) { return failed(visit(op)); }))
    return failure();
  e.builder.setInsertionPointToEnd(&block);
  return success();
}

Value Batcher::getOutput(Value output) {
  e.loc = output.getLoc();
  if (!isa<TensorType>(output.getType()))
    return shared.lookup_or(output, output);
  if (!isNameable(output.getType())) {
    emitError(e.loc) << "cannot batch a result of type " << output.getType();
    return nullptr;
  }
  if (getWrittenDims(output.getType()).find(name)) {
    emitError(e.loc)
        << "a result has a dimension '" << name.strref()
        << "' of its own, beside the one that is batched; rename either";
    return nullptr;
  }
  return conform(getBatch(output), getBatchType(output, name)).value;
}

void Batcher::finish(ArrayRef<Value> outputs, OnReplace onReplace) {
  SmallVector<Value> kept(outputs);
  for (Operation *op : replaced) {
    for (Value old : op->getResults()) {
      Value value = shared.lookup(old);
      onReplace(old, value);
      if (value) {
        old.replaceAllUsesWith(value);
        kept.push_back(value);
      }
    }
  }
  // A batch stays even if unused, for its checks.
  for (const TensorExpr &batch : llvm::make_second_range(batches))
    kept.push_back(batch.value);
  e.sweep(kept, replaced);
}

FailureOr<SmallVector<Value>> named::batchExamples(ValueRange examples,
                                                   ValueRange outputs,
                                                   StringAttr name,
                                                   OnReplace onReplace) {
  Emitter e(name.getContext());
  Batcher batcher(e, name);
  SmallVector<Value> results;
  bool isDone = succeeded(batcher.run(examples));
  for (Value output : isDone ? outputs : ValueRange())
    results.push_back(batcher.getOutput(output));
  if (!isDone || e.hasFailed() || llvm::is_contained(results, Value())) {
    e.discard();
    discardExamples(examples, onReplace);
    return failure();
  }
  batcher.finish(results, onReplace);
  return results;
}
