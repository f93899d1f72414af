// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The choices for a pointwise op or a reduction: its loop order, tiles, vectors
// and threads.

#include "Strategy.h"

#include "Approximations.h"
#include "OpAnalysis.h"
#include "named/Codegen/CPU/Host.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

/// Rough costs in vector instructions.
constexpr int64_t kMemoryCost = 4;
constexpr int64_t kFunctionCost = 20;
/// Independent vectors in flight that hide the latency of arithmetic, and the
/// size of a body past which they only cost compile time.
constexpr int64_t kMaxUnroll = 4;
constexpr int64_t kMaxUnrolledCost = 400;
/// The narrowest vector that stands in for a masked one.
constexpr int64_t kMinLanes = 4;

/// A sliding window up to this long would leave most of a vector idle.
constexpr int64_t kMaxShortWindow = 8;
/// One core's share of the last-level cache, as a multiple of L2.
constexpr int64_t kLastCacheOverL2 = 16;
/// A prefetch distance that covers the latency of memory.
constexpr int64_t kPrefetchBytes = 4096;
/// The columns of a tile that is transposed. It has twice as many rows, since
/// only its reads wait for memory.
constexpr int64_t kTransposeTile = 64;
/// Terms that one lane adds up before its sum is compensated, as in NumPy.
constexpr int64_t kTermsPerLane = 16;
constexpr int64_t kReductionSplits = 64;

//===----------------------------------------------------------------------===//
// Loop order
//===----------------------------------------------------------------------===//

bool cpu::isStridedAlong(LinalgOp op, unsigned loop) {
  return llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
    return Access(operand).isStridedAlong(loop);
  });
}

static bool isTransposed(LinalgOp op, OpOperand &input, unsigned row,
                         unsigned column) {
  return Access(input).isStridedAlong(column) &&
         Access(input).getStride(row) == 1;
}

/// Puts the contiguous loop of a transposed input next to the vector loop.
static void pairTransposedLoop(LinalgOp op, LoopOrder &order) {
  for (OpOperand *input : op.getDpsInputOperands())
    for (unsigned &loop : llvm::drop_end(order))
      if (getExtent(op, loop) > 1 &&
          isTransposed(op, *input, loop, order.back())) {
        // The whole run that ends in the vector loop stays innermost.
        unsigned *run = order.end() - collapse(op, order).back().size();
        if (&loop < run)
          std::rotate(&loop, &loop + 1, run);
        return;
      }
}

/// Whether `loop` runs over the few taps of a sliding window, as in pooling.
static bool isShortWindow(LinalgOp op, unsigned loop) {
  return getExtent(op, loop) <= kMaxShortWindow &&
         llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *input) {
           Access access(*input);
           return access.map.isFunctionOfDim(loop) && !access.getSoleDim(loop);
         });
}

std::optional<LoopOrder> cpu::chooseOrder(LinalgOp op,
                                          ArrayRef<unsigned> leading) {
  LoopOrder memory = getMemoryOrder(op), parallel, reductions;
  llvm::erase_if(
      memory, [&](unsigned loop) { return llvm::is_contained(leading, loop); });
  for (unsigned loop : memory)
    (isReduction(op, loop) ? reductions : parallel).push_back(loop);

  bool isOrdered = !reductions.empty() && !matchCombiner(op);
  if (isOrdered) {
    if (parallel.empty())
      return std::nullopt;
    llvm::sort(reductions);
  }
  size_t inner = 0;
  if (reductions.empty()) {
    if (!parallel.empty())
      pairTransposedLoop(op, parallel);
  } else if (isOrdered || !isReduction(op, memory.back()) ||
             (!parallel.empty() && isShortWindow(op, memory.back()))) {
    inner = collapse(op, parallel).back().size();
  }
  LoopOrder order(leading);
  llvm::append_range(order, ArrayRef(parallel).drop_back(inner));
  llvm::append_range(order, reductions);
  llvm::append_range(order, ArrayRef(parallel).take_back(inner));
  return order;
}

SmallVector<LoopRun> cpu::collapse(LinalgOp op, ArrayRef<unsigned> order) {
  return joinRuns(order, [&](unsigned outer, unsigned inner) {
    return canCollapse(op, outer, inner);
  });
}

//===----------------------------------------------------------------------===//
// Pointwise ops and reductions
//===----------------------------------------------------------------------===//

static int64_t getLaneBytes(LinalgOp op) {
  int64_t bytes = kMinLaneBytes;
  for (Operation &scalarOp : *op.getBlock())
    for (Type type : scalarOp.getOperandTypes())
      bytes = std::max(bytes, getElementBytes(type));
  return bytes;
}

int64_t cpu::getTileLength(int64_t laneBytes, const CPUTarget &target) {
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(
      std::clamp(target.l1Bytes / 2 / laneBytes, kTransposeTile * kMaxUnroll,
                 kMaxStackBytes / 8 / kTileRows / 2)));
}

static bool isFunction(Operation &op) {
  return isa<math::MathDialect>(op.getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RsqrtOp,
              math::SqrtOp, math::TruncOp>(op);
}

/// Whether `op` becomes a call of libm for each lane.
static bool isCall(Operation &op, const CPUTarget &target) {
  return isFunction(op) && !isApproximated(&op, *target.hasFMA);
}

int64_t cpu::getStepCost(LinalgOp op, int64_t lanes, const CPUTarget &target) {
  int64_t cost = kMemoryCost * op->getNumOperands();
  for (Operation &scalarOp : op.getBlock()->without_terminator())
    cost += isFunction(scalarOp)
                ? kFunctionCost * (isCall(scalarOp, target) ? lanes : 1)
                : 1;
  return cost;
}

static void stageTransposedInputs(LinalgOp op, Schedule &schedule) {
  size_t depth = schedule.loops.size();
  const LoopRun &rows = schedule.loops[depth - 2];
  const LoopRun &columns = schedule.loops.back();
  if (std::min(getExtent(op, rows), getExtent(op, columns)) < schedule.lanes)
    return;
  for (OpOperand *input : op.getDpsInputOperands())
    if (isTransposed(op, *input, rows.back(), columns.back()) &&
        schedule.staged.size() < kMaxStaged)
      schedule.staged.push_back(input->getOperandNumber());
  if (schedule.staged.empty())
    return;
  // Whole tiles need no code for their edges.
  bool isOdd = getExtent(op, rows) % (2 * kTransposeTile) == kTransposeTile;
  schedule.tiles[depth - 2] = isOdd ? kTransposeTile : 2 * kTransposeTile;
  schedule.tiles.back() = kTransposeTile;
}

/// The size from which `op` uses non-temporal stores. Once an op has read and
/// written more than the last cache holds, the start of its result has left it
/// anyway.
static int64_t chooseBypass(LinalgOp op, const CPUTarget &target) {
  if (op.getNumReductionLoops() != 0 || op.getNumDpsInits() != 1 ||
      !op.getRegionOutputArgs().front().use_empty())
    return 0;
  int64_t bytes = 0;
  for (OpOperand &operand : op->getOpOperands())
    if (op.getRank(&operand) >= op.getNumLoops())
      bytes += getElementBytes(operand.get().getType());
  return kLastCacheOverL2 * target.l2Bytes / bytes;
}

Schedule cpu::scheduleVectorKernel(LinalgOp op, SmallVector<LoopRun> loops,
                                   int64_t shared, const CPUTarget &target) {
  Schedule schedule;
  schedule.loops = std::move(loops);
  schedule.shared = shared;
  size_t depth = schedule.loops.size();
  if (depth == 0)
    return schedule;

  int64_t laneBytes = getLaneBytes(op);
  schedule.lanes = target.vectorBits / 8 / laneBytes;
  // A load cannot take its data from a masked store that is still under way.
  if (int64_t length = getExtent(op, schedule.loops.back());
      shared == 0 && length >= kMinLanes && llvm::isPowerOf2_64(length))
    schedule.lanes = std::min(schedule.lanes, length);
  int64_t cost = getStepCost(op, schedule.lanes, target);
  schedule.grain =
      llvm::divideCeilSigned(kInstructionsPerThread * schedule.lanes, cost);

  schedule.tiles.assign(depth, 1);
  schedule.tiles.back() = getTileLength(laneBytes, target);
  if (depth > 1)
    schedule.tiles[depth - 2] = kTileRows;
  bool isPointwise = op.getNumReductionLoops() == 0;
  if (isPointwise && shared == 0 && depth > 1)
    stageTransposedInputs(op, schedule);

  unsigned vectorLoop = schedule.loops.back().back();
  bool gathers = llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
    return Access(operand).isStridedAlong(vectorLoop) &&
           !llvm::is_contained(schedule.staged, operand.getOperandNumber());
  });
  if (!gathers && llvm::none_of(*op.getBlock(), [&](Operation &scalarOp) {
        return isCall(scalarOp, target);
      }))
    while (schedule.unroll < kMaxUnroll &&
           2 * schedule.unroll * cost <= kMaxUnrolledCost &&
           2 * schedule.getWidth() <= getExtent(op, schedule.loops.back()))
      schedule.unroll *= 2;

  if (shared == 0)
    schedule.bypass = chooseBypass(op, target);
  SmallVector<unsigned> all = schedule.getOrder();
  if (canSplit(op, all) && getExtent(op, all) >= 2 * schedule.grain)
    schedule.splits = kReductionSplits;

  if (isReduction(op, vectorLoop)) {
    schedule.tiles.back() = kTermsPerLane * schedule.getWidth();
    // A single stream takes the distance of several.
    if (shared == 0)
      schedule.prefetch = 4 * kStreamPrefetchBytes / laneBytes;
  } else if (!isPointwise && gathers) {
    // Each lane follows a row of its own, and should stay on it.
    schedule.tiles[depth - 2] = matchCombiner(op) ? kTermsPerLane : kMaxTile;
    schedule.tiles.back() = schedule.lanes;
  } else if (!isPointwise && matchCombiner(op) &&
             getExtent(op, schedule.loops[depth - 2]) >= kTileRows &&
             llvm::none_of(op->getOpOperands(), isWindowed) &&
             kTileRows * cost <= kMaxUnrolledCost) {
    // Prefetchers do best on one line of each stream at a time.
    schedule.streams = true;
    int64_t bytes = getElementBytes(op->getOperand(0).getType());
    while (schedule.unroll > 1 && schedule.getWidth() * bytes > kCacheLineBytes)
      schedule.unroll /= 2;
    schedule.prefetch = kStreamPrefetchBytes / bytes;
  }
  return schedule;
}

void cpu::interleaveRows(MutableArrayRef<ScheduledOp> kernel) {
  for (auto [index, member] : llvm::enumerate(kernel))
    member.schedule.interleaved =
        canInterleave(kernel, index) &&
        member.schedule.getWidth() == kernel[index - 2].schedule.getWidth();
}

void cpu::planRowTraffic(MutableArrayRef<ScheduledOp> kernel,
                         const CPUTarget &target) {
  auto mapsRow = [](ScheduledOp &member) {
    return member.op.getNumReductionLoops() == 0 &&
           member.op.getNumLoops() > member.schedule.shared;
  };
  if (ScheduledOp &last = kernel.back();
      mapsRow(last) &&
      llvm::none_of(kernel.drop_back(), [&](ScheduledOp &other) {
        return llvm::is_contained(other.op->getOperands(),
                                  last.op.getDpsInits()[0]);
      }))
    last.schedule.bypass = chooseBypass(last.op, target);

  // The op with most arithmetic has the most time to wait for memory.
  auto getSlack = [&](ScheduledOp &member) -> int64_t {
    return mapsRow(member)
               ? getStepCost(member.op, member.schedule.lanes, target)
               : 0;
  };
  ScheduledOp &busiest =
      *llvm::max_element(kernel, [&](ScheduledOp &a, ScheduledOp &b) {
        return getSlack(a) < getSlack(b);
      });
  if (mapsRow(busiest))
    busiest.schedule.prefetch = kPrefetchBytes / getLaneBytes(busiest.op);
}
