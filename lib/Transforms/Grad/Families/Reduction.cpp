// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of reductions, scans, sorts and normalisations.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/OrderOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// `scan` from the last element to the first.
template <typename Op>
static TensorExpr scanBack(TensorExpr x, int64_t dim) {
  return along<FlipOp>(along<Op>(along<FlipOp>(x, dim), dim), dim);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// `x`, which is like the result, ready to be stretched over the input.
static TensorExpr keep(const VJPContext &s, TensorExpr x) {
  return s.align(x, s.out(), s.in());
}

static TensorExpr stretch(const VJPContext &s, TensorExpr x) {
  return s.move(x, s.out(), s.in());
}

/// Multiplies the elements before and after each one, since any may be 0.
static TensorExpr multiplyRest(VJPContext &s) {
  Layout merged;
  SmallVector<unsigned> inner;
  for (const Index &index : s.in()) {
    if (s.signature.axes[index.axis].kind == AxisKind::Parallel)
      merged.push_back(index);
    else
      inner.push_back(index.axis);
  }
  auto dim = int64_t(merged.size());
  Sizes sizes;
  for (unsigned axis : inner) {
    merged.push_back(Index::plain(axis));
    sizes.push_back(s.getSize(axis));
  }
  TensorExpr x =
      flatten(s.move(s.operand(), s.in(), merged), dim, int64_t(inner.size()));
  Size count = x.getSize(dim);
  TensorExpr before =
      along<CumprodOp>(narrow(pad(x, dim, 1, 0, 1.0), dim, 0, count), dim);
  TensorExpr after =
      scanBack<CumprodOp>(narrow(pad(x, dim, 0, 1, 1.0), dim, 1, count), dim);
  return keep(s, s.g) *
         s.move(unflatten(before * after, dim, sizes), merged, s.in());
}

static TensorExpr shareEvenly(const VJPContext &s, TensorExpr g, TensorExpr x,
                              TensorExpr y) {
  TensorExpr isPicked = (x == y) | (apply<IsNanOp>(x) & apply<IsNanOp>(y));
  TensorExpr count =
      reduce<SumOp>(convert(isPicked, g.getElement()), s.getInnerDims());
  return where(isPicked, g / count, 0.0);
}

/// An op that gives the index has picked that element.
static TensorExpr pick(VJPContext &s) {
  TensorExpr x = s.operand(), g = keep(s, s.g);
  if (s.op->getNumResults() == 1)
    return shareEvenly(s, g, x, keep(s, s.result()));
  TensorExpr index = keep(s, getIndices(s));
  TensorExpr position = s.e.full(0, {}, index.getElement());
  for (int64_t dim : s.getInnerDims())
    position = position * s.e.number(x.getSize(dim), index.getElement()) +
               orient(s.e.iota(x.getSize(dim)), dim, x.getRank());
  return where(position == index, g, 0.0);
}

TensorExpr named::scaleByNormSlope(TensorExpr g, TensorExpr x, TensorExpr y,
                                   double p) {
  if (p == 0)
    return 0.0;
  TensorExpr size = apply<AbsOp>(x), sign = apply<SignOp>(x);
  if (p == 1)
    return g * sign;
  if (p == 2)
    return x * divideOrZero(g, y);
  if (std::isinf(p))
    return where(size == y, g * sign, 0.0);
  TensorExpr isFlat = (x == 0.0) | (y == 0.0);
  TensorExpr ratio = where(isFlat, 1.0, size) / where(isFlat, 1.0, y);
  return where(isFlat, 0.0, g * sign * apply<PowOp>(ratio, p - 1));
}

static TensorExpr norm(VJPContext &s) {
  double p = cast<NormOp>(s.op).getP().convertToDouble();
  TensorExpr g = keep(s, s.g), x = s.operand(), y = keep(s, s.result());
  if (std::isinf(p))
    return apply<SignOp>(x) * shareEvenly(s, g, apply<AbsOp>(x), y);
  return scaleByNormSlope(g, x, y, p);
}

/// For the gradient `g` of the variance.
static TensorExpr variance(const VJPContext &s, TensorExpr g,
                           const APFloat &correction) {
  TensorExpr x = s.operand();
  TensorExpr freedom =
      apply<MaximumOp>(s.countInner() - correction.convertToDouble(), 0.0);
  return keep(s, g * (2.0 / freedom)) *
         (x - reduce<MeanOp>(x, s.getInnerDims()));
}

//===----------------------------------------------------------------------===//
// Scans and sorts
//===----------------------------------------------------------------------===//

/// Division finds the other factors unless the element is 0 or not finite. The
/// first two such are taken out one at a time, which is exact to the second
/// order.
static TensorExpr runningProduct(VJPContext &s, int64_t dim) {
  TensorExpr x = s.operand(),
             absorbs = (x == 0.0) | apply<LogicalNotOp>(apply<IsFiniteOp>(x));
  TensorExpr seen = along<CumsumOp>(absorbs, dim);
  TensorExpr gradient =
      scanBack<CumsumOp>(s.g * s.result(), dim) / where(x == 0.0, 1.0, x);
  for (double count : {1.0, 2.0}) {
    TensorExpr isOut = absorbs & (seen == count);
    TensorExpr others = along<CumprodOp>(where(isOut, 1.0, x), dim);
    gradient = where(isOut, scanBack<CumsumOp>(s.g * others, dim), gradient);
  }
  return gradient;
}

/// Sums in logarithms, so `g` is written as a difference of positive numbers.
static TensorExpr runningLogSum(VJPContext &s, int64_t dim) {
  TensorExpr size = apply<DetachOp>(apply<AbsOp>(s.g));
  TensorExpr usual = reduce<MeanOp>(size, dim);
  TensorExpr offset =
      where(size == 0.0, where(usual == 0.0, 1.0, usual), 2.0 * size);
  auto total = [&](TensorExpr weight) {
    TensorExpr terms = apply<LogOp>(weight) - s.result();
    return apply<ExpOp>(scanBack<LogCumsumExpOp>(terms, dim) + s.operand());
  };
  return total(s.g + offset) - total(offset);
}

static TensorExpr scatterBack(VJPContext &s, int64_t dim) {
  return applyWith<ScatterAddOp>(
      s.e.clauses().dims(dim), {fullLike(s.operand(), 0), getIndices(s), s.g});
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

static Terms layerNorm(VJPContext &s) {
  Positions dims = s.getInnerDims();
  double eps = cast<LayerNormOp>(s.op).getEps().convertToDouble();
  TensorExpr gap = s.operand() - reduce<MeanOp>(s.operand(), dims);
  TensorExpr scale = apply<RsqrtOp>(reduce<MeanOp>(gap * gap, dims) + eps);
  TensorExpr normal = gap * scale, g = s.g;
  if (s.getNumTensors() > 1)
    g = g * s.align(s.operand(1), s.in(1), s.in());
  Terms parts{scale * (g - reduce<MeanOp>(g, dims) -
                       normal * reduce<MeanOp>(g * normal, dims))};
  for (unsigned index : llvm::seq(1U, s.getNumTensors()))
    parts.push_back(
        s.move(index == 1 ? s.g * normal : s.g, s.in(), s.in(index)));
  return parts;
}

template <typename... Ops>
static void addOne(Derivatives &table, TensorExpr (*derivative)(VJPContext &)) {
  table.add<Ops...>(
      [derivative](VJPContext &s) { return Terms{derivative(s)}; });
}

/// A scalar has no dimension to run along, and stays as it is.
template <typename... Ops>
static void addScan(Derivatives &table,
                    TensorExpr (*derivative)(VJPContext &, int64_t)) {
  table.add<Ops...>([derivative](VJPContext &s) {
    Positions dims = s.getInnerDims();
    return Terms{dims.empty() ? s.g : derivative(s, dims[0])};
  });
}

void named::addReductionDerivatives(Derivatives &table) {
  addOne<SumOp>(table, [](VJPContext &s) { return stretch(s, s.rawGradient); });
  addOne<NanSumOp>(table, [](VJPContext &s) {
    return where(apply<IsNanOp>(s.raw(0)), 0.0, keep(s, s.rawGradient));
  });
  addOne<MeanOp>(
      table, [](VJPContext &s) { return stretch(s, s.g / s.countInner()); });
  addOne<ProdOp>(table, multiplyRest);
  addOne<LogSumExpOp>(table, [](VJPContext &s) {
    return keep(s, s.g) * apply<ExpOp>(s.operand() - keep(s, s.result()));
  });
  addOne<NormOp>(table, norm);
  addOne<VarOp>(table, [](VJPContext &s) {
    return variance(s, s.g, cast<VarOp>(s.op).getCorrection());
  });
  addOne<StdOp>(table, [](VJPContext &s) {
    return variance(s, divideOrZero(s.g, 2.0 * s.result()),
                    cast<StdOp>(s.op).getCorrection());
  });
  addOne<KthValueOp, MaxOp, MedianOp, MinOp, ModeOp, NanMedianOp>(table, pick);
  table.constant<AllOp, AnyOp>();

  addScan<CumsumOp>(table, [](VJPContext &s, int64_t dim) {
    return scanBack<CumsumOp>(s.g, dim);
  });
  addScan<CumprodOp>(table, runningProduct);
  addScan<LogCumsumExpOp>(table, runningLogSum);
  addScan<CummaxOp, CumminOp, SortOp, TopKOp>(table, scatterBack);

  addOne<SoftmaxOp>(table, [](VJPContext &s) {
    TensorExpr y = s.result();
    return y * (s.g - reduce<SumOp>(s.g * y, s.getInnerDims()));
  });
  addOne<LogSoftmaxOp>(table, [](VJPContext &s) {
    return s.g -
           apply<ExpOp>(s.result()) * reduce<SumOp>(s.g, s.getInnerDims());
  });
  table.add<LayerNormOp>(layerNorm);
  table.decomposed<BatchNormOp, CrossEntropyOp, MseLossOp>();
}
