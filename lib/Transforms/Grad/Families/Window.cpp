// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of convolution, pooling and padding.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"
#include "named/Transforms/Decompose/Windows.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::named;

/// `g` with zeros between and around its windows, so that a reversed window of
/// stride 1 gathers all that one point of the input has reached.
static TensorExpr spreadWindows(TensorExpr g, const SlidingDim &d) {
  Size margin = d.reach - 1;
  Size padded = d.before + d.size + greatest(d.after, d.reach - 1);
  return narrow(spread(g, d.dim, margin, d.slide.stride, padded + margin),
                d.dim, d.before, d.size + margin);
}

static TensorExprs maxPool(VJPContext &s) {
  TensorExpr x = s.raw(0);
  Positions order = listPositions(x.getRank());
  Sizes sizes;
  for (const SlidingDim &d : getSlidingDims(s)) {
    llvm::erase(order, d.dim);
    order.push_back(d.dim);
    sizes.push_back(d.size);
  }
  auto count = int64_t(sizes.size());
  int64_t dim = x.getRank() - count;
  auto toRows = [&](TensorExpr t) {
    return flatten(permute(t, order), dim, count);
  };
  TensorExpr rows = applyWith<ScatterAddOp>(
      s.e.clauses().dims(dim),
      {toRows(fullLike(x, 0)), toRows(s.getIndices()), toRows(s.rawGradient)});
  return {permute(unflatten(rows, dim, sizes), invertPermutationVector(order))};
}

static TensorExprs averagePool(VJPContext &s) {
  Emitter &e = s.e;
  SmallVector<SlidingDim, 2> dims = getSlidingDims(s);
  Sizes sizes(s.g.getRank(), 1);
  for (const SlidingDim &d : dims)
    sizes[d.dim] = d.size;
  TensorExpr ones = e.full(1, sizes, s.g.getElement());
  TensorExpr g = s.g * (s.rebuild(ones) /
                        s.rebuild(ones, s.getClauses().size("divisor", 1))[0]);
  for (const SlidingDim &d : dims) {
    int64_t taps = d.taps.known, gap = d.slide.stride - taps;
    if (gap < 0) {
      g = applyWith<AvgPoolOp>(e.clauses()
                                   .dims(d.dim)
                                   .integers("window", taps)
                                   .integers("stride", 1)
                                   .size("divisor", 1),
                               spreadWindows(g, d));
      continue;
    }
    g = expand(unsqueeze(g, d.dim + 1), d.dim + 1, taps);
    g = flatten(pad(g, d.dim + 1, 0, least(gap, d.size)), d.dim, 2);
    g = pad(g, d.dim, 0, greatest(d.before + d.size - g.getSize(d.dim), 0));
    g = narrow(g, d.dim, d.before, d.size);
  }
  return {g};
}

/// The length of each window that takes `from` points to `to`, along `dim` of
/// a tensor like `x`.
static TensorExpr countPoints(TensorExpr x, int64_t dim, Size from, Size to) {
  Emitter &e = *x.emitter;
  TensorExpr place = e.iota(to);
  TensorExpr n = e.number(from, place.getElement());
  TensorExpr m = e.number(greatest(to, 1), place.getElement());
  TensorExpr length = apply<FloorDivideOp>((place + 1.0) * n + m - 1.0, m) -
                      apply<FloorDivideOp>(place * n, m);
  return orient(convert(length, x.getElement()), dim, x.getRank());
}

/// A point lies in exactly the windows that pooling from the result's size to
/// the input's would average.
static TensorExprs adaptivePool(VJPContext &s) {
  TensorExpr g = s.g;
  for (int64_t dim : s.getInnerDims()) {
    Size from = s.raw(0).getSize(dim), to = g.getSize(dim);
    if (to == 0)
      return {0.0};
    g = g / countPoints(g, dim, from, to);
    if (to == 1) {
      g = expand(g, dim, from);
      continue;
    }
    g = applyWith<AdaptiveAvgPoolOp>(
        s.e.clauses().dims(dim).sizes("sizes", from), g);
    g = g * countPoints(g, dim, to, from);
  }
  return {g};
}

namespace {
/// Both gradients of a convolution, each as a convolution.
class ConvolutionGradients {
public:
  explicit ConvolutionGradients(VJPContext &s);

  /// Slides the flipped weight over the gradient.
  TensorExpr forInput() const;
  /// Slides the gradient over the input, with the batch as the channel.
  TensorExpr forWeight() const;

private:
  /// `weight` is `[out, in, taps...]`.
  TensorExpr convolve(OpAttrs clauses, TensorExpr x, int64_t channelDim,
                      ArrayRef<int64_t> dims, TensorExpr weight) const;
  /// The input or the gradient as `[channel, batch, sliding dimensions...]`.
  TensorExpr putChannelFirst(TensorExpr x) const;

  VJPContext &s;
  SmallVector<SlidingDim, 2> slides;
  int64_t groups, channel = 0;
  /// The dimensions that slide, and those that make the weight
  /// `[out, in, taps...]`.
  Positions sliding, weightOrder;
};
} // namespace

ConvolutionGradients::ConvolutionGradients(VJPContext &s)
    : s(s), slides(getSlidingDims(s)),
      groups(int64_t(cast<ConvOp>(s.op).getGroups())) {
  Layout input = s.in(0), weight = s.in(1);
  auto findInWeight = [&](unsigned axis) {
    return findAxis(weight, axis).value_or(0);
  };
  // The channel is the dimension whose axis changes in the result.
  while (input[channel].kind == Index::Sliding ||
         input[channel].axis == s.out()[channel].axis)
    ++channel;
  weightOrder = {findInWeight(s.out()[channel].axis),
                 findInWeight(input[channel].axis + input[channel].count - 1)};
  for (const SlidingDim &d : slides) {
    sliding.push_back(d.dim);
    weightOrder.push_back(findInWeight(d.axis + 1));
  }
}

TensorExpr ConvolutionGradients::convolve(OpAttrs clauses, TensorExpr x,
                                          int64_t channelDim,
                                          ArrayRef<int64_t> dims,
                                          TensorExpr weight) const {
  Builder &builder = s.e.builder;
  SmallVector<Attribute> over;
  for (auto [place, dim] : llvm::enumerate(dims))
    over.push_back(builder.getI64ArrayAttr({dim, int64_t(place) + 2}));
  Attribute pair = builder.getI64ArrayAttr({channelDim, 1});
  return applyWith<ConvOp>(clauses.set("over", builder.getArrayAttr(over))
                               .set("channel", builder.getArrayAttr(pair))
                               .size("groups", groups),
                           {x, weight});
}

TensorExpr ConvolutionGradients::forInput() const {
  Positions dilations;
  TensorExpr g = s.rawGradient;
  for (const SlidingDim &d : slides) {
    dilations.push_back(d.slide.dilation);
    g = spreadWindows(g, d);
  }
  TensorExpr w = transposeWeight(permute(s.raw(1), weightOrder), groups);
  return convolve(s.e.clauses().integers("dilation", dilations), g, channel,
                  sliding, w);
}

TensorExpr ConvolutionGradients::putChannelFirst(TensorExpr x) const {
  Positions order{channel};
  for (int64_t dim : listPositions(x.getRank()))
    if (dim != channel && !llvm::is_contained(sliding, dim))
      order.push_back(dim);
  auto batchRank = int64_t(order.size()) - 1;
  order.append(sliding);
  return flatten(permute(rename(x), order), 1, batchRank);
}

TensorExpr ConvolutionGradients::forWeight() const {
  Positions strides, dilations;
  TensorExpr x = s.raw(0);
  for (const SlidingDim &d : slides) {
    strides.push_back(d.slide.dilation);
    dilations.push_back(d.slide.stride);
    // No window reaches the points after these.
    Size used = (s.rawGradient.getSize(d.dim) - 1) * d.slide.stride + d.reach;
    x = narrow(pad(x, d.dim, d.before, d.after), d.dim, 0, used);
  }
  x = putChannelFirst(x);
  if (groups > 1)
    x = flatten(moveDim(unflatten(x, 0, {groups, -1}), 1, 0), 1, 2);
  TensorExpr w = convolve(
      s.e.clauses().integers("stride", strides).integers("dilation", dilations),
      x, 1, listPositions(int64_t(slides.size()), 2),
      putChannelFirst(s.rawGradient));
  return permute(moveDim(w, 1, 0), invertPermutationVector(weightOrder));
}

static TensorExprs convolution(VJPContext &s) {
  ConvolutionGradients gradients(s);
  TensorExprs parts{gradients.forInput(), gradients.forWeight()};
  if (s.getNumTensors() > 2) {
    Positions others = listPositions(s.g.getRank());
    llvm::erase(others, findAxis(s.out(), s.in(2)[0].axis).value_or(0));
    parts.push_back(sum(s.rawGradient, others));
  }
  return parts;
}

static TensorExprs padding(VJPContext &s) {
  TensorExpr inside = s.e.full(1, s.raw(0).getSizes(), s.e.builder.getI1Type());
  return {differentiateView(s)[0],
          sum(where(s.rebuild({inside, 0.0}), 0.0, s.g))};
}

void named::addWindowDerivatives(Derivatives &table) {
  table.add<MaxPoolOp>(maxPool);
  table.add<AvgPoolOp>(averagePool);
  table.add<AdaptiveAvgPoolOp>(adaptivePool);
  table.add<ConvOp>(convolution);
  table.add<PadOp>(padding);
}
