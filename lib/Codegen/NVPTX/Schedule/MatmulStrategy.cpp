// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The choices for products: loop roles, tiles, and splitting k.

#include "Strategy.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

/// Largest first. For the tensor cores k is in 16-bit elements, and a warp has
/// 64 x 64 results, or 32 x 32. With FMAs a thread has 8 x 8 results at most.
constexpr Tiling kTensorTilings[] = {{128, 256, 64, 3, 256, 1},
                                     {128, 128, 32, 4, 128, 2},
                                     {64, 64, 64, 3, 128, 3}};
constexpr Tiling kFmaTilings[] = {{128, 128, 16, 3, 256, 2},
                                  {64, 64, 16, 3, 256, 2}};
constexpr Tiling kWideFmaTilings[] = {{128, 64, 8, 4, 256, 1},
                                      {64, 64, 8, 4, 256, 1}};

/// With so few rows or columns, or results, tiles would be mostly empty.
constexpr int64_t kMaxThinSide = 2;
constexpr int64_t kMaxThinResults = 128;
/// The widest tile has its multiprocessor to itself, so nothing hides its start
/// and end unless k is this long.
constexpr int64_t kMinLargeK = 256;
/// The part of k that makes one more block worthwhile.
constexpr int64_t kKPerSplit = 512;
constexpr int64_t kMaxSplits = 128;
/// One round of the banks of shared memory.
constexpr int64_t kBankBytes = 128;
/// Terms that are summed in order, since the error grows with their number. The
/// tensor cores add 8 or 16 in one step, and their factors are less exact.
constexpr int64_t kFmaRun = 512;
constexpr int64_t kTensorRun = 8192;
/// Runs need twice the registers for sums. Up to this k, a large tile of FMAs
/// may do without them.
constexpr int64_t kMaxSingleFmaRun = 8192;
/// A large tile of the tensor cores has no such registers. Up to this k it is
/// at most about one rounding of f16 off.
constexpr int64_t kMaxSingleTensorRun = 1 << 18;

static int64_t getBytes(const Factor &factor) {
  return getElementBytes(factor.read->value.getType());
}

static Type getResultType(const Dataflow &flow) {
  return flow.passes[0][0].results[0].getType();
}

Product nvptx::orderProduct(const Dataflow &flow, const ContractionLoops &loops,
                            const Target &target) {
  LinalgOp anchor = flow.group.anchor;
  auto join = [&](ArrayRef<unsigned> order) {
    return joinRuns(order, [&](unsigned outer, unsigned inner) {
      return flow.canCollapse(outer, inner);
    });
  };
  SmallVector<LoopRun> m = putLongestLast(anchor, join(loops.m));
  SmallVector<LoopRun> n = join(loops.n), runs = join(loops.batch);
  SmallVector<LoopRun> k = putLongestLast(anchor, join(loops.k));
  llvm::append_range(runs, llvm::drop_end(m));
  llvm::append_range(runs, llvm::drop_end(n));
  unsigned mRun = runs.size();
  runs.append({m.back(), n.back()});
  runs.append(k);

  auto findFactor = [&](unsigned run) {
    unsigned loop = runs[run].back();
    bool isSecond = Access(anchor->getOpOperand(0)).getStride(loop) == 0;
    Value value = flow.resolve(anchor.getRegionInputArgs()[isSecond]);
    const Transfer *read =
        llvm::find_if(flow.reads, [&](const Transfer &known) {
          return known.value == value;
        });
    return Factor{read, run,
                  read->access.getStride(k.back().back()) == 1 ||
                      read->access.getStride(loop) != 1};
  };
  Factor left = findFactor(mRun), right = findFactor(mRun + 1);
  Type type = left.read->value.getType();
  bool usesTensorCores =
      isMultiplyAdd(anchor) && getResultType(flow).isF32() &&
      type == right.read->value.getType() &&
      (type.isF16() || type.isBF16() || (type.isF32() && target.tf32));
  return {runs, left, right, usesTensorCores};
}

Index SharedLayout::getOffset(KernelBuilder &b, Index row, Index column) const {
  Index phase = row / b.index(rowsPerPhase) % b.index(phases);
  return row * b.index(pitch) + b.index(b.createOrFold<arith::XOrIOp>(
                                    column, phase * b.index(granule)));
}

/// The rows that a warp accesses together must lie in different banks. Where it
/// copies whole vectors, rows are swizzled for that rather than padded, since
/// `cp.async` is slower into rows that do not start at a multiple of 128 bytes.
SharedLayout Tiling::getLayout(const Product &product,
                               const Factor &factor) const {
  int64_t side = factor.run == product.left.run ? m : n;
  int64_t lanes = kVectorBytes / getBytes(factor);
  int64_t bankLanes = kBankBytes / getBytes(factor);
  if (!product.usesTensorCores)
    return {k, side + (factor.isContiguousInK ? lanes : 0), false};
  if (factor.isContiguousInK)
    return {side,
            k,
            true,
            lanes,
            std::min(k, bankLanes) / lanes,
            std::max<int64_t>(bankLanes / k, 1)};
  // A warp reads 8 neighbouring elements of each row.
  return {k, side, false, 8, bankLanes / 8};
}

SharedLayout Tiling::getResultLayout(Type type) const {
  return {m, n + 2 * kVectorBytes / getElementBytes(type), false};
}

static int64_t countSharedBytes(const Tiling &tiling, const Product &product,
                                Type result) {
  int64_t stage = 0;
  for (const Factor &factor : {product.left, product.right}) {
    SharedLayout layout = tiling.getLayout(product, factor);
    stage += layout.rows * layout.pitch * getBytes(factor);
  }
  SharedLayout layout = tiling.getResultLayout(result);
  return std::max(tiling.stages * stage,
                  layout.rows * layout.pitch * getElementBytes(result));
}

static bool hasFixedStrides(const Nest &nest, const Product &product) {
  return llvm::all_of(
      std::array{product.left, product.right}, [&](const Factor &factor) {
        ArrayRef<Index> strides = nest.getView(*factor.read).layout.strides;
        return strides[factor.run].getConstant() &&
               strides.back().getConstant();
      });
}

static SmallVector<Tiling> listTilings(const Nest &nest, const Product &product,
                                       const Target &target, Index k) {
  Type result = getResultType(nest.flow);
  ArrayRef<Tiling> all = kFmaTilings;
  if (product.usesTensorCores)
    all = kTensorTilings;
  else if (getElementBytes(result) > 4)
    all = kWideFmaTilings;
  // With 32-bit factors, the widest tile has no registers left for strides.
  bool isFixed = hasFixedStrides(nest, product);
  if (all.front().n > all.front().m && getBytes(product.left) > 2 && !isFixed)
    all = all.drop_front();
  // Other bodies need more registers and code for each result.
  if (!isMultiplyAdd(nest.flow.group.anchor) ||
      (!product.usesTensorCores &&
       (getBytes(product.left) < 4 || getBytes(product.right) < 4)))
    all = all.take_back();

  auto fits = [&](const Tiling &tiling) {
    return countSharedBytes(tiling, product, result) <= target.sharedBytes;
  };
  SmallVector<Tiling> tilings;
  for (Tiling tiling : all) {
    if (product.usesTensorCores)
      tiling.k = tiling.k * 2 / getBytes(product.left);
    // A second block leaves too few registers for strides or for runs, and
    // before sm_90 also for a large tile's epilogue.
    bool isLarge = tiling.m > all.back().m;
    bool isShort = k.getConstant().value_or(INT64_MAX) <= kMaxSingleFmaRun;
    bool hasRoom = isFixed && (!isLarge || (isShort && target.name == "sm_90"));
    if (!product.usesTensorCores && !hasRoom)
      tiling.residentBlocks = 1;
    if (product.usesTensorCores && !isLarge && !isFixed)
      --tiling.residentBlocks;
    if (!fits(tiling)) {
      tiling.k /= 2;
      ++tiling.stages;
    }
    if (fits(tiling))
      tilings.push_back(tiling);
  }
  return tilings;
}

/// Tensor cores leave no time to look at each copy, so dynamic sizes get a
/// large tile only where all copies can be whole vectors.
static Variant assumeWhole(KernelBuilder &b, const Nest &nest,
                           const Product &product) {
  Variant whole{b.boolean(true), nest};
  for (const Factor &factor : {product.left, product.right})
    whole.condition =
        b.both(whole.condition,
               whole.nest.assumeWhole(
                   b, factor.isContiguousInK ? nest.getDepth() - 1 : factor.run,
                   kVectorBytes / getBytes(factor),
                   [&](const Transfer &read) { return &read == factor.read; }));
  return getConstantIntValue(whole.condition) ? Variant{b.boolean(true), nest}
                                              : whole;
}

std::vector<ProductPlan> nvptx::planProduct(KernelBuilder &b, const Nest &nest,
                                            const Product &product) {
  LinalgOp anchor = nest.flow.group.anchor;
  ArrayRef<Index> sizes = nest.sizes;
  Index m = sizes[product.left.run], n = sizes[product.right.run];
  Index k = b.product(sizes.drop_front(product.right.run + 1));
  Index batch = b.product(sizes.take_front(product.left.run));
  Index one = b.index(1);
  auto isAbove = [&](Index value, int64_t bound) {
    return b.index(bound).isBelow(value);
  };

  std::vector<ProductPlan> plans;
  auto isSettled = [&] {
    return !plans.empty() && getConstantIntValue(plans.back().condition);
  };
  auto add = [&](const ProductPlan &plan) {
    if (!isSettled() && getConstantIntValue(plan.condition) != 0)
      plans.push_back(plan);
  };
  auto addThin = [&](Value isWide, const Factor &main) {
    bool isFirst = Access(anchor->getOpOperand(0)) == main.read->access;
    add({{b.negate(isWide), nest},
         std::nullopt,
         &anchor->getOpOperand(isFirst ? 0 : 1),
         one});
  };
  // Where one side is known to be wide, only the other can make it tiny.
  bool mayBeTiny = std::max(m.getConstant(), n.getConstant()) <=
                   kMaxThinResults / kMaxThinSide;
  Value hasManyResults =
      mayBeTiny ? isAbove(m * n, kMaxThinResults) : b.boolean(true);
  addThin(b.both(isAbove(m, kMaxThinSide), hasManyResults), product.right);
  addThin(isAbove(n, kMaxThinSide), product.left);

  int64_t multiprocessors = b.target.multiprocessors;
  int64_t lanes = chooseLanes(nest, product.right.run,
                              std::not_fn(std::mem_fn(&Transfer::varies)));
  SmallVector<Tiling> tilings = listTilings(nest, product, b.target, k);
  auto countTiles = [&](const Tiling &tiling) {
    return batch * m.ceilDiv(b.index(tiling.m)) * n.ceilDiv(b.index(tiling.n));
  };
  auto limitRun = [&](const Tiling &tiling) -> int64_t {
    Value sum = nest.flow.passes[0][0].results[0];
    if (!sum.getDefiningOp<arith::AddFOp>() || sum.getType().isF64())
      return 0;
    return (product.usesTensorCores ? kTensorRun : kFmaRun) / tiling.k;
  };
  for (const Tiling &tiling : llvm::drop_end(tilings)) {
    bool isWidest = tiling.n > tiling.m;
    Value fills =
        b.both(b.both(isAbove(m, tiling.m / 2), isAbove(n, tiling.n / 2)),
               b.both(isAbove(countTiles(tiling), multiprocessors * 3 / 4),
                      isAbove(k, isWidest ? kMinLargeK - 1 : 0)));
    Variant variant = product.usesTensorCores ? assumeWhole(b, nest, product)
                                              : Variant{b.boolean(true), nest};
    fills = b.both(fills, variant.condition);
    // With dynamic strides, transposing the right factor takes the registers.
    bool isSingleRun =
        product.usesTensorCores || tiling.residentBlocks > 1 ||
        (product.right.isContiguousInK && !hasFixedStrides(nest, product));
    int64_t most =
        product.usesTensorCores ? kMaxSingleTensorRun : kMaxSingleFmaRun;
    if (isSingleRun)
      fills = b.both(fills, b.negate(isAbove(k, most)));
    // Some later chips have less shared memory.
    variant.condition =
        b.both(fills, b.hasSharedBytes(countSharedBytes(
                          tiling, product, getResultType(nest.flow))));
    add({variant, tiling, nullptr, one, lanes,
         isSingleRun ? 0 : limitRun(tiling)});
    // Each tiling is a kernel to compile, so dynamic sizes get just two.
    if (!getConstantIntValue(fills))
      break;
  }

  Index room =
      b.index(2 * multiprocessors) / countTiles(tilings.back()).max(one);
  Index work = (k / b.index(kKPerSplit)).min(b.index(kMaxSplits)).max(one);
  add({{b.boolean(true), nest},
       tilings.back(),
       nullptr,
       work.is(1) ? one : room.min(work).max(one),
       lanes,
       limitRun(tilings.back())});
  return plans;
}
