// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The choices for one op: its loop order, tiles, vectors and threads. All the
// CPU's cost heuristics are here and in Grouping.cpp.

#ifndef NAMED_LIB_CODEGEN_CPU_SCHEDULE_STRATEGY_H
#define NAMED_LIB_CODEGEN_CPU_SCHEDULE_STRATEGY_H

#include "Schedule.h"

#include "named/Codegen/CPU/Target.h"

namespace mlir::named::cpu {

/// A thread is worth starting for some 20 microseconds of work: about this many
/// vector instructions.
constexpr int64_t kInstructionsPerThread = int64_t{1} << 17;
/// Narrower types are computed in, or masked as, wider lanes.
constexpr int64_t kMinLaneBytes = 4;
/// Rows of a tile: as many streams as hardware prefetchers follow well.
constexpr int64_t kTileRows = 8;
/// The prefetch distance in each of those streams.
constexpr int64_t kStreamPrefetchBytes = 256;

// Strategy.cpp

/// An order for the vector kernels that starts with `leading`, which are
/// parallel. Fails if no loop can be vectorized.
std::optional<LoopOrder> chooseOrder(linalg::LinalgOp op,
                                     ArrayRef<unsigned> leading = {});

/// Joins neighbors in `order` that can be collapsed.
SmallVector<LoopRun> collapse(linalg::LinalgOp op, ArrayRef<unsigned> order);

/// Whether some operand is neither contiguous nor constant along `loop`.
bool isStridedAlong(linalg::LinalgOp op, unsigned loop);

/// A row of a tile takes half of L1. Streams of a single page would end just as
/// the hardware's prefetchers had found them.
int64_t getTileLength(int64_t laneBytes, const CPUTarget &target);

/// Roughly the instructions that the body takes on one register of `lanes`.
int64_t getStepCost(linalg::LinalgOp op, int64_t lanes,
                    const CPUTarget &target);

/// `shared` counts the leading `loops` that a fused kernel iterates over.
Schedule scheduleVectorKernel(linalg::LinalgOp op, SmallVector<LoopRun> loops,
                              int64_t shared, const CPUTarget &target);

/// Lets the reductions of a row or attention kernel absorb the op before them.
void interleaveRows(MutableArrayRef<ScheduledOp> kernel);

/// Decides what a row kernel prefetches, and whether it bypasses the caches.
void planRowTraffic(MutableArrayRef<ScheduledOp> kernel,
                    const CPUTarget &target);

// MatmulStrategy.cpp

/// Succeeds if each factor is reused along a loop, so that packing pays. Other
/// matmuls read a factor just once, and run as reductions.
std::optional<ContractionLoops> matchMatmul(linalg::LinalgOp op);

/// Arranges the nest of a matmul whose parallel loops may be joined only where
/// `mayJoin` allows.
Schedule scheduleMatmul(linalg::LinalgOp op, const ContractionLoops &loops,
                        function_ref<bool(unsigned, unsigned)> mayJoin,
                        const CPUTarget &target);

/// Whether fusing attention pays: whether scores with `columns` columns and
/// `depth` terms cost more to materialize than the keys cost to pack whole.
bool isWorthFusingAttention(int64_t columns, int64_t depth);

/// The rows in a block of fused attention with these two matmuls.
int64_t chooseRowBlock(const Schedule &first, const Schedule &second);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_SCHEDULE_STRATEGY_H
