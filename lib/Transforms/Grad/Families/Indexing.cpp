// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of gathers and scatters, which are each other's transposes.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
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

void named::addIndexingDerivatives(Derivatives &table) {
  table.add<LookupOp>(lookup);
  table.add<GatherOp>(gather);
  table.add<ScatterAddOp>(scatter<GatherOp>);
  table.add<IndexAddOp>(scatter<IndexSelectOp>);
  table.constant<OneHotOp>();
}
