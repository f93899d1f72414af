// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Analyses of a linalg op on buffers, shared by the scheduler and the kernels.
// Nothing here changes IR.

#ifndef NAMED_LIB_CODEGEN_CPU_SCHEDULE_OPANALYSIS_H
#define NAMED_LIB_CODEGEN_CPU_SCHEDULE_OPANALYSIS_H

#include "named/Codegen/Loops/Loops.h"

namespace mlir::named::cpu {

using namespace codegen;

/// Says why no vector kernel can run `op`, or nothing if one can. The other
/// functions of this file expect an op that passed.
std::optional<StringRef> findObstacle(linalg::LinalgOp op);

/// `wanted`, and all the values that `body` computes them from.
DenseSet<Value> findSources(Block &body, ValueRange wanted);

/// Whether `fill` is a `linalg.fill`, without conversion, of the only result of
/// `op`.
bool isFillOf(linalg::LinalgOp fill, linalg::LinalgOp op);

/// The parts of `run` along which the elements of `operand` are evenly spaced.
SmallVector<LoopRun> splitAtGaps(OpOperand &operand, ArrayRef<unsigned> run);
inline bool hasGaps(OpOperand &operand, ArrayRef<unsigned> run) {
  return splitAtGaps(operand, run).size() > 1;
}

/// Whether `operand` is read through a sliding or strided window.
bool isWindowed(OpOperand &operand);

/// Whether `buffer` holds nothing before `ops` run, and is not read after.
bool isTemporary(Value buffer, ArrayRef<linalg::LinalgOp> ops);

/// A `select` in the body of a pointwise op that alone reads `buffer`. Where
/// the condition is not `keepsIfTrue`, the element of `buffer` does not matter.
struct Mask {
  Value condition;
  bool keepsIfTrue;
};

/// Looks in `ops[reader]`. The condition reads nothing that `ops` write, and no
/// later op sees the present elements of `buffer`.
std::optional<Mask> findMask(Value buffer, ArrayRef<linalg::LinalgOp> ops,
                             size_t reader);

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

#endif // NAMED_LIB_CODEGEN_CPU_SCHEDULE_OPANALYSIS_H
