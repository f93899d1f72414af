// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of random ops by their parameters, with the random bits
// fixed.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/RandomOps.h"

using namespace mlir;
using namespace mlir::named;

/// The op's sample for the parameters 0 and 1.
static TensorExpr sampleStandard(const VJPContext &s) {
  return s.rebuild({s.operand(), 0.0, 1.0});
}

void named::addRandomDerivatives(Derivatives &table) {
  table.addPointwise<UniformOp>([](VJPContext &s, const TensorExprs &) {
    TensorExpr share = sampleStandard(s);
    return TensorExprs{0.0, s.g * (1.0 - share), s.g * share};
  });
  table.addPointwise<NormalOp, CauchyOp>(
      [](VJPContext &s, const TensorExprs &) {
        return TensorExprs{0.0, s.g, s.g * sampleStandard(s)};
      });
  table.addPointwise<LogNormalOp>([](VJPContext &s, const TensorExprs &) {
    TensorExpr scaled = s.g * s.result();
    return TensorExprs{0.0, scaled, scaled * apply<LogOp>(sampleStandard(s))};
  });
  table.addPointwise<ExponentialOp>([](VJPContext &s, const TensorExprs &x) {
    return TensorExprs{0.0, -s.g * s.result() / x[1]};
  });
  table.addPointwise<DropoutOp>([](VJPContext &s, const TensorExprs &x) {
    return TensorExprs{s.rebuild({s.g, x[1]}),
                       divideOrZero(s.g * s.result(), 1.0 - x[1])};
  });
  table.constant<BernoulliOp, GeometricOp, RandintOp>();
}
