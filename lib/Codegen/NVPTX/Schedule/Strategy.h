// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The plan for one fusion group: its kernel, loop order, vectors, tiles and
// teams. All heuristics are here and in Group.cpp. A choice that depends on
// dynamic sizes is built as host code, and so is made at each call.

#ifndef NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_STRATEGY_H
#define NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_STRATEGY_H

#include "Kernels/Nest.h"
#include "Kernels/Team.h"

namespace mlir::named::nvptx {

/// The lanes along `run` that make the widest access of `kVectorBytes`, or
/// fewer if rows would then be misaligned.
int64_t chooseLanes(const Nest &nest, unsigned run,
                    function_ref<bool(const Transfer &)> isAccessed);

//===----------------------------------------------------------------------===//
// Pointwise groups
//===----------------------------------------------------------------------===//

/// The loop runs in the order of the anchor's result, but with the run along
/// which a transposed input is contiguous last but one.
SmallVector<LoopRun> orderPointwise(const Dataflow &flow);

struct PointwisePlan {
  int64_t threads;
  int64_t lanes;
  /// Chunks of `lanes` for each thread, unless inputs are staged.
  int64_t unroll;
  /// The reads that pass through a square tile in shared memory, its side, and
  /// their lanes along the last run but one.
  SmallVector<const Transfer *> staged;
  int64_t tile;
  int64_t stagedLanes;
};

PointwisePlan planPointwise(KernelBuilder &b, const Nest &nest);

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

struct ReductionOrder {
  /// The parallel runs, of which there is at least one, then the reduced ones.
  SmallVector<LoopRun> runs;
  /// Whether memory is contiguous across rows rather than along them.
  bool isAcrossRows;
};

/// Orders the loops by the layout of `main`, an operand of the anchor, or else
/// the largest.
ReductionOrder orderReduction(const Dataflow &flow, OpOperand *main = nullptr);

/// One of several ways to run a group, between which each call chooses.
struct Variant {
  /// When it runs, unless an earlier variant does. True for the last.
  Value condition;
  /// May assume what `condition` says.
  Nest nest;
};

struct ReductionPlan : Variant {
  /// The lanes along the last parallel run and the last reduced one. One of
  /// them is 1.
  int64_t rowLanes, stepLanes;
  /// The first chunks of each thread, which stay in registers between passes.
  int64_t cached;
  /// Chunks in each round of the loop over the rest; 0 if there is no rest.
  int64_t unroll;
  TeamPlan teams;
};

std::vector<ReductionPlan> planReduction(KernelBuilder &b, const Nest &nest,
                                         bool isAcrossRows);

struct ScanPlan {
  /// The neighbouring elements of a line that a thread takes at a time.
  int64_t chunk;
  TeamPlan teams;
};

ScanPlan planScan(KernelBuilder &b, Index rows, Index length,
                  bool isAcrossRows);

//===----------------------------------------------------------------------===//
// Matmuls
//===----------------------------------------------------------------------===//

struct MatmulOperand {
  const Transfer *read;
  /// The run of the result that only this operand has.
  unsigned run;
  /// Whether neighbouring threads copy along k, rather than along `run`.
  bool isContiguousInK;
};

struct Matmul {
  /// `[others..., m, n, other reduced ones..., k]`.
  SmallVector<LoopRun> runs;
  /// The operand with m, and the one with n.
  MatmulOperand lhs, rhs;
  bool usesTensorCores;
};

Matmul orderMatmul(const Dataflow &flow, const ContractionLoops &loops,
                   const Target &target);

/// A matrix in shared memory: one row is `pitch` elements from the next.
struct SharedLayout {
  int64_t rows, pitch;
  /// For an operand: whether a row runs along k.
  bool hasRowsAlongK;
  /// The swizzle: the number of each group of `granule` elements in a row is
  /// XORed with `row / rowsPerPhase % phases`.
  int64_t granule = 1, phases = 1, rowsPerPhase = 1;

  /// The distance of an element from the first.
  Index getOffset(KernelBuilder &b, Index row, Index column) const;
};

struct Tiling {
  int64_t m, n, k;
  /// Tiles of the operands that are in shared memory, or on their way there.
  int64_t stages;
  int64_t threads;
  /// As in `Grid`.
  int64_t residentBlocks;

  SharedLayout getLayout(const Matmul &matmul,
                         const MatmulOperand &operand) const;
  SharedLayout getResultLayout(Type type) const;
};

struct MatmulPlan : Variant {
  /// Nothing for a skinny matmul, which runs as a reduction that follows
  /// `main`.
  std::optional<Tiling> tiling;
  OpOperand *main = nullptr;
  /// How many blocks share the k of one tile.
  Index splits;
  /// The epilogue's lanes along n.
  int64_t lanes = 1;
  /// The most tiles along k in one partial sum; 0 for no limit.
  int64_t kTilesPerSum = 0;
};

std::vector<MatmulPlan> planMatmul(KernelBuilder &b, const Nest &nest,
                                   const Matmul &matmul);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_STRATEGY_H
