// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The walk that batches ops. ControlFlow.cpp has its loops and branches.

#ifndef NAMED_LIB_TRANSFORMS_VMAP_BATCHER_H
#define NAMED_LIB_TRANSFORMS_VMAP_BATCHER_H

#include "named/Builder/ControlFlow.h"
#include "named/Builder/Functions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::named {

/// Rewrites the ops that depend on the examples. It erases none until `finish`.
/// The batch of a number is a vector.
class Batcher {
public:
  Batcher(Emitter &emitter, StringAttr name);

  LogicalResult run(ValueRange examples);

  /// Null after a diagnostic.
  Value getOutput(Value output);

  void finish(ArrayRef<Value> outputs, OnReplace onReplace);

private:
  using Values = std::optional<SmallVector<Value>>;

  LogicalResult takeExamples(ValueRange examples);
  LogicalResult visit(Operation *op);
  LogicalResult visitParts(Operation *op, size_t firstOp, ValueRange results);
  LogicalResult visitOnNumbers(Operation *op);
  LogicalResult define(Value value, TensorExpr batch);
  void share(Value old, Value value) {
    value = shared.lookup_or(value, value);
    shared[old] = value;
  }
  TensorExpr getBatch(Value value);
  RankedTensorType getBatchType(Value value, StringAttr first) const;

  LogicalResult visitControlFlow(Operation *op);
  LogicalResult rebuild(Operation *op, const DenseSet<Value> &varying);
  LogicalResult branchForEach(scf::IfOp op);
  LogicalResult loopForEach(scf::WhileOp op, const DenseSet<Value> &varying);
  Values loopWhileAny(scf::WhileOp op, const DenseSet<Value> &varying,
                      TensorExpr mask, ValueRange firsts);

  /// A value of `type` for one example of `batch`.
  Value createExample(Value batch, Type type);

  /// The batch of `value`, in its usual type.
  Value getTypedBatch(Value value);

  /// Emits and batches the ops of `block`, and returns what it yields.
  Values visitCopy(Block &block, ValueRange arguments, IRMapping mapping = {});

  /// Maps each batch that `region` captures to one in which the examples
  /// outside of `mask` are copies of one inside.
  IRMapping standIn(Region &region, TensorExpr mask);

  Emitter &e;
  StringAttr name;
  /// The name of the batch dimension before the outputs; null if the ops use
  /// `name` themselves.
  StringAttr innerName;
  Size count;
  DenseMap<Value, TensorExpr> batches;
  /// Values that are the same for all examples, and what replaces them.
  DenseMap<Value, Value> shared;
  SmallVector<Operation *> replaced;
};

/// Whether `op` is random, or reaches an op that is.
bool drawsRandomNumbers(Operation *op);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_VMAP_BATCHER_H
