// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Summation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;

Values codegen::addCompensated(LoopBuilder &b, Value total, Value error,
                               Value part) {
  part = arith::AddFOp::create(b, part, error);
  Value sum = arith::AddFOp::create(b, total, part);
  error = arith::SubFOp::create(b, part, arith::SubFOp::create(b, sum, total));
  // An infinite sum has no rounding error, and must not become NaN.
  const llvm::fltSemantics &semantics =
      cast<FloatType>(getElementTypeOrSelf(sum)).getFloatSemantics();
  auto constant = [&](const APFloat &value) {
    return createScalarOrSplatConstant(b, b.getLoc(), sum.getType(), value);
  };
  Value magnitude = math::AbsFOp::create(b, error);
  Value isFinite =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, magnitude,
                            constant(APFloat::getInf(semantics)));
  return {sum, arith::SelectOp::create(b, isFinite, error,
                                       constant(APFloat::getZero(semantics)))};
}
