// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the scheduler and the kernels both need to know about a linalg op on
// buffers. Nothing here changes IR.

#ifndef NAMED_LIB_CODEGEN_CPU_OPANALYSIS_H
#define NAMED_LIB_CODEGEN_CPU_OPANALYSIS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

#include <optional>

namespace mlir::named::cpu {

/// Says why no vector kernel can run `op`, or nothing if one can. The other
/// functions of this file expect an op that passed.
std::optional<StringRef> findObstacle(linalg::LinalgOp op);

/// How far the index into each dim of `operand` moves in one step of `loop`.
SmallVector<int64_t> getIndexSteps(linalg::LinalgOp op, OpOperand &operand,
                                   unsigned loop);

/// How many elements `operand` moves in one step of `loop`, or
/// `ShapedType::kDynamic`.
int64_t getStride(linalg::LinalgOp op, OpOperand &operand, unsigned loop);

/// The dim of `operand` that is indexed by `loop` alone, if it is the only one
/// that depends on `loop`.
std::optional<unsigned> getSoleDim(linalg::LinalgOp op, OpOperand &operand,
                                   unsigned loop);

bool isReduction(linalg::LinalgOp op, unsigned loop);

/// Whether the two loops can be walked as one, with the stride of `inner`.
bool canCollapse(linalg::LinalgOp op, unsigned outer, unsigned inner);

/// The op that folds each value into the only result, if it is associative and
/// commutative (up to rounding), so that the reduction may be reordered.
Operation *matchCombiner(linalg::LinalgOp op);

/// The value that leaves every other one unchanged under `combiner`.
TypedAttr getNeutral(Operation *combiner);

/// Whether the body is `out += in0 * in1`, with each input perhaps extended to
/// the type of `out` first.
bool isMultiplyAdd(linalg::LinalgOp op);

/// Whether `fill` is a `linalg.fill`, without conversion, of the only result of
/// `op`.
bool isFillOf(linalg::LinalgOp fill, linalg::LinalgOp op);

/// The bytes that one element of this type takes in memory.
int64_t getElementBytes(Type type);

/// An op and those of its loops that it shares with the others of a kernel.
struct SharedLoops {
  linalg::LinalgOp op;
  SmallVector<unsigned> loops;
};

/// The loops of `op` that index a buffer as `other.loops` do.
std::optional<SharedLoops> matchLoops(linalg::LinalgOp op,
                                      const SharedLoops &other);

/// Whether the shared loops have equal sizes in all `members`, and running all
/// members at one point of those loops touches nothing that is written at
/// another point.
bool canShareLoops(ArrayRef<SharedLoops> members);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_OPANALYSIS_H
