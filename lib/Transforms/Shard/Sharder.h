// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The walk that applies a plan. ControlFlow.cpp has its loops and branches.

#ifndef NAMED_LIB_TRANSFORMS_SHARD_SHARDER_H
#define NAMED_LIB_TRANSFORMS_SHARD_SHARDER_H

#include "ShardingPlan.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Transforms/Shard/Sharding.h"

namespace mlir::named {

/// This rank's share of `blocks`, in blocks.
struct Share {
  Size blocks, start, length;
};

struct Part {
  TensorExpr tensor;
  Split split;
  Size blocks;
};

class Sharder {
public:
  Sharder(func::FuncOp function, const ShardingOptions &options,
          const ShardingPlan &plan);

  PartDims run(StringRef program);
  bool hasFailed() const { return e.hasFailed(); }

private:
  Share getShare(Size blocks);
  Type getPartType(Value value, Split split, Size blocks);
  TensorExpr getWhole(Value value);
  TensorExpr getPart(Value value, Split split, Size blocks);
  TensorExpr combine(TensorExpr x, Combiner by);
  Value combine(Value index, Combiner by);

  void addPart(BlockArgument whole, Split split);
  void join(ArrayRef<BlockArgument> arguments, StringRef program);
  Size countBlocks(const OpView &view, Split axis);
  void emitSplit(OpView &view, Split axis);
  TensorExpr emitReduced(const OpView &view, Split axis, TensorExprs operands,
                         Size blocks);
  void keepWhole(Operation *op);
  void emitOps(ArrayRef<Operation *> ops);

  /// For each source that passes on a part, the whole's number of blocks.
  using Passed = DenseMap<OpOperand *, Size>;
  void emitControlFlow(Operation *op);
  void passOperands(Operation *op, Passed &passed);
  Type getPassedType(Value value, Split split);

  Emitter e;
  func::FuncOp function;
  const ShardingOptions &options;
  const ShardingPlan &plan;
  SmallVector<Share> shares;
  /// The replacements for the results of replaced ops.
  DenseMap<Value, Part> parts;
  DenseMap<Value, TensorExpr> wholes;
  SmallVector<Operation *> replaced;
};

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_SHARD_SHARDER_H
