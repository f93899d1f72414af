// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The schedule of one linalg op: all that the scheduler tells the kernels.

#ifndef NAMED_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
#define NAMED_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H

#include "OpAnalysis.h"

namespace mlir::named::cpu {

/// Bounds what a kernel puts on its thread's stack in one buffer.
constexpr int64_t kMaxStackBytes = int64_t{512} * 1024;
constexpr int64_t kDotLanes = 16;
constexpr size_t kMaxStaged = 4;
constexpr int64_t kMaxTile = int64_t{1} << 24;

struct Schedule {
  static constexpr StringLiteral kAttrName = "named.cpu.schedule";

  /// The loop nest, outermost first. The last loop is the vector loop, except
  /// in a matmul, whose nest is `[others..., m, n, other reductions..., k]`.
  SmallVector<LoopRun> loops;
  /// A tile size for each of `loops`. Tiles of parallel loops are dealt out to
  /// threads; a tile of a reduction loop is summed on its own first. A
  /// matmul's tile of k x n is packed.
  SmallVector<int64_t> tiles;
  /// The lanes of one register, and the registers that one step fills.
  int64_t lanes = 1;
  int64_t unroll = 1;
  /// The iterations that make one more thread worthwhile; 0 for no threads.
  int64_t grain = 0;
  /// For a matmul, and only for one: the rows of the micro-kernel.
  int64_t registerRows = 0;
  /// The rows of a second micro-kernel, for tiles of just so many; 0 for none.
  int64_t lastRows = 0;
  /// A matmul of up to `skinnyRows` rows packs nothing. It reads the right
  /// factor in blocks of `skinnyDepth` x `skinnyColumns`, in `skinnyStreams`
  /// places together, `skinnyUnroll` registers of a row at a time.
  int64_t skinnyRows = 0;
  int64_t skinnyDepth = 0;
  int64_t skinnyColumns = 0;
  int64_t skinnyStreams = 0;
  int64_t skinnyUnroll = 1;
  /// A matmul of bf16 takes two steps of k at once, by AVX-512's dot
  /// instruction.
  bool pairs = false;
  /// Inputs whose tile is copied to the stack, in the order it will be read.
  SmallVector<int64_t> staged;
  /// From this many iterations on, a pointwise op's results bypass the caches
  /// by non-temporal stores, which saves reading them first; 0 for never.
  int64_t bypass = 0;
  /// The most parts to cut the first loop into, if it `canSplit`.
  int64_t splits = 1;
  /// How many leading `loops` are shared with the other ops of the kernel.
  int64_t shared = 0;
  /// If not 0, the kernel is fused attention, with several matmuls. Its ops run
  /// on this many points of the last shared loop, which is their m, at a time.
  int64_t rowBlock = 0;
  /// For a matmul in fused attention: leaves out the last columns if the next
  /// op masks them, and otherwise the last terms if they are zero.
  bool skips = false;
  /// Runs in the kernel of the op just before it.
  bool fused = false;
  /// Fetches operands this many iterations ahead; 0 for none. A pointwise op
  /// counts them in whole rows of the shared loops.
  int64_t prefetch = 0;
  /// For a reduction along a row: the pointwise op before its fill runs inside
  /// its vector loop.
  bool interleaved = false;
  /// For a reduction across rows: those of a tile lie far apart, and each goes
  /// on where one of the last tile ended, which suits hardware prefetchers.
  bool streams = false;

  bool isMatmul() const { return registerRows != 0; }
  int64_t getWidth() const { return lanes * unroll; }
  /// The loops of all runs, outermost first.
  SmallVector<unsigned> getOrder() const;

  void attachTo(linalg::LinalgOp op) const;

  /// Reads the attribute of `op`. Reports an error if it is malformed or would
  /// change what the op computes.
  static FailureOr<Schedule> read(linalg::LinalgOp op);
};

/// Whether threads can each reduce a part of the first loop in `order`.
bool canSplit(linalg::LinalgOp op, ArrayRef<unsigned> order);

/// Starts the error for an invalid schedule.
InFlightDiagnostic reject(linalg::LinalgOp op);

struct ScheduledOp {
  linalg::LinalgOp op;
  Schedule schedule;

  /// The number of `schedule.loops` before the first reduction.
  unsigned getNumLeadingParallel() const;
};

SmallVector<linalg::LinalgOp> getOps(ArrayRef<ScheduledOp> ops);

/// Whether `ops[reduction]`, in a row or attention kernel, may be
/// `interleaved`.
bool canInterleave(ArrayRef<ScheduledOp> ops, size_t reduction);

/// The mask that the op after `ops[matmul]` puts on it, if the matmul skips.
std::optional<Mask> findMaskOf(ArrayRef<ScheduledOp> ops, size_t matmul);

/// Reports an error unless the adjacent `ops` can run as one kernel.
LogicalResult verifyKernel(ArrayRef<ScheduledOp> ops);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
