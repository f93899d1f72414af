// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of gathers and scatters, which are each other's transposes.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Transforms/Decompose/Decompositions.h"

using namespace mlir;
using namespace mlir::named;

static TensorExprs lookup(VJPContext &s) {
  int64_t dim = s.getInnerDims()[0];
  TensorExpr index = getFlatIndex(s);
  TensorExpr g = flatten(s.rawGradient, dim, s.raw(1).getRank());
  if (TensorExpr uses = countUses(s, index))
    g = widen(g) / uses;
  if (TensorExpr isPadding = findPadding(s, index))
    g = where(isPadding, 0.0, g);
  return {applyWith<IndexAddOp>(
      s.e.clauses().dims(dim),
      {convert(fullLike(s.raw(0), 0), g.getElement()), index, g})};
}

static TensorExprs gather(VJPContext &s) {
  int64_t dim = s.getInnerDims()[0];
  Layout picked = s.in();
  picked[dim] = s.out().size() == picked.size() ? s.out()[dim] : Index();
  return {applyWith<ScatterAddOp>(s.e.clauses().dims(dim),
                                  {fullLike(s.raw(0), 0),
                                   s.move(s.raw(1), s.in(1), picked),
                                   s.move(s.rawGradient, s.out(), picked)})};
}

template <typename ReadingOp>
static TensorExprs scatter(VJPContext &s) {
  return {s.rawGradient, 0.0,
          applyWith<ReadingOp>(s.getClauses(), {s.rawGradient, s.raw(1)})};
}

/// For each element of the source of a scatter: that of `x` which it goes to.
static TensorExpr atTargets(const VJPContext &s, TensorExpr x) {
  return applyWith<GatherOp>(s.e.clauses().dims(s.getInnerDims()),
                             {x, s.raw(1)});
}

/// `start`, with each of `terms` added where its element of the source goes.
static TensorExpr addAtTargets(const VJPContext &s, TensorExpr start,
                               TensorExpr terms) {
  return applyWith<ScatterAddOp>(s.e.clauses().dims(s.getInnerDims()),
                                 {start, s.raw(1), terms});
}

/// How many elements of the source go to each of the result, of those where
/// `counts` holds.
static TensorExpr countAtTargets(const VJPContext &s, TensorExpr counts) {
  Type integer = s.raw(1).getElement();
  return addAtTargets(s, s.e.full(0, s.g.getSizes(), integer),
                      convert(counts, integer));
}

/// Division finds the other factors, except for a lone 0, which is taken out.
static TensorExprs multiplyOthers(const VJPContext &s) {
  TensorExpr x = s.operand(0), source = s.operand(2), isZero = source == 0.0;
  TensorExpr safe = where(x == 0.0, 1.0, x);
  TensorExpr isLone = isZero & (atTargets(s, countAtTargets(s, isZero)) == 1.0);
  TensorExpr rest = s.rebuild({x, s.raw(1), where(isLone, 1.0, source)});
  TensorExpr all = s.rebuild({x, s.raw(1), source});
  return {s.g * s.rebuild({safe, s.raw(1), source}) / safe, 0.0,
          where(isLone, atTargets(s, s.g * rest),
                atTargets(s, s.g * all) / where(isZero, 1.0, source))};
}

static TensorExprs shareAmongTies(const VJPContext &s) {
  Type element = s.g.getElement();
  TensorExpr own = convert(s.operand(0) == s.result(), element);
  TensorExpr wins = convert(s.operand(2) == atTargets(s, s.result()), element);
  TensorExpr share = s.g / addAtTargets(s, own, wins);
  return {own * share, 0.0, wins * atTargets(s, share)};
}

static TensorExprs scatterReduce(VJPContext &s) {
  auto op = cast<ScatterReduceOp>(s.op);
  TensorExpr hits = countAtTargets(s, fullLike(s.raw(1), 1)), g = s.g;
  if (op.isMean())
    g = g /
        convert(op.getExcludeSelf() ? apply<MaximumOp>(hits, 1.0) : hits + 1.0,
                g.getElement());
  TensorExprs parts{g, 0.0, atTargets(s, g)};
  if (op.getCombiner() == Combiner::Prod)
    parts = multiplyOthers(s);
  else if (op.getCombiner() != Combiner::Sum)
    parts = shareAmongTies(s);
  if (op.getExcludeSelf())
    parts[0] = where(hits > 0.0, 0.0, parts[0]);
  return parts;
}

void named::addIndexingDerivatives(Derivatives &table) {
  table.add<LookupOp>(lookup);
  table.add<GatherOp>(gather);
  table.add<ScatterAddOp>(scatter<GatherOp>);
  table.add<IndexAddOp>(scatter<IndexSelectOp>);
  table.add<ScatterReduceOp>(scatterReduce);
  table.constant<OneHotOp>();
}
