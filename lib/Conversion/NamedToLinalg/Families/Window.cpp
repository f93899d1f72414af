// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers convolution, pooling and padding.

#include "named/Rules/Families/Window.h"
#include "ElementLoops.h"
#include "named/Dialect/Named/IR/WindowOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

/// Operand 0 with each product split into its axes, and the index of each of
/// the dimensions that it then has.
static std::pair<Value, SmallVector<Index>> splitProducts(OpLowering &l) {
  Value tensor = l.refinedOperand(0);
  SmallVector<Index> indices;
  SmallVector<OpFoldResult> sizes;
  SmallVector<ReassociationIndices> groups;
  for (auto [dim, index] : llvm::enumerate(l.signature.operands.front())) {
    if (index.kind != Index::Product) {
      groups.push_back({int64_t(indices.size())});
      indices.push_back(index);
      sizes.push_back(tensor::getMixedSize(l.builder, l.loc, tensor, dim));
      continue;
    }
    groups.emplace_back();
    for (unsigned axis : llvm::seq(index.axis, index.axis + index.count)) {
      groups.back().push_back(indices.size());
      indices.push_back(Index::plain(axis));
      sizes.push_back(l.getSize(axis));
    }
  }
  if (groups.size() != indices.size())
    tensor = l.scalars.make<tensor::ExpandShapeOp>(
        RankedTensorType::get(decomposeMixedValues(sizes).first,
                              getElementTypeOrSelf(tensor)),
        tensor, groups, sizes);
  return {tensor, indices};
}

namespace {
/// The points of a dimension that its windows cover, padding included.
struct Span {
  Value size;
  /// Which of them are in the operand, from its start.
  Value offset, extent;
  /// Whether those may be fewer than the operand has, and fewer than all.
  bool isCut, isPadded;
};
} // namespace

template <typename Op>
static Value compute(OpLowering &l, Value lhs, Value rhs) {
  return l.builder.createOrFold<Op>(l.loc, lhs, rhs);
}

static Span findSpan(OpLowering &l, const Index &index, Value size) {
  using namespace arith;
  const Slide &slide = l.signature.slides[index.window];
  Value zero = l.index(0), one = l.index(1);
  auto getLast = [&](unsigned axis, int64_t step) {
    return compute<MulIOp>(l, compute<SubIOp>(l, l.getSizeValue(axis), one),
                           l.index(step));
  };
  Value lastTap = getLast(index.axis + 1, slide.dilation);
  Value last = compute<AddIOp>(l, getLast(index.axis, slide.stride), lastTap);
  Value span = compute<AddIOp>(l, last, one);
  Value padding = slide.padding == kSamePadding
                      ? compute<DivUIOp>(l, lastTap, l.index(2))
                      : l.index(slide.padding);
  bool isCut = slide.stride != 1;
  if (isZeroInteger(padding) && !slide.ceil && slide.padding != kSamePadding)
    return {span, zero, span, isCut, /*isPadded=*/false};

  // With a long stride, the only window may end within the padding.
  Value extent = size;
  if (isCut)
    extent = compute<MinSIOp>(
        l, size, compute<MaxSIOp>(l, compute<SubIOp>(l, span, padding), zero));
  return {span, isCut ? compute<MinSIOp>(l, padding, last) : padding, extent,
          isCut,
          !isEqualConstantIntOrValue(span, extent) || !isZeroInteger(padding)};
}

/// Operand 0 as its windows see it: cut or padded with `filler` to exactly the
/// points that they span, and indexed by windows and taps.
static View slideOver(OpLowering &l, Value filler) {
  OpBuilder &b = l.builder;
  auto [tensor, indices] = splitProducts(l);
  View view{tensor, {}};
  Axes spans;
  SmallVector<OpFoldResult> offsets, extents;
  bool isCut = false, isPadded = false;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    if (index.kind != Index::Sliding) {
      view.positions.push_back(b.getAffineDimExpr(index.axis));
      spans.push_back(index.axis);
      offsets.push_back(b.getIndexAttr(0));
      extents.push_back(l.getSize(index.axis));
      continue;
    }
    const Slide &slide = l.signature.slides[index.window];
    view.positions.push_back(b.getAffineDimExpr(index.axis) * slide.stride +
                             b.getAffineDimExpr(index.axis + 1) *
                                 slide.dilation);
    Span span =
        findSpan(l, index, b.createOrFold<tensor::DimOp>(l.loc, tensor, dim));
    spans.push_back(l.addAxis(span.size));
    offsets.push_back(getAsOpFoldResult(span.offset));
    extents.push_back(getAsOpFoldResult(span.extent));
    isCut |= span.isCut;
    isPadded |= span.isPadded;
  }

  auto fill = [&] {
    return l
        .map({}, spans, l.scalars.element,
             [&](Scalars &, ValueRange) { return filler; })
        .tensor;
  };
  // Upstream allows no slice of an empty dimension.
  if (llvm::any_of(extents, isZeroInteger)) {
    view.tensor = fill();
    return view;
  }
  SmallVector<OpFoldResult> zeros(spans.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(spans.size(), b.getIndexAttr(1));
  if (isCut)
    view.tensor =
        l.scalars.make<tensor::ExtractSliceOp>(tensor, zeros, extents, ones);
  else
    view.tensor = l.castTo(
        tensor, RankedTensorType::get(decomposeMixedValues(extents).first,
                                      getElementTypeOrSelf(tensor)));
  if (isPadded)
    view.tensor = l.scalars.make<tensor::InsertSliceOp>(view.tensor, fill(),
                                                        offsets, extents, ones);
  return view;
}

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

/// The axes of the im2col copy: those of the input's dimensions, with all
/// `terms` in the place of the channel, so that rows stay contiguous in both.
static Axes layOutCopy(OpLowering &l, const Index &channel, Axes terms,
                       std::optional<unsigned> group) {
  ArrayRef<Index> input = l.signature.operands.front();
  if (&channel == &input.back()) {
    unsigned within = channel.axis + channel.count - 1;
    llvm::erase(terms, within);
    terms.push_back(within);
  }
  Axes axes, kept = l.resultAxes();
  for (const Index &index : input) {
    if (&index != &channel) {
      if (llvm::is_contained(kept, index.axis))
        axes.push_back(index.axis);
      continue;
    }
    if (group)
      axes.push_back(*group);
    axes.append(terms);
  }
  return axes;
}

/// Convolution as im2col and a matmul. The matmul kernels tile one contiguous
/// run each of rows, columns and terms, and the taps and rows of an image are
/// short runs. So the windows are first copied into a tensor where those runs
/// join.
static Value lowerConvolution(OpLowering &l) {
  auto isSummed = [&](unsigned axis) {
    return l.signature.axes[axis].kind == AxisKind::Reduced;
  };
  ArrayRef<Index> indices = l.signature.operands.front();
  const Index *channel = llvm::find_if(indices, [&](const Index &index) {
    return index.kind == Index::Product || isSummed(index.axis);
  });
  View input = slideOver(l, l.scalars.constant(0.0)), weight = l.operand(1);
  Axes terms = llvm::filter_to_vector<4>(getLoops(weight), isSummed);

  // Each group of the result reads the same group of the input.
  std::optional<unsigned> group;
  if (channel->kind == Index::Product) {
    group = l.signature.results.front()[channel - indices.begin()].index.axis;
    llvm::replace(input.positions, l.builder.getAffineDimExpr(channel->axis),
                  l.builder.getAffineDimExpr(*group));
  }
  // A depthwise convolution has too few sums to share the cost of a copy.
  if (!group || l.signature.axes[channel->axis + 1].size.value != 1)
    input = l.map(input, layOutCopy(l, *channel, terms, group),
                  l.scalars.element, identity);

  Axes loops = l.resultAxes();
  loops.append(terms);
  View total = l.sum({input, weight}, l.resultAxes(), loops, multiply);
  if (l.op->getNumOperands() == 2)
    return l.toResult(total);
  return l.toResult(
      l.mapToResult({total, l.operand(2)}, [](Scalars &s, ValueRange x) {
        return s.add(x[0], x[1]);
      }));
}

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

static Results lowerMaxPool(OpLowering &l, MaxPoolOp op) {
  Value least = l.scalars.extreme(/*greatest=*/false);
  View inputs[] = {slideOver(l, least), boundLoops(l, l.innerAxes())};
  if (!op.getIndices())
    return {l.toResult(
        l.fold(inputs, l.outerAxes(), l.allAxes(), least, &Scalars::max))};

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
        count, inner.fromIndex(s.sub(end, s.max(start, l.index(-margin)))));
  }
  return count;
}

static Value lowerAvgPool(OpLowering &l, AvgPoolOp op) {
  Scalars &outer = l.scalars;
  View padded = slideOver(l, outer.constant(0.0));
  View total = l.sum({padded, boundLoops(l, l.innerAxes())});
  Value divisor;
  if (op.getDivisorAttr())
    divisor = outer.constant(op.getDivisorAttr());
  else if (!op.getInside() && !op.getCeil())
    divisor = outer.fromIndex(l.countPoints(l.innerAxes()));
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
  loops.append(taps);
  auto term = [&](Scalars &s, ValueRange) {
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
    return s.select(counts, read(l, s, input, point), s.constant(0.0));
  };
  return l.sum(boundLoops(l, taps), l.resultAxes(), loops, term);
}

static Value lowerAdaptiveAvgPool(OpLowering &l) {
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
    loops.append(pooled);
    Value count = l.scalars.fromIndex(l.countPoints(pooled));
    return l.toResult(l.mapToResult(
        l.sum(input, l.outerAxes(), loops),
        [&](Scalars &s, ValueRange x) { return s.div(x[0], count); }));
  }

  return l.toResult(l.mapToResult(sumUnevenWindows(l, dims), [&](Scalars &s,
                                                                 ValueRange x) {
    Value count = s.constant(1.0);
    for (const Resized &dim : dims)
      count = s.mul(
          count, s.fromIndex(locateWindow(l, s, l.resultAxes(), dim).second));
    return s.div(x[0], count);
  }));
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

static Value lowerPad(OpLowering &l) {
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

  View filled = l.map(l.operand(1), padded, l.scalars.element, identity);
  if (llvm::any_of(extents, isZeroInteger))
    return filled.tensor;
  SmallVector<OpFoldResult> ones(padded.size(), l.builder.getIndexAttr(1));
  Value kept = l.scalars.make<tensor::ExtractSliceOp>(l.refinedOperand(0),
                                                      starts, extents, ones);
  return l.scalars.make<tensor::InsertSliceOp>(kept, filled.tensor, offsets,
                                               extents, ones);
}

void named::addWindowLowerings(Lowerings &table) {
  table.add<AdaptiveAvgPoolOp>(lowerAdaptiveAvgPool);
  table.add<AvgPoolOp>(lowerAvgPool);
  table.add<ConvOp>(lowerConvolution);
  table.add<MaxPoolOp>(lowerMaxPool);
  table.add<PadOp>(lowerPad);
}
