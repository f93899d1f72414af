// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The choices for one matmul: its loop order, tiles and what it copies.

#include "Factors.h"
#include "Strategy.h"
#include "named/Codegen/CPU/Host.h"

#include <numeric>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

/// Each row of the micro-kernel needs an address register.
constexpr int64_t kMaxRows = 8;
/// Up to this many rows take less time than fetching the right factor does.
constexpr int64_t kMaxSkinnyRows = kTileRows;
/// A matmul this shallow takes about as long to store as to compute.
constexpr int64_t kMaxShallowDepth = 256;
/// Rows that reuse a packed factor often enough for it to come from L3.
constexpr int64_t kMinRowBlock = 24;
/// Tiles of a left factor that are transposed at once, to use whole cache
/// lines.
constexpr int64_t kStagedTiles = 8;
/// Among more rows than this for each that is wasted in the last tile, a
/// micro-kernel for that tile is not worth compiling.
constexpr int64_t kRowsPerWastedRow = 50;

std::optional<ContractionLoops> cpu::matchMatmul(LinalgOp op) {
  if (op.getNumReductionLoops() == 0)
    return std::nullopt;
  std::optional<Factors> factors = findFactors(op);
  if (!factors)
    return std::nullopt;
  return findContractionLoops(op, factors->left.getNumber(),
                              factors->right.getNumber());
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
static void scheduleSkinnyRows(const Access &right, unsigned n, unsigned k,
                               int64_t bytes, const CPUTarget &target,
                               Schedule &schedule) {
  bool isAlongColumns = right.getStride(n) == 1;
  if (!isAlongColumns && right.getStride(k) != 1)
    return;
  int64_t length = getTileLength(bytes, target);
  schedule.skinnyRows = kMaxSkinnyRows;
  schedule.skinnyStreams = kTileRows;
  schedule.skinnyColumns = length;
  if (isAlongColumns) {
    // A step holds a cache line of each stream, in up to half the registers.
    schedule.skinnyUnroll =
        std::max<int64_t>(kCacheLineBytes * 8 / target.vectorBits, 1);
    while (schedule.skinnyStreams > 1 &&
           schedule.skinnyStreams * schedule.skinnyUnroll >
               target.vectorRegisters / 2)
      schedule.skinnyStreams /= 2;
    schedule.prefetch = kStreamPrefetchBytes / bytes;
  }
  schedule.skinnyDepth = static_cast<int64_t>(
      llvm::alignTo(std::min(length, schedule.tiles.back() *
                                         (isAlongColumns ? 1 : schedule.lanes)),
                    schedule.lanes));
}

/// Joins the reductions in one loop if that leaves gaps only in a factor that
/// supports them: a windowed one, or a left one that needs no transposing. Each
/// tile then stays in registers for all of them.
static SmallVector<LoopRun> arrangeTerms(LinalgOp op,
                                         const ContractionLoops &loops) {
  Factors factors = getFactors(op, loops.n.back());
  OpOperand &left = *factors.left.input, &right = *factors.right.input;
  LoopOrder order = llvm::filter_to_vector(
      getOrderOf(op, isWindowed(right) ? left : right),
      [&](unsigned loop) { return isReduction(op, loop); });
  bool isLeftInOrder = !Access(left).isStridedAlong(loops.k.back()) &&
                       order.back() == loops.k.back();
  if (isMultiplyAdd(op) && (isWindowed(right) || !hasGaps(right, order)) &&
      (isWindowed(left) || !hasGaps(left, order) || isLeftInOrder))
    return {LoopRun(order.begin(), order.end())};
  return putLongestLast(op, collapse(op, loops.k));
}

Schedule cpu::scheduleMatmul(LinalgOp op, const ContractionLoops &loops,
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
  int64_t resultBytes = getElementBytes(op.getDpsInits().front().getType());
  int64_t bytes = std::max(kMinLaneBytes, resultBytes);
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
  if (int64_t all = getExtent(op, m.back());
      all > kMaxSkinnyRows && all < kRowsPerWastedRow * (rows - all % rows))
    schedule.lastRows = all % rows;
  schedule.tiles[parallel - 1] = panels * width;
  schedule.tiles.back() = depth;
  schedule.grain = kInstructionsPerThread * schedule.lanes;

  Factors factors = getFactors(op, n.back().back());
  OpOperand &left = *factors.left.input, &right = *factors.right.input;
  auto isEven = [&](OpOperand &factor) {
    return llvm::none_of(schedule.loops, [&](const LoopRun &run) {
      return hasGaps(factor, run);
    });
  };
  if (countLeast(op, loops.m) <= kMaxSkinnyRows && isEven(right))
    scheduleSkinnyRows(Access(right), n.back().back(), k.back().back(), bytes,
                       target, schedule);

  bool isTransposed = Access(left).isStridedAlong(k.back().back());
  bool isExtended = getElementBytes(left.get().getType()) != resultBytes;
  schedule.pairs = target.hasBF16Dot && schedule.lanes == kDotLanes &&
                   factors.areBF16() && isEven(left) && isEven(right);
  if (schedule.pairs || factors.left.isComputed ||
      (columns > width && isEven(left) && (isTransposed || isExtended))) {
    schedule.staged.push_back(left.getOperandNumber());
    if (isTransposed)
      schedule.tiles[parallel - 2] *= kStagedTiles;
  }
  return schedule;
}

bool cpu::isWorthFusingAttention(int64_t columns, int64_t depth) {
  return depth <= kMaxShallowDepth || columns / 4 > depth ||
         depth == std::numeric_limits<int64_t>::max();
}

int64_t cpu::chooseRowBlock(const Schedule &first, const Schedule &second) {
  int64_t tiles = std::lcm(first.registerRows, second.registerRows);
  return llvm::divideCeilSigned(kMinRowBlock, tiles) * tiles;
}
