// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The loops of a linalg op on buffers: their order and sizes, how they index
// each buffer, and how they may be reduced. Nothing here changes the op.

#ifndef NAMED_CODEGEN_LOOPS_LOOPS_H
#define NAMED_CODEGEN_LOOPS_LOOPS_H

#include "named/Codegen/Loops/LoopBuilder.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::named::codegen {

/// Loops that are collapsed into one, outermost first.
using LoopRun = SmallVector<unsigned, 2>;
/// The loops of an op, outermost first.
using LoopOrder = SmallVector<unsigned>;

/// A buffer, or a scalar, as some loops index it.
struct Access {
  Access(Value buffer, AffineMap map) : buffer(buffer), map(map) {}
  explicit Access(OpOperand &operand);

  bool operator==(const Access &other) const {
    return buffer == other.buffer && map == other.map;
  }

  /// How far the index into each dim moves in one step of `loop`.
  SmallVector<int64_t> getIndexSteps(unsigned loop) const;
  /// How many elements one step of `loop` moves, or `ShapedType::kDynamic`.
  int64_t getStride(unsigned loop) const;
  /// Whether the elements along `loop` are neither contiguous nor the same.
  bool isStridedAlong(unsigned loop) const;
  /// The dim that is indexed by `loop` alone, if no other depends on `loop`.
  std::optional<unsigned> getSoleDim(unsigned loop) const;
  /// Whether the two loops can be collapsed, with the stride of `inner`.
  bool canCollapse(unsigned outer, unsigned inner) const;
  /// Converts the strides of the buffer's dims to those of `runs`.
  Strides project(LoopBuilder &b, const Strides &dims,
                  ArrayRef<LoopRun> runs) const;

  Value buffer;
  AffineMap map;
};

/// Whether kernels can hold this type in the lanes of a vector.
bool isLaneType(Type type);

/// The bytes that one element of this type takes in memory.
int64_t getElementBytes(Type type);

/// Whether the buffers, both visible in `block`, are known not to overlap.
bool areDisjoint(Value first, Value second, Block *block);

/// Says why the operands of `op` cannot be walked by strides, or nothing if
/// they can. The rest of this file expects an op that passed.
std::optional<StringRef> findAccessObstacle(linalg::LinalgOp op);

bool isReduction(linalg::LinalgOp op, unsigned loop);

/// Whether each operand, and the body, lets the two loops be collapsed.
bool canCollapse(linalg::LinalgOp op, unsigned outer, unsigned inner);

/// The product of the loops' sizes, or the largest integer if any is dynamic.
int64_t getExtent(linalg::LinalgOp op, ArrayRef<unsigned> loops);

/// Builds the size of each run.
SmallVector<Index> getSizes(LoopBuilder &b, linalg::LinalgOp op,
                            ArrayRef<LoopRun> runs);

/// The order in which `operand` lies in memory. Loops that it does not move
/// along come first.
LoopOrder getOrderOf(linalg::LinalgOp op, OpOperand &operand);

/// The order of the op's main operand.
LoopOrder getMemoryOrder(linalg::LinalgOp op);

/// Joins the neighbors in `order` that `mayJoin` accepts.
SmallVector<LoopRun> joinRuns(ArrayRef<unsigned> order,
                              function_ref<bool(unsigned, unsigned)> mayJoin);

/// The op that combines each value with a result, if it is associative and
/// commutative (up to rounding), so that the reduction may be reordered.
/// `total` is the argument of a loop's body that holds the result so far.
Operation *matchCombiner(BlockArgument total);
/// The same for the only result of `op`.
Operation *matchCombiner(linalg::LinalgOp op);

/// The identity element of `combiner`.
TypedAttr getNeutral(Operation *combiner);

/// The float multiplication that `combiner` adds to a sum. Only there are two
/// roundings replaced by one; pointwise arithmetic rounds as it is written.
Operation *getSummedProduct(Operation *combiner);

/// The multiplication, if the body ends in `out += a * b`.
Operation *findMultiplication(linalg::LinalgOp op);

/// Whether the body is `out += in0 * in1`, with each input perhaps extended to
/// the type of `out` first.
bool isMultiplyAdd(linalg::LinalgOp op);

/// The loops of a contraction by their role, each list in memory order. The
/// result's innermost loop that only one factor has is among `n`.
struct ContractionLoops {
  LoopOrder batch, m, n, k;
};

/// Succeeds if each of two inputs of a reduction is reused along a loop.
std::optional<ContractionLoops> findContractionLoops(linalg::LinalgOp op,
                                                     unsigned first = 0,
                                                     unsigned second = 1);

/// Moves the longest run, or the innermost of several, to the end.
SmallVector<LoopRun> putLongestLast(linalg::LinalgOp op,
                                    SmallVector<LoopRun> runs);

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_LOOPS_LOOPS_H
