// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Vmap/Batching.h"

#include "Batcher.h"
#include "BatchingRules.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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

bool named::drawsRandomNumbers(Operation *op) {
  return reaches(op,
                 [](Operation *inner) { return inner->hasTrait<IsRandom>(); });
}

Batcher::Batcher(Emitter &emitter, StringAttr name) : e(emitter), name(name) {
  e.measure = [this](Value value, int64_t dim) -> std::optional<Size> {
    if (TensorExpr batch = batches.lookup(value))
      return batch.getSize(dim + 1);
    return std::nullopt;
  };
}

RankedTensorType Batcher::getBatchType(Value value, StringAttr first) const {
  Dims dims = getWrittenDims(value.getType());
  dims.insert(dims.begin(), {dims.find(first) ? nullptr : first, count.known});
  Type element = getElementTypeOrSelf(value);
  return getTensorType(dims, element.isIndex()
                                 ? IntegerType::get(value.getContext(), 64)
                                 : element);
}

TensorExpr Batcher::getBatch(Value value) {
  TensorExpr batch = batches.lookup(value);
  return batch ? batch : expand(unsqueeze(toTensor(e, value), 0), 0, count);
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
  for (Operation *part : e.getOpsFrom(firstOp))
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

/// Whether `op` reads or makes a number, as on the way to a condition.
static bool isOnNumbers(Operation *op) {
  auto isNumber = [](Type type) {
    return !isa<ShapedType>(type) && isNameableOrNumber(type);
  };
  if (isa<tensor::ExtractOp>(op))
    return isNameable(op->getOperand(0).getType()) &&
           isNumber(op->getResult(0).getType());
  if (!llvm::all_of(op->getOperandTypes(), isNumber))
    return false;
  if (isa<tensor::FromElementsOp>(op))
    return isNameable(op->getResult(0).getType()) &&
           getWrittenDims(op->getResult(0).getType()).empty();
  return OpTrait::hasElementwiseMappableTraits(op) &&
         llvm::all_of(op->getResultTypes(), isNumber);
}

LogicalResult Batcher::visitOnNumbers(Operation *op) {
  Value result = op->getResult(0);
  TensorExpr first = getBatch(op->getOperand(0));
  if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    for (Value index : extract.getIndices()) {
      if (batches.contains(index))
        return emitAt(op) << "cannot be batched over its indices; use "
                             "'named.lookup'";
      first = squeeze(narrow(first, 1, {e, index}, 1), 1);
    }
    return define(result, first);
  }
  if (isa<tensor::FromElementsOp, arith::IndexCastOp>(op))
    return define(result, first);

  // An `index` is an i64 by now.
  Type from = first.getElement(),
       to = getBatchType(result, nullptr).getElementType();
  if (isa<arith::IndexCastUIOp>(op)) {
    if (from.getIntOrFloatBitWidth() >= to.getIntOrFloatBitWidth())
      return define(result, first);
    return define(result, e.expr(arith::ExtUIOp::create(
                              e.builder, e.loc, getBatchType(result, nullptr),
                              rename(first).value)));
  }
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return conform(getBatch(operand), getBatchType(operand, nullptr)).value;
  });
  Operation *copy = e.builder.clone(*op);
  copy->setOperands(operands);
  for (auto [old, batch] :
       llvm::zip_equal(op->getResults(), copy->getResults())) {
    batch.setType(getBatchType(old, nullptr));
    if (failed(define(old, e.expr(batch))))
      return failure();
  }
  return success();
}

LogicalResult Batcher::visit(Operation *op) {
  if (!drawsRandomNumbers(op) &&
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
  if (isControlFlow(op))
    return visitControlFlow(op);
  if (isOnNumbers(op))
    return visitOnNumbers(op);
  if (!OpView::describes(op)) {
    if (std::optional<SmallVector<Value>> results = inlineCall(e, op))
      return visitParts(op, firstOp, *results);
    return emitAt(op) << "cannot be batched";
  }
  std::optional<OpView> view = OpView::get(e, op);
  if (!view)
    return failure();
  if (llvm::any_of(op->getOperands().drop_front(view->getNumTensors()),
                   [&](Value extent) { return batches.contains(extent); }))
    return emitAt(op) << "cannot be batched, since each example has its own "
                         "size, position or seed";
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
  auto findName = [&](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), hasName) ||
                   llvm::any_of(op->getResultTypes(), hasName)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  llvm::erase_if(ops, [&](Operation *op) {
    return op->getNumResults() &&
           llvm::is_contained(examples, op->getResult(0));
  });
  if (llvm::none_of(ops, [&](Operation *op) {
        return op->walk(findName).wasInterrupted();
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
  if (!isa<TensorType>(output.getType()) && !batches.contains(output))
    return shared.lookup_or(output, output);
  if (!isNameableOrNumber(output.getType())) {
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
