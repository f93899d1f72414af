// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The threads of a block that work on one row together.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_TEAM_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_TEAM_H

#include "KernelBuilder.h"

namespace mlir::named::nvptx {

/// How rows are distributed over threads. The host may compute it from the
/// sizes of a call.
struct TeamPlan {
  /// The size of a block; a multiple of the warp size.
  Index threads;
  int64_t maxThreads;
  /// A team has `2^sizeLog` threads, which lie `2^strideLog` apart.
  Index sizeLog, strideLog;
  /// How many blocks cover all rows.
  Index rowBlocks;
  /// How many teams, each in another block, share a row.
  Index splits;
  /// As in `Grid`.
  int64_t residentBlocks = 0;

  Value isSplit(KernelBuilder &b) const { return b.index(1).isBelow(splits); }
  Index getRowsPerBlock() const { return threads >> sizeLog; }
};

/// The threads that share a row. All threads of a block must call each method
/// together.
class Team {
public:
  using Combine = function_ref<Values(ValueRange, ValueRange)>;

  Team(KernelBuilder &b, const TeamPlan &plan, Index block, Index thread);

  /// Gives every thread the combination of all threads' `values`.
  Values reduce(ValueRange values, Combine combine);

  /// The combination of `value` over the threads before this one, and over all.
  std::pair<Value, Value> scan(Value value, Value identity, Combine combine);

  Index size;
  /// This thread's number in the team.
  Index rank;
  /// May lie past the last row, in the last block.
  Index row;
  Index split;

private:
  /// Publishes `values` in shared memory while `body` reads those of any
  /// thread.
  Values exchange(ValueRange values,
                  function_ref<Values(function_ref<Values(Index)>)> body);

  KernelBuilder &b;
  const TeamPlan &plan;
  Index thread;
  /// A team is `2^partsLog` parts, one in each of some warps, `2^gapLog`
  /// threads apart. A part has `2^partSizeLog` threads.
  Index gapLog, partsLog, partSizeLog;
  /// The number of this thread's part.
  Index part;
};

/// Memory through which the teams that share a row pass their partial results
/// to the next launch.
class Partials {
public:
  /// Allocates on the host, for `width` values of each of `rows`.
  Partials(KernelBuilder &b, const TeamPlan &plan, Index rows, int64_t width);

  /// Stores `values` in the slots from `first` on.
  void store(const Team &team, int64_t first, ValueRange values);
  /// Combines into `values` this thread's share of the first `count` splits.
  Values collect(const Team &team, int64_t first, Index count,
                 ValueRange values, Team::Combine combine);

private:
  Pointer find(Index row, Index split, int64_t slot, Type type);

  KernelBuilder &b;
  Index rows, splits;
  Scratch scratch;
};

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_TEAM_H
