// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The definitions of `resample` and `grid_sample`.

#include "Table.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// The weight of a point at `distance`, in Keys' cubic kernel with the
/// parameter `a`, or without one in the linear kernel.
static TensorExpr weigh(TensorExpr distance, std::optional<double> a) {
  TensorExpr d = apply<AbsOp>(distance);
  if (!a)
    return apply<MaximumOp>(1.0 - d, 0.0);
  TensorExpr near = (d * (*a + 2) - (*a + 3)) * d * d + 1.0;
  TensorExpr far = (((d - 5.0) * d + 8.0) * d - 4.0) * *a;
  return where(d <= 1.0, near, where(d >= 2.0, 0.0, far));
}

/// The parameter of the cubic kernel, except with antialiasing.
constexpr double kCubic = -0.75;

/// The floats `place`, rounded down and clamped to positions under `size`.
static TensorExpr toIndex(TensorExpr place, Size size) {
  Emitter &e = *place.emitter;
  Type integer = e.builder.getI64Type();
  // A float may not hold the last position.
  TensorExpr index = convert(clampTo(place, double(kTooMany)), integer);
  return clampTo(index, e.number(size - 1, integer));
}

//===----------------------------------------------------------------------===//
// Resampling
//===----------------------------------------------------------------------===//

static TensorExpr takeNear(TensorExpr x, int64_t dim, TensorExpr place) {
  return take(x, dim, toIndex(place, x.getSize(dim)));
}

/// A weighted mean around each `center`, with a kernel that is stretched by
/// `scale`, which is at most `bound`.
static TensorExpr antialias(TensorExpr x, int64_t dim, TensorExpr center,
                            TensorExpr scale, Size bound, bool isCubic) {
  Emitter &e = *x.emitter;
  int64_t radius = isCubic ? 2 : 1;
  Size taps = least(bound * (2 * radius) + 1, x.getSize(dim));
  scale = apply<MaximumOp>(scale, 1.0);
  center = unsqueeze(center, 1);
  TensorExpr reach = scale * double(radius);
  TensorExpr place =
      apply<MaximumOp>(apply<FloorOp>(center - reach + 0.5), 0.0) +
      convert(e.iota(taps), x.getElement());
  TensorExpr counts = (place < apply<FloorOp>(center + reach + 0.5)) &
                      (place < e.number(x.getSize(dim), x.getElement()));
  TensorExpr weights =
      where(counts,
            weigh((place + 0.5 - center) / scale,
                  isCubic ? std::optional(-0.5) : std::nullopt),
            0.0);
  weights = divideOrZero(weights, reduce<SumOp>(weights, 1));
  // A weight of 0 would not keep out an infinity or a NaN.
  int64_t later = x.getRank() - dim - 1;
  TensorExpr points =
      where(unsqueeze(counts, 2, later), takeNear(x, dim, place), 0.0);
  return sum(points * unsqueeze(weights, 2, later), dim + 1);
}

/// Positions are rounded as PyTorch rounds them.
static TensorExpr resampleDim(ResampleOp op, TensorExpr x, int64_t dim,
                              Size count, FloatAttr factor) {
  Emitter &e = *x.emitter;
  bool isNearest = op.getMode().starts_with("nearest");
  bool isCubic = op.getMode() == "cubic";
  Type real = isNearest ? e.builder.getF32Type() : x.getElement();
  TensorExpr have = e.number(x.getSize(dim), real),
             want = e.number(count, real);
  TensorExpr scale = have / want, point = convert(e.iota(count), real);
  if (op.getAlignCorners())
    scale = divideOrZero(have - 1.0, want - 1.0);
  else if (factor)
    scale = e.full(1 / factor.getValueAsDouble(), {}, real);
  // With these, PyTorch leaves a dimension alone if its size stays.
  if (factor && !op.getAlignCorners() &&
      (op.getMode() == "linear" || op.getAntialias()))
    scale = where(have == want, 1.0, scale);
  TensorExpr center = scale * (point + 0.5);
  if (isNearest)
    return takeNear(x, dim, op.getMode() == "nearest" ? scale * point : center);

  if (op.getAntialias()) {
    Size bound =
        factor && !op.getAlignCorners()
            ? int64_t(std::min(std::ceil(1 / factor.getValueAsDouble()),
                               double(kTooMany)))
            : x.getSize(dim) / greatest(count - 1, 1) + 1;
    return antialias(x, dim, center, scale, bound, isCubic);
  }

  TensorExpr place = op.getAlignCorners() ? scale * point : center - 0.5;
  if (!isCubic)
    place = apply<MaximumOp>(place, 0.0);
  TensorExpr below = apply<FloorOp>(place), total;
  for (int tap : isCubic ? llvm::seq(-1, 3) : llvm::seq(0, 2)) {
    TensorExpr weight = weigh(place - below - tap,
                              isCubic ? std::optional(kCubic) : std::nullopt);
    TensorExpr term =
        takeNear(x, dim, below + tap) * orient(weight, dim, x.getRank());
    total = total ? total + term : term;
  }
  return total;
}

static TensorExpr resample(OpView &s) {
  auto op = cast<ResampleOp>(s.op);
  Sizes sizes = getExtents(s, op.getSizes());
  TensorExpr x = rename(s.operand());
  for (auto [entry, dim] : llvm::enumerate(getListedDims(s)))
    x = resampleDim(op, x, dim, sizes[entry],
                    op.getScales() ? cast<FloatAttr>(op.getScalesAttr()[entry])
                                   : FloatAttr());
  return x;
}

//===----------------------------------------------------------------------===//
// Sampling at a grid
//===----------------------------------------------------------------------===//

/// Moves `place` into a dimension of `size`, as the op's padding says. As in
/// PyTorch, a place on the edge gets no gradient, and NaN goes to the start.
static TensorExpr bringInside(GridSampleOp op, TensorExpr place,
                              TensorExpr size) {
  if (op.getPadding() == "zeros")
    return place;
  TensorExpr last = size - 1.0;
  if (op.getPadding() == "reflect") {
    double mirror = op.getAlignCorners() ? 0 : -0.5;
    TensorExpr period =
        (op.getAlignCorners() ? apply<MaximumOp>(last, 1.0) : size) * 2.0;
    TensorExpr rest = apply<FmodOp>(apply<AbsOp>(place - mirror), period);
    place = apply<MinimumOp>(rest, period - rest) + mirror;
  }
  return where(place > 0.0, where(place < last, place, last), 0.0);
}

namespace {
/// The points of the input that make up each point of a grid. The last two
/// dimensions of each tensor are the taps and the points of the grid.
struct Taps {
  TensorExpr index, isInside;
  /// Empty if there is one tap.
  TensorExpr weight;
};
} // namespace

/// The taps along one dimension of `count` points, for `coordinate` with a
/// size 1 in place of the taps.
static Taps findTaps(GridSampleOp op, TensorExpr coordinate, Size count) {
  Emitter &e = *coordinate.emitter;
  TensorExpr size = e.number(count, coordinate.getElement());
  TensorExpr place = op.getAlignCorners()
                         ? (coordinate + 1.0) * ((size - 1.0) * 0.5)
                         : (coordinate + 1.0) * (size * 0.5) - 0.5;
  auto listTaps = [&](int64_t number) {
    return unsqueeze(convert(e.iota(number), place.getElement()), 1);
  };
  Taps taps;
  if (op.getMode() == "cubic") {
    TensorExpr below = apply<FloorOp>(place), tap = listTaps(4) - 1.0;
    taps.weight = weigh(place - below - tap, kCubic);
    place = bringInside(op, below + tap, size);
  } else if (place = bringInside(op, place, size); op.getMode() == "linear") {
    // Unlike `weigh`, this has a slope at a point of the input.
    TensorExpr below = apply<FloorOp>(place), tap = listTaps(2);
    taps.weight = where(tap == 0.0, 1.0 - (place - below), place - below);
    place = below + tap;
  } else {
    place = apply<RoundOp>(place);
  }
  taps.index = toIndex(place, count);
  taps.isInside = (place >= 0.0) & (place < size);
  // Only in three dimensions does PyTorch drop the NaN weight of a tap outside.
  if (taps.weight && op.getDims().size() == 3)
    taps.weight = where(taps.isInside, taps.weight, 0.0);
  return taps;
}

/// Gathers all taps at once, so that the gradient is one scatter.
static TensorExpr gridSample(OpView &s) {
  auto op = cast<GridSampleOp>(s.op);
  Emitter &e = s.e;
  Positions dims = getListedDims(s), channels = getListedDims(s, "channel");
  Positions order = listPositions(s.raw(0).getRank());
  llvm::erase_if(order, [&](int64_t dim) {
    return llvm::is_contained(dims, dim) || llvm::is_contained(channels, dim);
  });
  auto numBatch = int64_t(order.size()), count = int64_t(dims.size());
  order.append(channels);
  auto first = int64_t(order.size());
  order.append(dims);
  TensorExpr x = permute(rename(s.operand()), order);
  TensorExpr grid = expand(rename(s.operand(1)), numBatch + count, count);
  Sizes points(ArrayRef<Size>(grid.getSizes()).slice(numBatch, count));
  grid = flatten(grid, numBatch, count);

  Taps all;
  for (int64_t entry : llvm::seq(count)) {
    Size size = x.getSize(first + entry);
    TensorExpr coordinate = select(grid, numBatch + 1, count - 1 - entry);
    Taps own = findTaps(
        op, unsqueeze(coordinate, numBatch, first - numBatch + 1), size);
    auto join = [&](TensorExpr &total, TensorExpr part, auto combine) {
      total = total ? flatten(combine(unsqueeze(total, first + 1),
                                      unsqueeze(part, first)),
                              first, 2)
                    : part;
    };
    join(all.index, own.index, [&](TensorExpr slow, TensorExpr fast) {
      return slow * e.number(size, slow.getElement()) + fast;
    });
    join(all.weight, own.weight, std::multiplies<>());
    join(all.isInside, own.isInside, std::bit_and<>());
  }
  if (e.hasFailed())
    return x;

  Sizes sizes(first + 1, -1);
  for (int64_t dim : llvm::seq(numBatch, first))
    sizes[dim] = x.getSize(dim);
  TensorExpr values = applyWith<GatherOp>(
      e.clauses().dims(first),
      {flatten(x, first, count), expand(flatten(all.index, first, 2), sizes)});
  values = unflatten(values, first,
                     {all.index.getSize(first), all.index.getSize(first + 1)});
  values = where(all.isInside, values, 0.0);
  values =
      all.weight ? sum(values * all.weight, first) : squeeze(values, first);
  return permute(unflatten(values, first, points),
                 invertPermutationVector(order));
}

void named::addInterpolations(Decompositions &table) {
  table.add<GridSampleOp>({gridSample});
  table.add<ResampleOp>({resample});
}
