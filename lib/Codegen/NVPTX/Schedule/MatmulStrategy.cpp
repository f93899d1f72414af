// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The heuristics for matmuls: loop roles, tile sizes and split-k.

#include "Strategy.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

/// The tilings, largest first. For the tensor cores k is in 16-bit elements,
/// and a warp has 64 x 64 results, or 32 x 32. With FMAs a thread has 8 x 8
/// results at most.
constexpr Tiling kTensorTilings[] = {{128, 256, 64, 3, 256, 1},
                                     {128, 128, 32, 4, 128, 2},
                                     {64, 64, 64, 3, 128, 3}};
constexpr Tiling kFmaTilings[] = {{128, 128, 16, 3, 256, 2},
                                  {64, 64, 16, 3, 256, 2}};
constexpr Tiling kWideFmaTilings[] = {{128, 64, 8, 4, 256, 1},
                                      {64, 64, 8, 4, 256, 1}};

/// The most rows or columns, or results, of a skinny matmul, whose tiles would
/// be mostly empty.
constexpr int64_t kMaxSkinnySide = 2;
constexpr int64_t kMaxSkinnyResults = 128;
/// The least k for the widest tile. It is alone on its multiprocessor, so no
/// other block hides its prologue and epilogue.
constexpr int64_t kMinLargeK = 256;
/// The part of k that makes one more block worthwhile.
constexpr int64_t kKPerSplit = 512;
constexpr int64_t kMaxSplits = 128;
/// The width of all banks of shared memory together.
constexpr int64_t kBankBytes = 128;
/// The terms in one partial sum, whose error grows with their number. The
/// tensor cores add 8 or 16 in one step, and their operands are less exact.
constexpr int64_t kFmaSumTerms = 512;
constexpr int64_t kTensorSumTerms = 8192;
/// The greatest k that a large tile of FMAs adds in one sum. Partial sums need
/// twice the accumulators.
constexpr int64_t kMaxSingleFmaSum = 8192;
/// The same for the tensor cores, whose error is then about one rounding of
/// f16.
constexpr int64_t kMaxSingleTensorSum = 1 << 18;

static int64_t getBytes(const MatmulOperand &operand) {
  return getElementBytes(operand.read->value.getType());
}

static Type getResultType(const Dataflow &flow) {
  return flow.passes[0][0].results[0].getType();
}

Matmul nvptx::orderMatmul(const Dataflow &flow, const ContractionLoops &loops,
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

  auto findOperand = [&](unsigned run) {
    unsigned loop = runs[run].back();
    bool isSecond = Access(anchor->getOpOperand(0)).getStride(loop) == 0;
    Value value = flow.resolve(anchor.getRegionInputArgs()[isSecond]);
    const Transfer *read =
        llvm::find_if(flow.reads, [&](const Transfer &known) {
          return known.value == value;
        });
    return MatmulOperand{read, run,
                         read->access.getStride(k.back().back()) == 1 ||
                             read->access.getStride(loop) != 1};
  };
  MatmulOperand left = findOperand(mRun), right = findOperand(mRun + 1);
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
SharedLayout Tiling::getLayout(const Matmul &matmul,
                               const MatmulOperand &operand) const {
  int64_t side = operand.run == matmul.lhs.run ? m : n;
  int64_t lanes = kVectorBytes / getBytes(operand);
  int64_t bankLanes = kBankBytes / getBytes(operand);
  if (!matmul.usesTensorCores)
    return {k, side + (operand.isContiguousInK ? lanes : 0), false};
  if (operand.isContiguousInK)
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

static int64_t countSharedBytes(const Tiling &tiling, const Matmul &matmul,
                                Type result) {
  int64_t stage = 0;
  for (const MatmulOperand &operand : {matmul.lhs, matmul.rhs}) {
    SharedLayout layout = tiling.getLayout(matmul, operand);
    stage += layout.rows * layout.pitch * getBytes(operand);
  }
  SharedLayout layout = tiling.getResultLayout(result);
  return std::max(tiling.stages * stage,
                  layout.rows * layout.pitch * getElementBytes(result));
}

static bool hasStaticStrides(const Nest &nest, const Matmul &matmul) {
  return llvm::all_of(
      std::array{matmul.lhs, matmul.rhs}, [&](const MatmulOperand &operand) {
        ArrayRef<Index> strides = nest.getView(*operand.read).layout.strides;
        return strides[operand.run].getConstant() &&
               strides.back().getConstant();
      });
}

static SmallVector<Tiling> listTilings(const Nest &nest, const Matmul &matmul,
                                       const Target &target, Index k) {
  Type result = getResultType(nest.flow);
  ArrayRef<Tiling> all = kFmaTilings;
  if (matmul.usesTensorCores)
    all = kTensorTilings;
  else if (getElementBytes(result) > 4)
    all = kWideFmaTilings;
  // With 32-bit operands, the widest tile has no registers left for strides.
  bool isStatic = hasStaticStrides(nest, matmul);
  if (all.front().n > all.front().m && getBytes(matmul.lhs) > 2 && !isStatic)
    all = all.drop_front();
  // Other bodies need more registers and code for each result.
  if (!isMultiplyAdd(nest.flow.group.anchor) ||
      (!matmul.usesTensorCores &&
       (getBytes(matmul.lhs) < 4 || getBytes(matmul.rhs) < 4)))
    all = all.take_back();

  auto fits = [&](const Tiling &tiling) {
    return countSharedBytes(tiling, matmul, result) <= target.sharedBytes;
  };
  SmallVector<Tiling> tilings;
  for (Tiling tiling : all) {
    if (matmul.usesTensorCores)
      tiling.k = tiling.k * 2 / getBytes(matmul.lhs);
    // A second block leaves too few registers for strides or partial sums, and
    // before sm_90 also for a large tile's epilogue.
    bool isLarge = tiling.m > all.back().m;
    bool isShort = k.getConstant().value_or(INT64_MAX) <= kMaxSingleFmaSum;
    bool hasRoom =
        isStatic && (!isLarge || (isShort && target.name == "sm_90"));
    if (!matmul.usesTensorCores && !hasRoom)
      tiling.residentBlocks = 1;
    if (matmul.usesTensorCores && !isLarge && !isStatic)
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

/// Checking each copy's alignment would stall the tensor cores, so dynamic
/// sizes get a large tile only where all copies can be whole vectors.
static Variant assumeWhole(KernelBuilder &b, const Nest &nest,
                           const Matmul &matmul) {
  Variant whole{b.boolean(true), nest};
  for (const MatmulOperand &operand : {matmul.lhs, matmul.rhs})
    whole.condition = b.both(
        whole.condition,
        whole.nest.assumeWhole(
            b, operand.isContiguousInK ? nest.getDepth() - 1 : operand.run,
            kVectorBytes / getBytes(operand),
            [&](const Transfer &read) { return &read == operand.read; }));
  return getConstantIntValue(whole.condition) ? Variant{b.boolean(true), nest}
                                              : whole;
}

std::vector<MatmulPlan> nvptx::planMatmul(KernelBuilder &b, const Nest &nest,
                                          const Matmul &matmul) {
  LinalgOp anchor = nest.flow.group.anchor;
  ArrayRef<Index> sizes = nest.sizes;
  Index m = sizes[matmul.lhs.run], n = sizes[matmul.rhs.run];
  Index k = b.product(sizes.drop_front(matmul.rhs.run + 1));
  Index batch = b.product(sizes.take_front(matmul.lhs.run));
  Index one = b.index(1);
  auto isAbove = [&](Index value, int64_t bound) {
    return b.index(bound).isBelow(value);
  };

  std::vector<MatmulPlan> plans;
  auto isSettled = [&] {
    return !plans.empty() && getConstantIntValue(plans.back().condition);
  };
  auto add = [&](const MatmulPlan &plan) {
    if (!isSettled() && getConstantIntValue(plan.condition) != 0)
      plans.push_back(plan);
  };
  auto addSkinny = [&](Value isWide, const MatmulOperand &main) {
    bool isFirst = Access(anchor->getOpOperand(0)) == main.read->access;
    add({{b.negate(isWide), nest},
         std::nullopt,
         &anchor->getOpOperand(isFirst ? 0 : 1),
         one});
  };
  // Where one side is known to be wide, only the other can make it tiny.
  bool mayBeTiny = std::max(m.getConstant(), n.getConstant()) <=
                   kMaxSkinnyResults / kMaxSkinnySide;
  Value hasManyResults =
      mayBeTiny ? isAbove(m * n, kMaxSkinnyResults) : b.boolean(true);
  addSkinny(b.both(isAbove(m, kMaxSkinnySide), hasManyResults), matmul.rhs);
  addSkinny(isAbove(n, kMaxSkinnySide), matmul.lhs);

  int64_t multiprocessors = b.target.multiprocessors;
  int64_t lanes = chooseLanes(nest, matmul.rhs.run,
                              std::not_fn(std::mem_fn(&Transfer::varies)));
  SmallVector<Tiling> tilings = listTilings(nest, matmul, b.target, k);
  auto countTiles = [&](const Tiling &tiling) {
    return batch * m.ceilDiv(b.index(tiling.m)) * n.ceilDiv(b.index(tiling.n));
  };
  auto countKTilesPerSum = [&](const Tiling &tiling) -> int64_t {
    Value sum = nest.flow.passes[0][0].results[0];
    if (!sum.getDefiningOp<arith::AddFOp>() || sum.getType().isF64())
      return 0;
    return (matmul.usesTensorCores ? kTensorSumTerms : kFmaSumTerms) / tiling.k;
  };
  for (const Tiling &tiling : llvm::drop_end(tilings)) {
    bool isWidest = tiling.n > tiling.m;
    Value fills =
        b.both(b.both(isAbove(m, tiling.m / 2), isAbove(n, tiling.n / 2)),
               b.both(isAbove(countTiles(tiling), multiprocessors * 3 / 4),
                      isAbove(k, isWidest ? kMinLargeK - 1 : 0)));
    Variant variant = matmul.usesTensorCores ? assumeWhole(b, nest, matmul)
                                             : Variant{b.boolean(true), nest};
    fills = b.both(fills, variant.condition);
    // With dynamic strides, transposing the right operand takes the registers.
    bool isSingleSum =
        matmul.usesTensorCores || tiling.residentBlocks > 1 ||
        (matmul.rhs.isContiguousInK && !hasStaticStrides(nest, matmul));
    int64_t most =
        matmul.usesTensorCores ? kMaxSingleTensorSum : kMaxSingleFmaSum;
    if (isSingleSum)
      fills = b.both(fills, b.negate(isAbove(k, most)));
    // Some later chips have less shared memory.
    variant.condition =
        b.both(fills, b.hasSharedBytes(countSharedBytes(
                          tiling, matmul, getResultType(nest.flow))));
    add({variant, tiling, nullptr, one, lanes,
         isSingleSum ? 0 : countKTilesPerSum(tiling)});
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
       countKTilesPerSum(tilings.back())});
  return plans;
}
