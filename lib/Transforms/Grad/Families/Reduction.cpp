// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of reductions, softmax and scans.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// The scan `Op` from the last element to the first.
template <typename Op>
static TensorExpr reverseScan(TensorExpr x, int64_t dim) {
  return along<FlipOp>(along<Op>(along<FlipOp>(x, dim), dim), dim);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// `x`, which is like the result, ready to be broadcast over the input.
static TensorExpr keep(const VJPContext &s, TensorExpr x) {
  return s.align(x, s.out(), s.in());
}

static TensorExpr broadcast(const VJPContext &s, TensorExpr x) {
  return s.move(x, s.out(), s.in());
}

/// Multiplies the elements before and after each one, since any may be 0.
static TensorExpr multiplyOthers(VJPContext &s) {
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
  TensorExpr after = reverseScan<CumprodOp>(
      narrow(pad(x, dim, 0, 1, 1.0), dim, 1, count), dim);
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

/// Ties share the gradient, unless the op gives the index of one.
TensorExpr named::differentiatePick(VJPContext &s) {
  TensorExpr x = s.operand(), g = keep(s, s.g);
  if (s.op->getNumResults() == 1)
    return shareEvenly(s, g, x, keep(s, s.result()));
  TensorExpr index = keep(s, s.getIndices());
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

/// Unlike the decomposition's derivative, this is 0 where the norm is.
static TensorExpr norm(VJPContext &s) {
  double p = cast<NormOp>(s.op).getP().convertToDouble();
  TensorExpr g = keep(s, s.g), x = s.operand(), y = keep(s, s.result());
  if (std::isinf(p))
    return apply<SignOp>(x) * shareEvenly(s, g, apply<AbsOp>(x), y);
  return scaleByNormSlope(g, x, y, p);
}

/// For the gradient `g` of the variance. Unlike the decomposition's derivative,
/// which takes 2 to 3 times as long (512 rows of 1024), this stays in f32, and
/// gives `std` a gradient of 0 where all elements are equal.
static TensorExpr variance(const VJPContext &s, TensorExpr g,
                           const APFloat &correction) {
  TensorExpr x = s.operand();
  TensorExpr degrees =
      apply<MaximumOp>(s.countInner() - correction.convertToDouble(), 0.0);
  return keep(s, g * (2.0 / degrees)) *
         (x - reduce<MeanOp>(x, s.getInnerDims()));
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

/// Division finds the other factors unless the element is 0 or not finite. The
/// first two such are taken out one at a time, which is exact to the second
/// order.
static TensorExpr cumprod(VJPContext &s, int64_t dim) {
  TensorExpr x = s.operand(),
             absorbs = (x == 0.0) | apply<LogicalNotOp>(apply<IsFiniteOp>(x));
  TensorExpr seen = along<CumsumOp>(absorbs, dim);
  TensorExpr gradient =
      reverseScan<CumsumOp>(s.g * s.result(), dim) / where(x == 0.0, 1.0, x);
  for (double count : {1.0, 2.0}) {
    TensorExpr isOut = absorbs & (seen == count);
    TensorExpr others = along<CumprodOp>(where(isOut, 1.0, x), dim);
    gradient = where(isOut, reverseScan<CumsumOp>(s.g * others, dim), gradient);
  }
  return gradient;
}

/// Sums in logarithms, so `g` is written as a difference of positive numbers.
static TensorExpr logCumsumExp(VJPContext &s, int64_t dim) {
  TensorExpr size = apply<DetachOp>(apply<AbsOp>(s.g));
  TensorExpr usual = reduce<MeanOp>(size, dim);
  TensorExpr offset =
      where(size == 0.0, where(usual == 0.0, 1.0, usual), 2.0 * size);
  auto total = [&](TensorExpr weight) {
    TensorExpr terms = apply<LogOp>(weight) - s.result();
    return apply<ExpOp>(reverseScan<LogCumsumExpOp>(terms, dim) + s.operand());
  };
  return total(s.g + offset) - total(offset);
}

void named::addReductionDerivatives(Derivatives &table) {
  table.addOne<SumOp>(
      [](VJPContext &s) { return broadcast(s, s.rawGradient); });
  table.addOne<ProdOp>(multiplyOthers);
  table.addOne<LogSumExpOp>([](VJPContext &s) {
    return keep(s, s.g) * apply<ExpOp>(s.operand() - keep(s, s.result()));
  });
  table.addOne<NormOp>(norm);
  table.addOne<VarOp>([](VJPContext &s) {
    return variance(s, s.g, cast<VarOp>(s.op).getCorrection());
  });
  table.addOne<StdOp>([](VJPContext &s) {
    return variance(s, divideOrZero(s.g, 2.0 * s.result()),
                    cast<StdOp>(s.op).getCorrection());
  });
  table.addOne<MaxOp, MinOp>(differentiatePick);
  table.constant<AllOp, AnyOp>();

  table.addAlong<CumsumOp>([](VJPContext &s, int64_t dim) {
    return reverseScan<CumsumOp>(s.g, dim);
  });
  table.addAlong<CumprodOp>(cumprod);
  table.addAlong<LogCumsumExpOp>(logCumsumExp);
  table.addAlong<CummaxOp, CumminOp>(scatterToIndices);

  table.addOne<SoftmaxOp>([](VJPContext &s) {
    TensorExpr y = s.result();
    return y * (s.g - reduce<SumOp>(s.g * y, s.getInnerDims()));
  });
  table.addOne<LogSoftmaxOp>([](VJPContext &s) {
    return s.g -
           apply<ExpOp>(s.result()) * reduce<SumOp>(s.g, s.getInnerDims());
  });
}
