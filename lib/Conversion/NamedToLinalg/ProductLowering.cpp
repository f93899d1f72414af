// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that sum over pairs of dimensions.

#include "OpLowering.h"
#include "named/Dialect/Named/IR/ProductOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

static View multiply(OpLowering &l, ArrayRef<View> factors) {
  return l.sum(factors,
               [](Scalars &s, ValueRange x) { return s.mul(x[0], x[1]); });
}

static Value lowerAddmm(OpLowering &l, AddmmOp op) {
  SmallVector<View, 3> operands = l.operands();
  SmallVector<View, 2> terms{multiply(l, ArrayRef(operands).drop_front())};
  if (!op.getBetaAttr() || !op.getBetaAttr().getValue().isZero())
    terms.push_back(operands[0]);
  return l.toResult(l.mapToResult(terms, [&](Scalars &s, ValueRange x) {
    auto scale = [&](Value term, FloatAttr factor) {
      return factor ? s.mul(term, s.constant(factor)) : term;
    };
    Value product = scale(x[0], op.getAlphaAttr());
    return x.size() == 1 ? product
                         : s.add(product, scale(x[1], op.getBetaAttr()));
  }));
}

static Value lowerCdist(OpLowering &l, CdistOp op) {
  double p = op.getP().convertToDouble();
  SmallVector<View, 3> operands = l.operands();
  View total =
      l.reduce(operands, l.scalars.constant(0.0),
               [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                 Value gap = s.sub(x[0], x[1]);
                 if (p == 2)
                   return {s.add(x[2], s.mul(gap, gap))};
                 gap = s.abs(gap);
                 if (std::isinf(p))
                   return {s.max(x[2], gap)};
                 if (p == 0)
                   gap = s.min(s.make<math::CeilOp>(gap), s.constant(1.0));
                 else if (p != 1)
                   gap = s.make<math::PowFOp>(gap, s.constant(p));
                 return {s.add(x[2], gap)};
               })
          .front();
  if (p == 0 || p == 1 || std::isinf(p))
    return l.toResult(total);
  return l.toResult(l.mapToResult(total, [&](Scalars &s, ValueRange x) {
    return p == 2 ? s.make<math::SqrtOp>(x[0])
                  : s.make<math::PowFOp>(x[0], s.constant(1 / p));
  }));
}

void named::addProductLowerings(LoweringTable &table) {
  table.add<MatmulOp, TensordotOp>([](OpLowering &l, Operation *) {
    return l.toResult(multiply(l, l.operands()));
  });
  table.add<AddmmOp>(lowerAddmm);
  table.add<CdistOp>(lowerCdist);
}
