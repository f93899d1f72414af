// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that sum over pairs of dimensions.

#include "Contraction.h"
#include "Norms.h"
#include "named/Dialect/Named/IR/ProductOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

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
  return lowerNorm(
      l, l.operands(), p == 0 ? 1 : p, [&](Scalars &s, ValueRange x) {
        Value gap = s.sub(x[0], x[1]);
        return p == 0 ? s.min(s.make<math::CeilOp>(s.abs(gap)), s.constant(1.0))
                      : gap;
      });
}

void named::addProductLowerings(LoweringTable &table) {
  table.add<MatmulOp, TensordotOp>([](OpLowering &l, Operation *) {
    return l.toResult(multiply(l, l.operands()));
  });
  table.add<EinsumOp>([](OpLowering &l, EinsumOp) {
    return l.toResult(contract(l, l.operands()));
  });
  table.add<AddmmOp>(lowerAddmm);
  table.add<CdistOp>(lowerCdist);
}
