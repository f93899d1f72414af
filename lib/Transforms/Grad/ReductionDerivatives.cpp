// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of reductions, scans, sorts and normalisations.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/MoveOps.h"
#include "named/Dialect/Named/IR/OrderOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// `scan` from the last element to the first.
template <typename Op>
static Term scanBack(Term x, int64_t dim) {
  return along<FlipOp>(along<Op>(along<FlipOp>(x, dim), dim), dim);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// `x`, which is like the result, ready to be stretched over the input.
static Term keep(const Step &s, Term x) { return s.align(x, s.out(), s.in()); }

static Term stretch(const Step &s, Term x) {
  return s.move(x, s.out(), s.in());
}

/// Multiplies the elements before and after each one, since any may be 0.
static Term multiplyRest(Step &s) {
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
  Term x =
      flatten(s.move(s.operand(), s.in(), merged), dim, int64_t(inner.size()));
  Size count = x.getSize(dim);
  Term before =
      along<CumprodOp>(narrow(pad(x, dim, 1, 0, 1.0), dim, 0, count), dim);
  Term after =
      scanBack<CumprodOp>(narrow(pad(x, dim, 0, 1, 1.0), dim, 1, count), dim);
  return keep(s, s.g) *
         s.move(unflatten(before * after, dim, sizes), merged, s.in());
}

static Term shareEvenly(const Step &s, Term g, Term x, Term y) {
  Term isPicked = (x == y) | (apply<IsNanOp>(x) & apply<IsNanOp>(y));
  Term count =
      reduce<SumOp>(convert(isPicked, g.getElement()), s.getInnerDims());
  return where(isPicked, g / count, 0.0);
}

/// An op that gives the index has picked that element.
static Term pick(Step &s) {
  Term x = s.operand(), g = keep(s, s.g);
  if (s.op->getNumResults() == 1)
    return shareEvenly(s, g, x, keep(s, s.result()));
  Term index = keep(s, getIndices(s));
  Term position = s.e.full(0, {}, index.getElement());
  for (int64_t dim : s.getInnerDims())
    position = position * s.e.number(x.getSize(dim), index.getElement()) +
               orient(s.e.iota(x.getSize(dim)), dim, x.getRank());
  return where(position == index, g, 0.0);
}

Term named::scaleByNormSlope(Term g, Term x, Term y, double p) {
  if (p == 0)
    return 0.0;
  Term size = apply<AbsOp>(x), sign = apply<SignOp>(x);
  if (p == 1)
    return g * sign;
  if (p == 2)
    return x * divideOrZero(g, y);
  if (std::isinf(p))
    return where(size == y, g * sign, 0.0);
  Term isFlat = (x == 0.0) | (y == 0.0);
  Term ratio = where(isFlat, 1.0, size) / where(isFlat, 1.0, y);
  return where(isFlat, 0.0, g * sign * apply<PowOp>(ratio, p - 1));
}

static Term norm(Step &s) {
  double p = cast<NormOp>(s.op).getP().convertToDouble();
  Term g = keep(s, s.g), x = s.operand(), y = keep(s, s.result());
  if (std::isinf(p))
    return apply<SignOp>(x) * shareEvenly(s, g, apply<AbsOp>(x), y);
  return scaleByNormSlope(g, x, y, p);
}

/// For the gradient `g` of the variance.
static Term variance(const Step &s, Term g, const APFloat &correction) {
  Term x = s.operand();
  Term freedom =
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
static Term runningProduct(Step &s, int64_t dim) {
  Term x = s.operand(),
       absorbs = (x == 0.0) | apply<LogicalNotOp>(apply<IsFiniteOp>(x));
  Term seen = along<CumsumOp>(absorbs, dim);
  Term gradient =
      scanBack<CumsumOp>(s.g * s.result(), dim) / where(x == 0.0, 1.0, x);
  for (double count : {1.0, 2.0}) {
    Term isOut = absorbs & (seen == count);
    Term others = along<CumprodOp>(where(isOut, 1.0, x), dim);
    gradient = where(isOut, scanBack<CumsumOp>(s.g * others, dim), gradient);
  }
  return gradient;
}

/// Sums in logarithms, so `g` is written as a difference of positive numbers.
static Term runningLogSum(Step &s, int64_t dim) {
  Term size = apply<DetachOp>(apply<AbsOp>(s.g));
  Term usual = reduce<MeanOp>(size, dim);
  Term offset = where(size == 0.0, where(usual == 0.0, 1.0, usual), 2.0 * size);
  auto total = [&](Term weight) {
    Term terms = apply<LogOp>(weight) - s.result();
    return apply<ExpOp>(scanBack<LogCumsumExpOp>(terms, dim) + s.operand());
  };
  return total(s.g + offset) - total(offset);
}

static Term scatterBack(Step &s, int64_t dim) {
  return applyWith<ScatterAddOp>(
      s.e.clauses().dims(dim), {fullLike(s.operand(), 0), getIndices(s), s.g});
}

//===----------------------------------------------------------------------===//
// Normalisations
//===----------------------------------------------------------------------===//

static Terms layerNorm(Step &s) {
  Positions dims = s.getInnerDims();
  double eps = cast<LayerNormOp>(s.op).getEps().convertToDouble();
  Term gap = s.operand() - reduce<MeanOp>(s.operand(), dims);
  Term scale = apply<RsqrtOp>(reduce<MeanOp>(gap * gap, dims) + eps);
  Term normal = gap * scale, g = s.g;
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
static void addOne(Derivatives &table, Term (*derivative)(Step &)) {
  table.add<Ops...>([derivative](Step &s) { return Terms{derivative(s)}; });
}

/// A scalar has no dimension to run along, and stays as it is.
template <typename... Ops>
static void addScan(Derivatives &table, Term (*derivative)(Step &, int64_t)) {
  table.add<Ops...>([derivative](Step &s) {
    Positions dims = s.getInnerDims();
    return Terms{dims.empty() ? s.g : derivative(s, dims[0])};
  });
}

void named::addReductionDerivatives(Derivatives &table) {
  addOne<SumOp>(table, [](Step &s) { return stretch(s, s.rawGradient); });
  addOne<NanSumOp>(table, [](Step &s) {
    return where(apply<IsNanOp>(s.raw(0)), 0.0, keep(s, s.rawGradient));
  });
  addOne<MeanOp>(table,
                 [](Step &s) { return stretch(s, s.g / s.countInner()); });
  addOne<ProdOp>(table, multiplyRest);
  addOne<LogSumExpOp>(table, [](Step &s) {
    return keep(s, s.g) * apply<ExpOp>(s.operand() - keep(s, s.result()));
  });
  addOne<NormOp>(table, norm);
  addOne<VarOp>(table, [](Step &s) {
    return variance(s, s.g, cast<VarOp>(s.op).getCorrection());
  });
  addOne<StdOp>(table, [](Step &s) {
    return variance(s, divideOrZero(s.g, 2.0 * s.result()),
                    cast<StdOp>(s.op).getCorrection());
  });
  addOne<KthValueOp, MaxOp, MedianOp, MinOp, ModeOp, NanMedianOp>(table, pick);
  table.constant<AllOp, AnyOp>();

  addScan<CumsumOp>(
      table, [](Step &s, int64_t dim) { return scanBack<CumsumOp>(s.g, dim); });
  addScan<CumprodOp>(table, runningProduct);
  addScan<LogCumsumExpOp>(table, runningLogSum);
  addScan<CummaxOp, CumminOp, SortOp, TopKOp>(table, scatterBack);

  addOne<SoftmaxOp>(table, [](Step &s) {
    Term y = s.result();
    return y * (s.g - reduce<SumOp>(s.g * y, s.getInnerDims()));
  });
  addOne<LogSoftmaxOp>(table, [](Step &s) {
    return s.g -
           apply<ExpOp>(s.result()) * reduce<SumOp>(s.g, s.getInnerDims());
  });
  table.add<LayerNormOp>(layerNorm);
  table.decomposed<BatchNormOp, CrossEntropyOp, MseLossOp>();
}
