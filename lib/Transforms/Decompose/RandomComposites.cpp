// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The definitions of the random ops that permute or choose.

#include "Table.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/OrderOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/RandomOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

using namespace mlir;
using namespace mlir::named;

/// Uniform i64 values from `low` up to `high`, or to the greatest without that.
static TensorExpr drawIntegers(Emitter &e, ArrayRef<Size> sizes, Size seed,
                               TensorExpr low, TensorExpr high = {}) {
  return applyWith<RandintOp>(
      e.clauses().size("seed", seed).flag("unbounded", !high),
      {e.full(0, sizes, e.builder.getI64Type()), low, high ? high : low});
}

/// The positions that the sorting op `Op` gives.
template <typename Op>
static TensorExpr findOrder(TensorExpr keys, OpAttrs clauses) {
  clauses.withIndices = true;
  return keys.emitter->build(Op::getOperationName(), keys, clauses)[1];
}

static TensorExpr randperm(OpView &s) {
  auto op = cast<RandpermOp>(s.op);
  Sizes extents =
      getExtents(s, {op.getType().getShape(), {op.getSeedAttr().getInt()}});
  TensorExpr order =
      findOrder<SortOp>(drawIntegers(s.e, extents[0], extents[1], -0x1p63),
                        s.e.clauses().dims(0));
  TensorExpr result = convert(order, op.getType().getElementType());
  if (result.value == order.value)
    return result;
  return require(
      s, result, convert(result, order.getElement()) == order,
      "needs an element type that holds each integer under its size");
}

/// Inverts the cumulative distribution. That is summed in integers, so that it
/// is exact on each target, and no rounding picks a class of probability 0.
static TensorExpr drawEach(TensorExpr p, int64_t dim, Size samples, Size seed) {
  Emitter &e = *p.emitter;
  Size classes = p.getSize(dim);
  TensorExpr scale = 0x1p62 / e.number(classes, p.getElement());
  TensorExpr weights = convert(apply<CeilOp>(p / reduce<MaxOp>(p, dim) * scale),
                               e.builder.getI64Type());
  TensorExpr ends = along<CumsumOp>(weights, dim);
  Sizes sizes = p.getSizes();
  sizes[dim] = samples;
  TensorExpr total = narrow(ends, dim, classes - 1, 1);
  return applyWith<SearchSortedOp>(
      e.clauses().dims(dim),
      {ends, drawIntegers(e, sizes, seed, 1.0, total + 1.0)});
}

/// Takes the greatest logarithms, after adding Gumbel noise (Kool et al.,
/// "Stochastic beams and where to find them", 2019).
static TensorExpr drawDistinct(TensorExpr p, int64_t dim, Size samples,
                               Size seed) {
  Emitter &e = *p.emitter;
  TensorExpr waits = applyWith<ExponentialOp>(e.clauses().size("seed", seed),
                                              {fullLike(p, 0), 1.0});
  return findOrder<TopKOp>(apply<LogOp>(p) - apply<LogOp>(waits),
                           e.clauses().dims(dim).size("k", samples));
}

static TensorExpr multinomial(OpView &s) {
  auto op = cast<MultinomialOp>(s.op);
  int64_t dim = getListedDims(s).front();
  Sizes extents = getExtents(
      s, {{op.getSamplesAttr().getInt(), op.getSeedAttr().getInt()}});
  Size samples = extents[0], seed = extents[1];
  TensorExpr p = convert(rename(s.raw(0)), s.e.builder.getF64Type());
  p = require(s, p, (p >= 0.0) & (p < kInfinity),
              "needs probabilities that are finite and not negative");
  TensorExpr possible = reduce<SumOp>(p > 0.0, dim);
  TensorExpr wanted = s.e.number(samples, possible.getElement());
  if (!samples.isStatic() || samples.known < 1)
    p = require(s, p, wanted > 0.0, "needs 1 or more samples");
  if (op.getReplacement() || samples == 1)
    return drawEach(require(s, p, possible > 0.0,
                            "needs a probability over 0 in each distribution"),
                    dim, samples, seed);
  return drawDistinct(
      require(s, p, possible >= wanted,
              "needs a probability over 0 for each sample without replacement"),
      dim, samples, seed);
}

void named::addRandomComposites(Decompositions &table) {
  table.add<MultinomialOp>({multinomial});
  table.add<RandpermOp>({randperm});
}
