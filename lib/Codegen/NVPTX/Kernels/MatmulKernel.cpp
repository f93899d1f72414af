// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tiled matmul kernel. Operand tiles are prefetched into a ring buffer in
// shared memory, and fragments into registers, one step ahead. The results then
// pass through shared memory too, so that the epilogue is one rolled loop over
// whole vectors.

#include "Kernels.h"
#include "Multiplier.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The rows of tiles in a group of consecutive blocks, which share their
/// operands in the L2 cache.
constexpr int64_t kGroupRows = 8;
/// The narrowest asynchronous copy.
constexpr int64_t kMinAsyncBytes = 4;
constexpr unsigned kGlobalAddressSpace = 1;

/// Copies `point` to shared memory, with zeros for what lies outside the nest.
static void copyChunk(KernelBuilder &b, const Nest &nest, const Transfer &read,
                      const Point &point, Pointer to) {
  int64_t elementBytes = getElementBytes(to.type);
  int64_t bytes = point.lanes * elementBytes;
  if (bytes < kMinAsyncBytes)
    return b.store(b.unpack(nest.load(b, read, point), to.type), to);
  Value from = LLVM::AddrSpaceCastOp::create(
      b, b.getType<LLVM::LLVMPointerType>(kGlobalAddressSpace),
      nest.getView(read).at(b, point).address);
  Index present =
      b.select(point.isActive, point.count * b.index(elementBytes), b.index(0));
  NVVM::CpAsyncOp::create(b, to.address, from, bytes,
                          bytes == kVectorBytes
                              ? NVVM::LoadCacheModifierKind::CG
                              : NVVM::LoadCacheModifierKind::CA,
                          b.toInteger(present, 32));
}

namespace {

/// The values that the host computes for all blocks.
struct Launch {
  const Nest &nest;
  const Matmul &matmul;
  const MatmulPlan &plan;
  /// The tiles along each parallel run, and each reduced one.
  SmallVector<Index> tileCounts, kTileCounts;
  Index tiles, kTiles, kTilesPerSplit;
  /// Each split's tile of results, if there are several.
  Pointer partials;
};

class Body {
public:
  Body(KernelBuilder &b, const Launch &launch, Index stage, Index block,
       Index thread);

  void emit() {
    Values sums = multiply();
    NVVM::CpAsyncWaitGroupOp::create(b, 0);
    b.barrier();
    SharedLayout layout = tiling.getResultLayout(sums.front().getType());
    Pointer results =
        b.getShared(sums.front().getType(), 0, layout.rows * layout.pitch);
    multiplier->store(sums, results);
    b.barrier();
    Tile{origin, matmul.lhs.run, matmul.rhs.run, tiling.m, tiling.n}
        .forEachChunk(
            b, nest, thread, tiling.threads, launch.plan.lanes,
            /*unroll=*/false, [&](const Point &point, Index row, Index column) {
              Pointer own =
                  b.advance(results, row * b.index(layout.pitch) + column);
              finish(point, row * b.index(tiling.n) + column,
                     b.load(own, point.lanes));
            });
  }

private:
  void locateTile();
  /// The origin of this block's `kTile`th tile along k.
  Point locateKTile(Index kTile);
  SharedTiles getSlot(Index slot);
  void copy(const MatmulOperand &operand, const Point &point, Index slot);
  Values multiply();
  Values foldKTiles(ValueRange inits,
                    function_ref<Values(Index, ValueRange)> body);
  void finish(const Point &point, Index offset, Values sums);

  KernelBuilder &b;
  const Launch &launch;
  const Nest &nest;
  const Matmul &matmul;
  const Tiling &tiling;
  const Fold &fold;
  Index thread, tile, split;
  /// Whether this launch leaves partial results, or adds them up.
  Value storesPartials, readsPartials;
  /// The tiles along k that this block multiplies.
  Span kTiles;
  Point origin;
  std::unique_ptr<Multiplier> multiplier;
};

} // namespace

Body::Body(KernelBuilder &b, const Launch &launch, Index stage, Index block,
           Index thread)
    : b(b), launch(launch), nest(launch.nest), matmul(launch.matmul),
      tiling(*launch.plan.tiling), fold(nest.flow.passes[0][0]), thread(thread),
      tile(block), split(b.index(0)), storesPartials(stage.equals(b.index(0))),
      readsPartials(b.both(b.negate(storesPartials),
                           b.index(1).isBelow(launch.plan.splits))),
      kTiles(b.span(launch.kTiles)), origin(nest.getOrigin(b)),
      multiplier(
          matmul.usesTensorCores
              ? createTensorCoreMultiplier(b, matmul, tiling, thread)
              : createScalarMultiplier(b, nest, matmul, tiling, thread)) {
  if (!launch.plan.splits.is(1)) {
    tile = block % launch.tiles;
    split = block / launch.tiles;
    kTiles.begin = split * launch.kTilesPerSplit;
    kTiles.count = b.select(
        readsPartials, b.index(0),
        launch.kTiles.excessOver(kTiles.begin).min(launch.kTilesPerSplit));
  }
  locateTile();
}

void Body::locateTile() {
  unsigned m = matmul.lhs.run, n = matmul.rhs.run;
  Index rows = launch.tileCounts[m], columns = launch.tileCounts[n];
  SmallVector<Index> counts(ArrayRef(launch.tileCounts).take_front(m));
  counts.push_back(rows * columns);
  SmallVector<Index> indices = b.delinearize(tile, counts);
  llvm::copy(indices, origin.indices.begin());

  Index perGroup = columns * b.index(kGroupRows);
  Index inGroup = indices.back() % perGroup;
  Span group =
      b.getTile(b.span(rows), indices.back() / perGroup * b.index(kGroupRows),
                kGroupRows);
  origin.indices[m] = (group.begin + inGroup % group.count) * b.index(tiling.m);
  origin.indices[n] = inGroup / group.count * b.index(tiling.n);
}

Point Body::locateKTile(Index kTile) {
  Point point = origin;
  point.isActive = kTile.isBelow(kTiles.count);
  llvm::copy(b.delinearize(kTiles.begin + kTile, launch.kTileCounts),
             &point.indices[matmul.rhs.run + 1]);
  point.indices.back() = point.indices.back() * b.index(tiling.k);
  return point;
}

SharedTiles Body::getSlot(Index slot) {
  int64_t start = 0;
  auto next = [&](const MatmulOperand &operand) {
    SharedLayout layout = tiling.getLayout(matmul, operand);
    int64_t size = layout.rows * layout.pitch;
    Pointer ring =
        b.getShared(operand.read->value.getType(), start, tiling.stages * size);
    start += tiling.stages * size * getElementBytes(ring.type);
    return b.advance(ring, slot * b.index(size));
  };
  Pointer left = next(matmul.lhs);
  return {left, next(matmul.rhs)};
}

void Body::copy(const MatmulOperand &operand, const Point &point, Index slot) {
  bool isLeft = operand.run == matmul.lhs.run;
  SharedTiles tiles = getSlot(slot);
  Pointer to = isLeft ? tiles.lhs : tiles.rhs;
  SharedLayout layout = tiling.getLayout(matmul, operand);
  Tile source{point, operand.run, nest.getDepth() - 1,
              isLeft ? tiling.m : tiling.n, tiling.k};
  if (!operand.isContiguousInK)
    source = source.transpose();
  bool transposes = operand.isContiguousInK != layout.hasRowsAlongK;

  auto copyBy = [&](int64_t lanes, bool unroll) {
    source.forEachChunk(b, nest, thread, tiling.threads, lanes, unroll,
                        [&](const Point &chunk, Index row, Index column) {
                          if (transposes)
                            std::swap(row, column);
                          copyChunk(
                              b, nest, *operand.read, chunk,
                              b.advance(to, layout.getOffset(b, row, column)));
                        });
    return Values();
  };
  int64_t bytes = getElementBytes(to.type);
  int64_t lanes = transposes ? 1 : kVectorBytes / bytes;
  // Even a copy of no bytes needs an aligned address.
  auto isAligned = [&] {
    return nest.isAligned(b, nest.getView(*operand.read), source.columnRun,
                          lanes, /*beyond=*/true);
  };
  while (getConstantIntValue(isAligned()) == 0)
    lanes = lanes * bytes > kMinAsyncBytes ? lanes / 2 : 1;
  // Each unrolled copy holds an address in registers.
  constexpr int64_t kMaxUnrolled = 8;
  bool isShort =
      source.rows * source.columns <= kMaxUnrolled * lanes * tiling.threads;
  b.branch(
      isAligned(), [&] { return copyBy(lanes, isShort); },
      [&] { return copyBy(1, /*unroll=*/false); });
}

/// Folds `body` over this block's tiles along k. The first of `inits` are the
/// accumulators, which restart for each partial sum.
Values Body::foldKTiles(ValueRange inits,
                        function_ref<Values(Index, ValueRange)> body) {
  int64_t limit = launch.plan.kTilesPerSum;
  if (limit == 0 ||
      launch.kTilesPerSplit.getConstant().value_or(INT64_MAX) <= limit)
    return b.fold(b.span(kTiles.count), 1, inits, body);
  int64_t numAccumulators = multiplier->getNumAccumulators();
  auto foldPartialSum = [&](Span span, ValueRange carried) {
    Values state = inits.take_front(numAccumulators);
    llvm::append_range(state, carried.drop_front(numAccumulators));
    state = b.fold(span, 1, state, body);
    for (int64_t sum : llvm::seq(numAccumulators))
      state[sum] = fold.combine(b, carried[sum], state[sum]).front();
    return state;
  };
  return b.foldTiles(b.span(kTiles.count), limit, inits, foldPartialSum);
}

Values Body::multiply() {
  int64_t numAccumulators = multiplier->getNumAccumulators();
  int64_t ahead = tiling.stages - 1;
  auto waitForNextTile = [&] {
    NVVM::CpAsyncWaitGroupOp::create(b, ahead - 1);
    b.barrier();
  };
  b.forEach(b.span(b.index(ahead)), 1, [&](Index kTile) {
    Point point = locateKTile(kTile);
    copy(matmul.lhs, point, kTile);
    copy(matmul.rhs, point, kTile);
    NVVM::CpAsyncCommitGroupOp::create(b);
  });
  waitForNextTile();

  // The loop carries the accumulators, the next step's fragments and their
  // slot.
  int64_t stepDepth = multiplier->getStepDepth(), steps = tiling.k / stepDepth;
  Values inits(numAccumulators, fold.getIdentity(b).front());
  inits.append(multiplier->loadFragments(getSlot(b.index(0)), 0));
  inits.push_back(b.index(0));
  bool ignoresZeros = isMultiplyAdd(fold.op);

  auto multiplyTile = [&](Index kTile, ValueRange carried) {
    Values sums = carried.take_front(numAccumulators);
    Values fragments = carried.drop_front(numAccumulators).drop_back();
    Index slot = b.index(carried.back()), zero = b.index(0), one = b.index(1);
    // Every thread has passed a barrier since it last read the slot before.
    Index free = b.select(slot.equals(zero), b.index(ahead), slot - one);
    Point later = locateKTile(kTile + b.index(ahead));
    Index firstK = locateKTile(kTile).indices.back();
    for (int64_t step : llvm::seq(steps)) {
      if (step == steps - 1) {
        waitForNextTile();
        slot = b.select(slot.equals(b.index(ahead)), zero, slot + one);
      }
      Values next = multiplier->loadFragments(getSlot(slot),
                                              (step + 1) % steps * stepDepth);
      if (step == 0)
        copy(matmul.lhs, later, free);
      if (step == (steps - 1) / 2) {
        copy(matmul.rhs, later, free);
        NVVM::CpAsyncCommitGroupOp::create(b);
      }
      Value isInRange = ignoresZeros
                            ? b.boolean(true)
                            : b.isWithin(firstK + b.index(step),
                                         nest.sizes.back(), b.index(tiling.k));
      sums = b.branch(
          isInRange, [&] { return multiplier->multiply(fragments, sums); },
          [&] { return sums; });
      fragments = next;
    }
    sums.append(fragments);
    sums.push_back(slot);
    return sums;
  };
  Values results = foldKTiles(inits, multiplyTile);
  results.truncate(numAccumulators);
  return results;
}

/// Stores partial results, or runs the epilogue. `offset` is that of `point` in
/// its tile.
void Body::finish(const Point &point, Index offset, Values sums) {
  auto findPartial = [&](Index ofSplit) {
    return b.advance(launch.partials, (ofSplit * launch.tiles + tile) *
                                              b.index(tiling.m * tiling.n) +
                                          offset);
  };
  b.when(storesPartials, [&] { b.store(sums, findPartial(split)); });
  b.when(b.both(b.negate(storesPartials), point.isActive), [&] {
    Index partials = b.select(readsPartials, launch.plan.splits, b.index(0));
    sums = b.fold(b.span(partials), 1, sums, [&](Index other, ValueRange own) {
      Values next;
      for (auto [sum, partial] :
           llvm::zip_equal(own, b.load(findPartial(other), point.lanes)))
        next.append(fold.combine(b, sum, partial));
      return next;
    });
    Point inside = point;
    inside.isActive = b.boolean(true);
    Evaluator evaluator(b, nest, inside);
    evaluator.finish(
        fold, llvm::map_to_vector(sums, [](Value sum) { return Values{sum}; }));
    evaluator.storeAll();
  });
}

void nvptx::emitMatmulKernel(KernelBuilder &b, const Matmul &matmul,
                             const MatmulPlan &plan) {
  const Nest &nest = plan.nest;
  const Tiling &tiling = *plan.tiling;
  unsigned m = matmul.lhs.run, n = matmul.rhs.run;
  SmallVector<Index> tileCounts(ArrayRef(nest.sizes).take_front(n + 1));
  SmallVector<Index> kTileCounts(ArrayRef(nest.sizes).drop_front(n + 1));
  tileCounts[m] = tileCounts[m].ceilDiv(b.index(tiling.m));
  tileCounts[n] = tileCounts[n].ceilDiv(b.index(tiling.n));
  kTileCounts.back() = kTileCounts.back().ceilDiv(b.index(tiling.k));
  Index tiles = b.product(tileCounts), kTiles = b.product(kTileCounts);

  Value isSplit = b.index(1).isBelow(plan.splits);
  Scratch partials(b, isSplit,
                   plan.splits * tiles * b.index(tiling.m * tiling.n));
  Launch launch{
      nest,
      matmul,
      plan,
      tileCounts,
      kTileCounts,
      tiles,
      kTiles,
      kTiles.ceilDiv(plan.splits),
      {partials.getAddress(), nest.flow.passes[0][0].results[0].getType()}};

  std::string kind = llvm::formatv("{0}_{1}x{2}x{3}",
                                   matmul.usesTensorCores ? "mma" : "matmul",
                                   tiling.m, tiling.n, tiling.k);
  b.forEachStage(isSplit, 1, [&](Index stage) {
    Index splits = b.select(stage.equals(b.index(0)), plan.splits, b.index(1));
    b.launch(kind,
             {tiles * splits, b.index(tiling.threads), tiling.threads,
              tiling.residentBlocks},
             [&](Index block, Index thread) {
               Body(b, launch, stage, block, thread).emit();
             });
  });
}
