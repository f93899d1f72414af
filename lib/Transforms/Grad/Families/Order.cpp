// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of sorts and order statistics.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/OrderOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

using namespace mlir;
using namespace mlir::named;

TensorExpr named::scatterToIndices(VJPContext &s, int64_t dim) {
  return applyWith<ScatterAddOp>(
      s.e.clauses().dims(dim), {fullLike(s.operand(), 0), s.getIndices(), s.g});
}

void named::addOrderDerivatives(Derivatives &table) {
  table.addOne<KthValueOp, MedianOp, ModeOp, NanMedianOp>(differentiatePick);
  table.addAlong<SortOp, TopKOp>(scatterToIndices);
  table.constant<SearchSortedOp>();
}
