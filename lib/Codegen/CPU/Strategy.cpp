// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The choices for one op: its loop order, tiles, vectors and threads.

#include "Codegen/CPU/Strategy.h"

#include "Codegen/CPU/Approximations.h"
#include "Codegen/CPU/OpAnalysis.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numeric>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

/// A thread is worth starting for some 20 microseconds of work: about this many
/// vector instructions.
constexpr int64_t kInstructionsPerThread = int64_t{1} << 17;
/// Rough costs in vector instructions.
constexpr int64_t kMemoryCost = 4;
constexpr int64_t kFunctionCost = 20;
/// Independent vectors in flight that hide the latency of arithmetic, and the
/// size of a body past which they only cost compile time.
constexpr int64_t kMaxUnroll = 4;
constexpr int64_t kMaxUnrolledCost = 400;
/// Rows of a tile: as many streams as hardware prefetchers follow well.
constexpr int64_t kTileRows = 8;
/// A sliding window up to this long would leave most of a vector idle.
constexpr int64_t kMaxShortWindow = 8;
/// About what one core can count on of the last cache.
constexpr int64_t kLastCacheOverL2 = 16;
/// The side of a tile that is transposed.
constexpr int64_t kTransposeTile = 64;
/// Terms that one lane adds up before its sum is compensated, as in NumPy.
constexpr int64_t kTermsPerLane = 16;
constexpr int64_t kReductionSplits = 64;
/// Each row of the micro-kernel needs an address register.
constexpr int64_t kMaxRows = 8;
/// Up to this many rows take less time than fetching the right factor does.
constexpr int64_t kMaxThinRows = 8;
/// A product this shallow takes about as long to store as to compute.
constexpr int64_t kMaxShallowDepth = 256;
/// Rows that reuse a packed factor often enough for it to come from L3.
constexpr int64_t kMinBand = 24;
/// Tiles of a left factor that are transposed at once, to use whole cache
/// lines.
constexpr int64_t kStagedTiles = 8;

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

/// Types narrower than 32 bits are computed in, or masked as, wider lanes.
static int64_t getLaneBytes(LinalgOp op) {
  int64_t bytes = 4;
  for (Operation &scalarOp : *op.getBlock())
    for (Type type : scalarOp.getOperandTypes())
      bytes = std::max(bytes, getElementBytes(type));
  return bytes;
}

/// A row of a tile takes half of L1. Streams of a single page would end just as
/// the hardware's prefetchers had found them.
static int64_t getTileLength(int64_t laneBytes, const CPUTarget &target) {
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(
      std::clamp(target.l1Bytes / 2 / laneBytes, kTransposeTile * kMaxUnroll,
                 kMaxStackBytes / 8 / kMaxThinRows / 2)));
}

static bool isFunction(Operation &op) {
  return isa<math::MathDialect>(op.getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::FloorOp, math::FmaOp, math::RoundEvenOp, math::RsqrtOp,
              math::SqrtOp, math::TruncOp>(op);
}

/// A call of libm, for each lane.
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
  if (!schedule.staged.empty())
    schedule.tiles[depth - 2] = schedule.tiles.back() = kTransposeTile;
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

  int64_t resultBytes = getElementBytes(op.getDpsInits().front().getType());
  if (isPointwise && shared == 0 && op.getNumDpsInits() == 1 &&
      op.getRegionOutputArgs().front().use_empty())
    schedule.bypass = kLastCacheOverL2 * target.l2Bytes / resultBytes;

  if (isReduction(op, vectorLoop)) {
    schedule.tiles.back() = kTermsPerLane * schedule.getWidth();
    LoopOrder all = llvm::to_vector(llvm::seq(op.getNumLoops()));
    if (op.getNumParallelLoops() == 0 &&
        getExtent(op, all) >= 2 * schedule.grain)
      schedule.splits = kReductionSplits;
  } else if (!isPointwise && gathers) {
    // Each lane follows a row of its own, and should stay on it.
    schedule.tiles[depth - 2] = matchCombiner(op) ? kTermsPerLane : kMaxTile;
    schedule.tiles.back() = schedule.lanes;
  }
  return schedule;
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

std::optional<ProductLoops> cpu::matchProduct(LinalgOp op) {
  if (!isMultiplyAdd(op) || op.getNumReductionLoops() == 0)
    return std::nullopt;
  return findProductLoops(op);
}

/// The size of equal tiles, as few as `limit` allows, that cover `extent`.
static int64_t balance(int64_t extent, int64_t limit) {
  extent = std::max<int64_t>(extent, 1);
  return llvm::divideCeilSigned(extent, llvm::divideCeilSigned(extent, limit));
}

/// The fewest iterations of `loops`, if there are any.
static int64_t countLeast(LinalgOp op, ArrayRef<unsigned> loops) {
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  return getExtent(op, llvm::filter_to_vector(loops, [&](unsigned loop) {
                     return ShapedType::isStatic(sizes[loop]);
                   }));
}

/// Streams are as long as a row of a vector kernel's tile. No lane adds up more
/// terms in order than it does for a packed block.
static void scheduleThinRows(const Access &right, unsigned n, unsigned k,
                             int64_t bytes, const CPUTarget &target,
                             Schedule &schedule) {
  bool isAlongColumns = right.getStride(n) == 1;
  if (!isAlongColumns && right.getStride(k) != 1)
    return;
  int64_t length = getTileLength(bytes, target);
  schedule.thinRows = kMaxThinRows;
  schedule.thinStreams = kTileRows;
  schedule.thinColumns = length;
  schedule.thinDepth = static_cast<int64_t>(
      llvm::alignTo(std::min(length, schedule.tiles.back() *
                                         (isAlongColumns ? 1 : schedule.lanes)),
                    schedule.lanes));
}

/// Joins the reductions in one loop if that leaves gaps only in a factor that
/// can bear them: a windowed one, or a left one that needs no transposing. Each
/// tile then stays in registers for all of them.
static SmallVector<LoopRun> arrangeTerms(LinalgOp op,
                                         const ProductLoops &loops) {
  OpOperand &left = op->getOpOperand(getLeftFactor(op, loops.n.back()));
  OpOperand &right = op->getOpOperand(1 - left.getOperandNumber());
  LoopOrder order = llvm::filter_to_vector(
      getOrderOf(op, isWindowed(right) ? left : right),
      [&](unsigned loop) { return isReduction(op, loop); });
  bool isLeftInOrder = !Access(left).isStridedAlong(loops.k.back()) &&
                       order.back() == loops.k.back();
  if ((isWindowed(right) || !hasGaps(right, order)) &&
      (isWindowed(left) || !hasGaps(left, order) || isLeftInOrder))
    return {LoopRun(order.begin(), order.end())};
  return putLongestLast(op, collapse(op, loops.k));
}

Schedule cpu::scheduleProduct(LinalgOp op, const ProductLoops &loops,
                              function_ref<bool(unsigned, unsigned)> mayJoin,
                              const CPUTarget &target) {
  SmallVector<LoopRun> m = putLongestLast(op, joinRuns(loops.m, mayJoin));
  SmallVector<LoopRun> n = joinRuns(loops.n, mayJoin);
  SmallVector<LoopRun> k = arrangeTerms(op, loops);
  Schedule schedule;
  schedule.loops = joinRuns(loops.batch, mayJoin);
  llvm::append_range(schedule.loops, llvm::drop_end(n));
  llvm::append_range(schedule.loops, m);
  schedule.loops.push_back(n.back());
  size_t parallel = schedule.loops.size();
  llvm::append_range(schedule.loops, k);

  // The sums fill all registers but those for a row of the panel and for
  // broadcasts.
  int64_t bytes = getLaneBytes(op);
  int64_t columns = std::clamp<int64_t>(getExtent(op, n.back()), 1, kMaxTile);
  schedule.lanes = target.vectorBits / 8 / bytes;
  while (schedule.unroll * 16 <= target.vectorRegisters &&
         schedule.getWidth() < columns)
    schedule.unroll *= 2;
  int64_t rows = balance(
      getExtent(op, m.back()),
      std::min(kMaxRows, (target.vectorRegisters - schedule.unroll - 2) /
                             schedule.unroll));

  // A tile's rows of the left factor take up to half of L1, and the packed
  // block half of L2.
  int64_t width = schedule.getWidth();
  int64_t blockSize = std::min(target.l2Bytes / 2, kMaxStackBytes) / bytes;
  int64_t depth = balance(
      getExtent(op, k.back()),
      std::min(target.l1Bytes / 2 / kMaxRows / bytes,
               llvm::divideCeilSigned(
                   blockSize, std::max(width, kMaxRows * kStagedTiles))));
  int64_t panels = std::clamp<int64_t>(blockSize / depth / width, 1,
                                       llvm::divideCeilSigned(columns, width));
  schedule.tiles.assign(schedule.loops.size(), 1);
  schedule.tiles[parallel - 2] = schedule.registerRows = rows;
  schedule.tiles[parallel - 1] = panels * width;
  schedule.tiles.back() = depth;
  schedule.grain = kInstructionsPerThread * schedule.lanes;

  OpOperand &left = op->getOpOperand(getLeftFactor(op, n.back().back()));
  OpOperand &right = op->getOpOperand(1 - left.getOperandNumber());
  auto isEven = [&](OpOperand &factor) {
    return llvm::none_of(schedule.loops, [&](const LoopRun &run) {
      return hasGaps(factor, run);
    });
  };
  if (countLeast(op, loops.m) <= kMaxThinRows && isEven(right))
    scheduleThinRows(Access(right), n.back().back(), k.back().back(), bytes,
                     target, schedule);

  bool isTransposed = Access(left).isStridedAlong(k.back().back());
  bool isExtended = getElementBytes(left.get().getType()) !=
                    getElementBytes(op.getDpsInits()[0].getType());
  schedule.pairs = target.hasBF16Dot && schedule.lanes == kDotLanes &&
                   isProductOfBF16(op) && isEven(left) && isEven(right);
  if (schedule.pairs ||
      (columns > width && isEven(left) && (isTransposed || isExtended))) {
    schedule.staged.push_back(left.getOperandNumber());
    if (isTransposed)
      schedule.tiles[parallel - 2] *= kStagedTiles;
  }
  return schedule;
}

bool cpu::isWorthBands(int64_t columns, int64_t depth) {
  return depth <= kMaxShallowDepth || columns / 4 > depth ||
         depth == std::numeric_limits<int64_t>::max();
}

int64_t cpu::chooseBand(const Schedule &first, const Schedule &second) {
  int64_t tiles = std::lcm(first.registerRows, second.registerRows);
  return llvm::divideCeilSigned(kMinBand, tiles) * tiles;
}
