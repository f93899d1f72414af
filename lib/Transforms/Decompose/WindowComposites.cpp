// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The definitions of padding by edges, resampling and transposed convolution.

#include "Table.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// More points than any memory holds, yet a few such sizes have a sum.
constexpr int64_t kTooMany = int64_t(1) << 59;

static TensorExpr clampTo(TensorExpr place, TensorExpr last) {
  return apply<MinimumOp>(apply<MaximumOp>(place, 0.0), last);
}

/// Padding that runs out of points gives an index out of range.
static TensorExpr padEdges(OpView &s) {
  auto op = cast<PadEdgesOp>(s.op);
  Sizes amounts = getExtents(s, {op.getBefore(), op.getAfter()});
  Positions dims = getListedDims(s);
  Type integer = s.e.builder.getI64Type();
  TensorExpr x = rename(s.raw(0));
  for (auto [entry, dim] : llvm::enumerate(dims)) {
    Size before = least(amounts[entry], kTooMany);
    Size after = least(amounts[dims.size() + entry], kTooMany);
    if (op.getMode() == "circular") {
      // It wraps around what is left after the cuts.
      Size front = greatest(0 - before, 0), back = greatest(0 - after, 0);
      x = narrow(x, dim, front, x.getSize(dim) - front - back);
      before = before + front;
      after = after + back;
    }
    TensorExpr size = s.e.number(x.getSize(dim), integer), last = size - 1.0;
    TensorExpr place =
        s.e.iota(before + x.getSize(dim) + after) - s.e.number(before, integer);
    if (op.getMode() == "replicate")
      place = clampTo(place, last);
    else if (op.getMode() == "reflect")
      place = where(place > last, last + last - place, apply<AbsOp>(place));
    else
      place = place + where(place > last, -size, where(place < 0.0, size, 0.0));
    x = take(x, dim, place);
  }
  return x;
}

/// The weight of a point at `distance`, in Keys' cubic kernel with the
/// parameter `a`, or without one in the linear kernel.
static TensorExpr weigh(TensorExpr distance, std::optional<double> a) {
  TensorExpr d = apply<AbsOp>(distance);
  if (!a)
    return apply<MaximumOp>(1.0 - d, 0.0);
  TensorExpr near = (d * (*a + 2) - (*a + 3)) * d * d + 1.0;
  TensorExpr far = (((d - 5.0) * d + 8.0) * d - 4.0) * *a;
  return where(d <= 1.0, near, where(d < 2.0, far, 0.0));
}

/// The points of `dim` at the floats `place`, rounded down and clamped.
static TensorExpr takeNear(TensorExpr x, int64_t dim, TensorExpr place) {
  Emitter &e = *x.emitter;
  Type integer = e.builder.getI64Type();
  // A float may not hold the last position.
  TensorExpr index = convert(clampTo(place, double(kTooMany)), integer);
  return take(x, dim, clampTo(index, e.number(x.getSize(dim) - 1, integer)));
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
                              isCubic ? std::optional(-0.75) : std::nullopt);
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

/// A convolution of the input, spread out by zeros, with the weight reversed.
static TensorExpr convTranspose(OpView &s) {
  auto op = cast<ConvTransposeOp>(s.op);
  Positions dims = getListedDims(s);
  TensorExprs operands;
  for (unsigned index : llvm::seq(s.getNumTensors()))
    operands.push_back(rename(s.raw(index)));
  TensorExpr &x = operands[0], &weight = operands[1];
  for (auto [entry, dim] : llvm::enumerate(dims)) {
    auto get = [entry = entry](std::optional<ArrayRef<int64_t>> list,
                               int64_t otherwise) {
      return list ? (*list)[entry] : otherwise;
    };
    int64_t stride = get(op.getStride(), 1), padding = get(op.getPadding(), 0);
    Size margin =
        (weight.getSize(int64_t(entry) + 2) - 1) * get(op.getDilation(), 1);
    Size size = (x.getSize(dim) - 1) * stride + 1 + margin * 2 +
                get(op.getOutputPadding(), 0);
    // If the padding leaves too little, the convolution says so.
    x = narrow(spread(x, dim, margin, stride, size), dim, least(padding, size),
               greatest(size - 2 * padding, 0));
  }
  auto groups = int64_t(op.getGroups());
  weight = along<FlipOp>(weight, listPositions(int64_t(dims.size()), 2));
  weight = unflatten(weight, 0, {groups, weight.getSize(0) / groups});
  weight = flatten(moveDim(weight, 2, 1), 0, 2);
  return applyWith<ConvOp>(s.e.clauses()
                               .dims(dims, "over")
                               .dims(getListedDims(s, "channel"), "channel")
                               .set("dilation", op.getDilationAttr())
                               .size("groups", groups),
                           operands);
}

void named::addWindowComposites(Decompositions &table) {
  table.add<ConvTransposeOp>({convTranspose});
  table.add<PadEdgesOp>({padEdges});
  table.add<ResampleOp>({resample});
}
