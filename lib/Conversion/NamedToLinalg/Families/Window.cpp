// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers pooling and padding.

#include "ElementLoops.h"
#include "Reductions.h"
#include "Windows.h"
#include "named/Dialect/Named/IR/WindowOps.h"
#include "named/Rules/Families/Window.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

//===----------------------------------------------------------------------===//
// Pooling
//===----------------------------------------------------------------------===//

static Value getInputSize(OpLowering &l, unsigned dim) {
  return l.sizes.toValue(l.sizes.getSize(OperandDim{0, dim}));
}

/// An input that only gives linalg the sizes of the loops over `taps`.
static View boundLoops(OpLowering &l, const Axes &taps) {
  return l.empty(taps, l.builder.getI1Type());
}

/// In a body whose loops are `loops`: where the current window of `index`
/// starts, which may be in the padding.
static Value locateWindow(OpLowering &l, Scalars &s, const Axes &loops,
                          const Index &index) {
  const Slide &slide = l.signature.slides[index.window];
  Value window = llvm::is_contained(loops, index.axis)
                     ? getIndex(s, loops, index.axis)
                     : l.index(0);
  return s.sub(s.mul(window, l.index(slide.stride)), l.index(slide.padding));
}

/// In a body whose loops are `loops`: the row-major position, over the pooled
/// dimensions of the operand, of the current tap. Without loops for the taps,
/// it is that of the first one past the padding.
static Value locateTap(OpLowering &l, Scalars &inner, const Axes &loops) {
  Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
  Value zero = l.index(0), position = zero;
  for (auto [dim, index] : llvm::enumerate(l.signature.operands.front())) {
    if (index.kind != Index::Sliding)
      continue;
    const Slide &slide = l.signature.slides[index.window];
    Value start = locateWindow(l, s, loops, index);
    Value dilation = l.index(slide.dilation), tap;
    if (llvm::is_contained(loops, index.axis + 1))
      tap = getIndex(s, loops, index.axis + 1);
    else
      tap = s.make<arith::DivUIOp>(
          s.sub(l.index(slide.dilation - 1), s.min(start, zero)), dilation);
    position = s.add(s.mul(position, getInputSize(l, dim)),
                     s.add(start, s.mul(tap, dilation)));
  }
  return s.make<arith::IndexCastOp>(s.builder.getI64Type(), position);
}

static LoweringTable::Results lowerMaxPool(OpLowering &l, MaxPoolOp op) {
  Value least = l.scalars.extreme(/*greatest=*/false);
  View inputs[] = {slideOver(l, least), boundLoops(l, l.innerAxes())};
  if (!op.getIndices())
    return {l.toResult(
        l.reduce(inputs, least,
                 [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                   return {s.max(x[2], x[0])};
                 })
            .front())};

  Axes outer = l.outerAxes(), loops = l.allAxes();
  View firsts =
      l.map({}, outer, l.builder.getI64Type(),
            [&](Scalars &s, ValueRange) { return locateTap(l, s, outer); });
  SmallVector<View, 2> best =
      l.generic(inputs, {l.fill(outer, least), firsts}, loops,
                [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                  Value wins = s.compare(Relation::Gt, x[0], x[2]);
                  if (s.isFloat())
                    wins = s.either(wins, s.isNan(x[0]));
                  return {s.select(wins, x[0], x[2]),
                          s.select(wins, locateTap(l, s, loops), x[3])};
                });
  return {l.toResult(best[0], 0), l.toResult(best[1], 1)};
}

/// In a body whose loops are `loops`: how many taps of the current window lie
/// in the operand or, unless `inside`, in its padding.
static Value countTaps(OpLowering &l, Scalars &inner, const Axes &loops,
                       bool inside) {
  Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
  Value count = inner.constant(1.0);
  for (auto [dim, index] : llvm::enumerate(l.signature.operands.front())) {
    if (index.kind != Index::Sliding)
      continue;
    int64_t margin = inside ? 0 : l.signature.slides[index.window].padding;
    Value start = locateWindow(l, s, loops, index);
    Value end = s.min(s.add(start, l.getSizeValue(index.axis + 1)),
                      s.add(getInputSize(l, dim), l.index(margin)));
    count = inner.mul(
        count, toFloat(inner, s.sub(end, s.max(start, l.index(-margin)))));
  }
  return count;
}

static Value lowerAvgPool(OpLowering &l, AvgPoolOp op) {
  Scalars &outer = l.scalars;
  View padded = slideOver(l, outer.constant(0.0));
  View total = l.sum({padded, boundLoops(l, l.innerAxes())},
                     [](Scalars &, ValueRange x) { return x[0]; });
  Value divisor;
  if (op.getDivisorAttr())
    divisor = outer.constant(op.getDivisorAttr());
  else if (!op.getInside() && !op.getCeil())
    divisor = toFloat(outer, l.countPoints(l.innerAxes()));
  return l.toResult(l.mapToResult(total, [&](Scalars &s, ValueRange x) {
    return s.div(x[0], divisor
                           ? divisor
                           : countTaps(l, s, l.resultAxes(), op.getInside()));
  }));
}

namespace {
/// A dimension that adaptive pooling resizes, as its axes.
struct Resized {
  unsigned from, to;
  /// As long as the longest window.
  unsigned taps = 0;
};
} // namespace

/// In a body whose loops are `loops`: the start of the current window, and its
/// length.
static std::pair<Value, Value> locateWindow(OpLowering &l, Scalars &inner,
                                            const Axes &loops,
                                            const Resized &dim) {
  Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
  Value size = l.getSizeValue(dim.from), count = l.getSizeValue(dim.to);
  Value scaled = s.mul(getIndex(s, loops, dim.to), size);
  Value start = s.make<arith::DivUIOp>(scaled, count);
  Value end = s.make<arith::CeilDivUIOp>(s.add(scaled, size), count);
  return {start, s.sub(end, start)};
}

/// The sums of windows whose starts are not evenly spaced, so that no indexing
/// map finds them.
static View sumUnevenWindows(OpLowering &l, MutableArrayRef<Resized> dims) {
  View input = l.operand(0);
  Axes loops = l.resultAxes(), taps;
  Scalars indices(l.builder, l.loc, l.builder.getIndexType());
  for (Resized &dim : dims) {
    Value size = l.getSizeValue(dim.from), one = l.index(1);
    Value least = indices.make<arith::CeilDivUIOp>(
        size, indices.max(l.getSizeValue(dim.to), one));
    dim.taps = l.addAxis(indices.min(indices.add(least, one), size));
    taps.push_back(dim.taps);
  }
  View totals = l.fill(loops, l.scalars.constant(0.0));
  loops.append(taps);
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Scalars at(s.builder, s.loc, indices.type);
    Point point = getPoint(s, loops);
    Value counts = s.make<arith::ConstantOp>(s.builder.getBoolAttr(true));
    for (const Resized &dim : dims) {
      auto [start, length] = locateWindow(l, s, loops, dim);
      Value tap = point[dim.taps];
      Value isInside = at.compare(Relation::Lt, tap, length);
      point[dim.from] = at.select(isInside, at.add(start, tap), start);
      counts = s.both(counts, isInside);
    }
    return {s.add(x.back(),
                  s.select(counts, read(l, s, input, point), s.constant(0.0)))};
  };
  return l.generic(boundLoops(l, taps), totals, loops, step).front();
}

static Value lowerAdaptiveAvgPool(OpLowering &l, AdaptiveAvgPoolOp) {
  SmallVector<Resized> dims;
  Axes pooled;
  for (auto [from, to] : llvm::zip_equal(l.signature.operands.front(),
                                         l.signature.results.front())) {
    if (from.axis == to.index.axis)
      continue;
    dims.push_back({from.axis, to.index.axis});
    pooled.push_back(from.axis);
  }

  if (llvm::all_of(dims, [&](const Resized &dim) {
        return l.signature.axes[dim.to].size.value == 1;
      })) {
    View input = l.operand(0);
    Axes loops = l.outerAxes();
    View totals = l.fill(loops, l.scalars.constant(0.0));
    loops.append(pooled);
    auto step = [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
      return {s.add(x[1], x[0])};
    };
    Value count = toFloat(l.scalars, l.countPoints(pooled));
    return l.toResult(l.mapToResult(
        l.generic(input, totals, loops, step).front(),
        [&](Scalars &s, ValueRange x) { return s.div(x[0], count); }));
  }

  return l.toResult(l.mapToResult(sumUnevenWindows(l, dims), [&](Scalars &s,
                                                                 ValueRange x) {
    Value count = s.constant(1.0);
    for (const Resized &dim : dims)
      count = s.mul(count,
                    toFloat(s, locateWindow(l, s, l.resultAxes(), dim).second));
    return s.div(x[0], count);
  }));
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

static Value lowerPad(OpLowering &l, PadOp) {
  using arith::CmpIPredicate;
  Axes padded;
  SmallVector<OpFoldResult> starts, offsets, extents;
  OpFoldResult zero = l.builder.getIndexAttr(0);
  for (auto [dim, index, result, size] : llvm::enumerate(
           l.signature.operands.front(), l.signature.results.front(),
           l.sizes.getResultSizes(0))) {
    bool isCut = index.kind == Index::Windowed;
    bool isPadded = result.index.kind == Index::Concat;
    padded.push_back(l.addAxis(l.sizes.toValue(size)));
    starts.push_back(isCut ? l.sizes.getOffset(index.window) : zero);
    offsets.push_back(isPadded ? l.getSize(index.axis - 1) : zero);
    extents.push_back(l.getSize(index.axis));
    if (!isPadded)
      continue;

    std::string what = l.sizes.describe({0, unsigned(dim)});
    for (unsigned end : {index.axis - 1, index.axis + 1})
      if (l.signature.axes[end].size.operand)
        require(l.scalars, CmpIPredicate::sle, l.getSizeValue(end),
                l.index(kMaxWindowParameter),
                l.sizes.getPrefix() + " adds too much to " + what);
    if (isCut && isa<Value>(extents.back())) {
      const Window &kept = l.signature.windows[index.window];
      int64_t cut = kept.start.value - std::min<int64_t>(kept.stop.value, 0);
      require(l.scalars, CmpIPredicate::sge, getInputSize(l, dim), l.index(cut),
              l.sizes.getPrefix() + " cuts more than there is of " + what);
    }
  }

  View filled = l.map(l.operand(1), padded, l.scalars.element,
                      [](Scalars &, ValueRange x) { return x[0]; });
  if (llvm::any_of(extents, isZeroInteger))
    return filled.tensor;
  SmallVector<OpFoldResult> ones(padded.size(), l.builder.getIndexAttr(1));
  Value kept = l.scalars.make<tensor::ExtractSliceOp>(l.refinedOperand(0),
                                                      starts, extents, ones);
  return l.scalars.make<tensor::InsertSliceOp>(kept, filled.tensor, offsets,
                                               extents, ones);
}

void named::addWindowLowerings(LoweringTable &table) {
  table.add<AdaptiveAvgPoolOp>(lowerAdaptiveAvgPool);
  table.add<AvgPoolOp>(lowerAvgPool);
  table.add<ConvOp>([](OpLowering &l, ConvOp) { return lowerConvolution(l); });
  table.add<MaxPoolOp>(lowerMaxPool);
  table.add<PadOp>(lowerPad);
}
