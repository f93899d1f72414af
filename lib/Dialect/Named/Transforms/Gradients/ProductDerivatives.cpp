// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of products and distances.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ProductOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// The gradient of each factor is the product of `g` and the others.
static Terms multiplyOthers(Step &s) {
  Terms parts;
  for (unsigned own : llvm::seq(s.getNumTensors())) {
    SmallVector<Factor> factors;
    for (unsigned other : llvm::seq(s.getNumTensors()))
      factors.push_back(other == own ? Factor{s.rawGradient, s.out()}
                                     : Factor{s.raw(other), s.in(other)});
    Layout distinct;
    for (const Index &index : s.in(own))
      if (index.kind == Index::Plain && !findAxis(distinct, index.axis))
        distinct.push_back(index);
    parts.push_back(
        moveBack(s, {s.multiply(factors, distinct), distinct}, own));
  }
  return parts;
}

static Terms distance(Step &s) {
  auto op = cast<CdistOp>(s.op);
  double p = op.getP().convertToDouble();
  Terms parts;
  if (p == 2 && !op.getByDifferences()) {
    Term weight = divideOrZero(s.g, s.result());
    for (unsigned own : {0, 1})
      parts.push_back(
          s.operand(own) * s.align(weight, s.out(), s.in(own)) -
          s.multiply({{weight, s.out()}, {s.operand(1 - own), s.in(1 - own)}},
                     s.in(own)));
    return parts;
  }
  Layout all = s.out();
  all.push_back(s.in().back());
  Term gap =
      s.align(s.operand(0), s.in(0), all) - s.align(s.operand(1), s.in(1), all);
  Term y = s.align(s.result(), s.out(), all);
  // Once rounded, the result may equal no difference. The 0 is for empty rows.
  if (int64_t last = gap.getRank() - 1;
      std::isinf(p) && s.raw(0).getElement() != gap.getElement())
    y = reduce<MaxOp>(pad(apply<AbsOp>(gap), last, 0, 1), last);
  Term slope = scaleByNormSlope(s.align(s.g, s.out(), all), gap, y, p);
  if (!slope.value)
    return {0.0, 0.0};
  return {s.move(slope, all, s.in(0)), -s.move(slope, all, s.in(1))};
}

void named::addProductDerivatives(Derivatives &table) {
  table.add<ContractOp, EinsumOp, MatmulOp, TensordotOp>(multiplyOthers);
  table.add<CdistOp>(distance);
  table.decomposed<AddmmOp, AttentionOp>();
}
