// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The heuristics for pointwise groups, reductions and scans.

#include "Strategy.h"

#include <numeric>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

constexpr int64_t kThreadsLog = 8;
constexpr int64_t kThreads = 1 << kThreadsLog;
/// The largest team, of 512, which leaves each thread 128 registers.
constexpr int64_t kMaxTeamLog = 9;
constexpr int64_t kMinTeamBlock = 128;
/// Threads that keep a multiprocessor's loads in flight.
constexpr int64_t kBusyThreads = 1024;
/// Neighbouring threads that fill a cache line with 16 bytes each.
constexpr int64_t kLineThreadsLog = 3;
/// The instructions past which unrolling only costs compile time.
constexpr int64_t kMaxUnrolledCost = 2048;
/// The least side that is transposed in tiles, since narrower ones are mostly
/// empty.
constexpr int64_t kMinTransposed = 8;
constexpr size_t kMaxStaged = 4;
/// Elements that a thread keeps in registers between passes.
constexpr int64_t kCachedElements = 16;
constexpr int64_t kMinCachedChunks = 4;
/// Elements past those that it loads at a time.
constexpr int64_t kStreamedElements = 16;
constexpr int64_t kLoadsInFlight = 4;
/// Chunks that one thread sums in order, along and across rows, if there are
/// threads to share them with.
constexpr int64_t kChunksAlongRows = 16;
constexpr int64_t kChunksAcrossRows = 256;
/// Chunks for each thread that make one more launch worthwhile.
constexpr int64_t kChunksPerSplit = 8;
constexpr int64_t kMaxSplits = 1024;
/// Elements that a thread scans alone before its team combines the totals.
constexpr int64_t kScanChunk = 8;
/// The largest team of a scan, where each thread combines all warps' totals.
constexpr int64_t kMaxScanTeamLog = 7;
/// What the states of a block may take in shared memory.
constexpr int64_t kMaxStateBytes = int64_t{32} * 1024;

static SmallVector<LoopRun> collapse(const Dataflow &flow,
                                     ArrayRef<unsigned> order) {
  return joinRuns(order, [&](unsigned outer, unsigned inner) {
    return flow.canCollapse(outer, inner);
  });
}

int64_t nvptx::chooseLanes(const Nest &nest, unsigned run,
                           function_ref<bool(const Transfer &)> isAccessed) {
  int64_t bytes = 0;
  for (const Transfer &transfer : nest.flow.getTransfers())
    if (isAccessed(transfer) &&
        nest.getView(transfer).layout.strides[run].is(1))
      bytes = std::max(bytes, getElementBytes(transfer.value.getType()));
  int64_t lanes = bytes == 0 ? 1 : kVectorBytes / bytes;
  while (lanes > 1 && lanes * nest.flow.getCost() > 4 * kMaxUnrolledCost)
    lanes /= 2;
  std::optional<int64_t> size = nest.sizes[run].getConstant();
  if (!size)
    return lanes;
  // Rows of an odd length would each start at another alignment.
  bool isAlone =
      llvm::count_if(nest.sizes, [](Index other) { return !other.is(1); }) <= 1;
  return isAlone && *size > lanes ? lanes : std::gcd(*size, lanes);
}

static bool isAny(const Transfer &) { return true; }

/// At most `wanted` copies of the group's code for `lanes`.
static int64_t limitCopies(const Nest &nest, int64_t lanes, int64_t wanted) {
  return std::clamp<int64_t>(kMaxUnrolledCost / (lanes * nest.flow.getCost()),
                             1, wanted);
}

//===----------------------------------------------------------------------===//
// Pointwise groups
//===----------------------------------------------------------------------===//

static bool isTransposed(const Dataflow &flow, const Transfer &read,
                         const LoopRun &rows, const LoopRun &columns) {
  LinalgOp anchor = flow.group.anchor;
  return getExtent(anchor, rows) >= kMinTransposed &&
         getExtent(anchor, columns) >= kMinTransposed &&
         read.access.getStride(rows.back()) == 1 &&
         read.access.isStridedAlong(columns.back());
}

SmallVector<LoopRun> nvptx::orderPointwise(const Dataflow &flow) {
  SmallVector<LoopRun> runs = collapse(flow, getMemoryOrder(flow.group.anchor));
  if (runs.empty())
    return {{}};
  for (const Transfer &read : flow.reads)
    for (LoopRun &run : llvm::drop_end(runs))
      if (isTransposed(flow, read, run, runs.back())) {
        std::rotate(&run, &run + 1, &runs.back());
        return runs;
      }
  return runs;
}

PointwisePlan nvptx::planPointwise(KernelBuilder &b, const Nest &nest) {
  unsigned last = nest.getDepth() - 1;
  PointwisePlan plan{kThreads, chooseLanes(nest, last, isAny), 1, {}, 0, 1};
  int64_t stagedBytes = 0;
  for (const Transfer &read : nest.flow.reads)
    if (last > 0 && plan.staged.size() < kMaxStaged &&
        isTransposed(nest.flow, read, nest.runs[last - 1], nest.runs[last])) {
      plan.staged.push_back(&read);
      stagedBytes += getElementBytes(read.value.getType());
    }

  if (plan.staged.empty()) {
    std::optional<int64_t> size = b.product(nest.sizes).getConstant();
    int64_t bytes = 1;
    for (const Transfer &transfer : nest.flow.getTransfers())
      bytes = std::max(bytes, getElementBytes(transfer.value.getType()));
    // One whole vector for each thread keeps memory as busy as several do.
    int64_t wanted = std::clamp<int64_t>(kVectorBytes / (plan.lanes * bytes), 1,
                                         kLoadsInFlight);
    if (!size || *size > b.target.multiprocessors * kBusyThreads * plan.lanes)
      plan.unroll = limitCopies(nest, plan.lanes, wanted);
    return plan;
  }
  plan.tile = stagedBytes <= 4 ? 2 * kWarpSize : kWarpSize;
  plan.stagedLanes = chooseLanes(nest, last - 1, [&](const Transfer &read) {
    return llvm::is_contained(plan.staged, &read);
  });
  return plan;
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

namespace {

struct TeamHints {
  bool isAcrossRows;
  /// Steps for each thread, past which a larger team is better.
  int64_t steps;
  /// Threads for each multiprocessor, short of which rows are split; or 0.
  int64_t splitBelow;
  /// The limit for a team along rows.
  int64_t maxSizeLog = kMaxTeamLog;
};

} // namespace

static TeamPlan planTeams(KernelBuilder &b, Index rows, Index steps,
                          const TeamHints &hints) {
  Index one = b.index(1);
  int64_t multiprocessors = b.target.multiprocessors;
  Index wanted =
      steps.ceilDiv(b.index(hints.steps))
          .max(b.index(multiprocessors * kBusyThreads) / rows.max(one));
  // Either way, neighbouring threads must read neighbouring memory.
  Index maxLog = b.index(hints.maxSizeLog);
  if (hints.isAcrossRows)
    maxLog =
        b.index(kThreadsLog) - b.ceilLog2(rows).min(b.index(kLineThreadsLog));
  else
    wanted = wanted.max(b.index(1 << kLineThreadsLog));
  Index sizeLog = b.ceilLog2(wanted.min(steps)).min(maxLog);

  Index threads = hints.isAcrossRows
                      ? b.index(kThreads)
                      : (one << sizeLog).max(b.index(kMinTeamBlock));
  Index rowBlocks = rows.ceilDiv(threads >> sizeLog);
  Index room = b.index(multiprocessors * hints.splitBelow) /
               (rowBlocks * threads).max(one);
  // Sizes that are known in part can still rule splitting out.
  Index work = (steps >> sizeLog) / b.index(kChunksPerSplit);
  bool isShort = steps.getConstant().value_or(INT64_MAX) <
                 (2 * kChunksPerSplit << (kThreadsLog - kLineThreadsLog));
  Index splits = isShort || hints.splitBelow == 0
                     ? one
                     : room.min(work).min(b.index(kMaxSplits)).max(one);
  return {threads,
          threads.getConstant().value_or(
              std::max(int64_t{1} << hints.maxSizeLog, kMinTeamBlock)),
          sizeLog,
          hints.isAcrossRows ? b.index(kThreadsLog) - sizeLog : b.index(0),
          rowBlocks,
          splits};
}

ReductionOrder nvptx::orderReduction(const Dataflow &flow, OpOperand *main) {
  LinalgOp anchor = flow.group.anchor;
  auto measure = [&](OpOperand &operand) {
    auto loops = llvm::filter_to_vector(
        llvm::seq(anchor.getNumLoops()), [&](unsigned loop) {
          return Access(operand).map.isFunctionOfDim(loop);
        });
    return std::make_pair(loops.size(), getExtent(anchor, loops));
  };
  if (!main)
    main = llvm::max_element(anchor->getOpOperands(),
                             [&](OpOperand &lhs, OpOperand &rhs) {
                               return measure(lhs) < measure(rhs);
                             });
  LoopOrder order = getOrderOf(anchor, *main);
  auto isParallel = [&](unsigned loop) { return !isReduction(anchor, loop); };
  bool isAcrossRows = isParallel(order.back());
  bool hasRows = moveToFront<unsigned>(order, isParallel) != 0;
  SmallVector<LoopRun> runs = collapse(flow, order);
  if (!hasRows)
    runs.insert(runs.begin(), LoopRun());
  return {runs, isAcrossRows};
}

/// Blocks that share a row all read its inputs, so none may overwrite one.
static bool maySplit(const Dataflow &flow) {
  return llvm::none_of(flow.writes, std::mem_fn(&Transfer::varies)) ||
         llvm::none_of(flow.writes, [&](const Transfer &write) {
           return !write.varies &&
                  llvm::any_of(flow.reads, [&](const Transfer &read) {
                    return read.access == write.access;
                  });
         });
}

std::vector<ReductionPlan>
nvptx::planReduction(KernelBuilder &b, const Nest &nest, bool isAcrossRows) {
  const Dataflow &flow = nest.flow;
  unsigned parallel = nest.getNumParallel();
  unsigned run = isAcrossRows ? parallel - 1 : nest.getDepth() - 1;
  int64_t lanes = chooseLanes(nest, run, std::mem_fn(&Transfer::varies));
  size_t stateSize = 0;
  for (ArrayRef<Fold> pass : flow.passes)
    for (const Fold &fold : pass)
      stateSize += fold.getStateSize();
  while (isAcrossRows && lanes > 1 &&
         lanes * kThreads * Scratch::kSlotBytes *
                 static_cast<int64_t>(stateSize) >
             kMaxStateBytes)
    lanes /= 2;
  int64_t rowLanes = isAcrossRows ? lanes : 1, stepLanes = lanes / rowLanes;
  Index rows = Chunks(b, nest, 0, parallel, rowLanes).count;
  Index steps = Chunks(b, nest, parallel, nest.getDepth(), stepLanes).count;

  int64_t streams = std::max<int64_t>(
      1, llvm::count_if(flow.reads, std::mem_fn(&Transfer::varies)));
  Variant always{b.boolean(true), nest};
  auto countEach = [&](const TeamPlan &teams) {
    return steps.ceilDiv(teams.splits << teams.sizeLog);
  };
  if (flow.passes.size() == 1 &&
      llvm::none_of(flow.writes, std::mem_fn(&Transfer::varies))) {
    TeamPlan teams = planTeams(
        b, rows, steps,
        {isAcrossRows, isAcrossRows ? kChunksAcrossRows : kChunksAlongRows,
         2 * kBusyThreads});
    int64_t unroll =
        std::min(2 * kLoadsInFlight / (streams + 1),
                 countEach(teams).getConstant().value_or(INT64_MAX));
    // Positions and dynamic sizes take about 64 registers, and ptxas would
    // spill a few to stay at that.
    if (!countEach(teams).getConstant() ||
        llvm::any_of(flow.passes[0], std::mem_fn(&Fold::isExtremum)))
      teams.residentBlocks = 1;
    unroll = limitCopies(nest, lanes, std::max<int64_t>(unroll, 1));
    return {{always, rowLanes, stepLanes, 0, unroll, teams}};
  }

  int64_t cached = std::max(kMinCachedChunks, kCachedElements / lanes);
  // Layer norm's three inputs still fit into the registers.
  cached = std::max<int64_t>(1, cached / llvm::divideCeilSigned(streams, 3));
  cached = limitCopies(nest, lanes, cached);
  // Splitting reads the row again in each pass.
  TeamPlan teams =
      planTeams(b, rows, steps,
                {isAcrossRows, cached, maySplit(flow) ? kBusyThreads / 2 : 0});
  int64_t unroll =
      limitCopies(nest, lanes, std::max<int64_t>(kStreamedElements / lanes, 2));
  if (std::optional<int64_t> each = countEach(teams).getConstant())
    return {{always, rowLanes, stepLanes, std::min(cached, *each),
             std::clamp<int64_t>(*each - cached, 1, unroll), teams}};

  // One kernel for all sizes would take twice the registers, so rows that are
  // whole and fit get their own.
  ReductionPlan inRegisters{always, rowLanes, stepLanes, cached, 0, teams};
  inRegisters.teams.splits = b.index(1);
  Value fits = b.both(b.negate(teams.isSplit(b)),
                      countEach(teams).isBelow(b.index(cached + 1)));
  inRegisters.condition =
      b.both(fits, inRegisters.nest.assumeWhole(b, run, lanes, isAny));
  return {inRegisters, {always, rowLanes, stepLanes, 0, unroll, teams}};
}

ScanPlan nvptx::planScan(KernelBuilder &b, Index rows, Index length,
                         bool isAcrossRows) {
  auto chunk = static_cast<int64_t>(
      llvm::bit_floor(static_cast<uint64_t>(std::clamp<int64_t>(
          length.getConstant().value_or(kScanChunk), 1, kScanChunk))));
  ScanPlan plan{chunk,
                planTeams(b, rows, length.ceilDiv(b.index(chunk)),
                          {isAcrossRows,
                           isAcrossRows ? kChunksAcrossRows : kChunksAlongRows,
                           kBusyThreads, kMaxScanTeamLog})};
  // Or ptxas spills to make room for more blocks.
  if (isAcrossRows)
    plan.teams.residentBlocks = 1;
  return plan;
}
