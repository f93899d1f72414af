// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Math ops that `convert-math-to-llvm` skips, or expands with a loss of
// accuracy as it does expm1. All of `convert-math-to-libm` would be too much:
// it also turns fma, sqrt and floor into calls, which do not vectorize.

#include "named/Codegen/Passes.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::named {
#define GEN_PASS_DEF_EXPANDCLASSTESTSPASS
#define GEN_PASS_DEF_LOWERMATHWITHOUTINTRINSICSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static void expandClassTest(Operation *op) {
  if (!isa<math::IsInfOp, math::IsNormalOp>(op) ||
      isa<TensorType>(op->getResultTypes()[0]))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value magnitude = math::AbsFOp::create(builder, op->getOperand(0));
  Type type = magnitude.getType();
  const llvm::fltSemantics &semantics =
      cast<FloatType>(getElementTypeOrSelf(type)).getFloatSemantics();
  auto compare = [&](arith::CmpFPredicate predicate,
                     const APFloat &bound) -> Value {
    return arith::CmpFOp::create(
        builder, predicate, magnitude,
        createScalarOrSplatConstant(builder, op->getLoc(), type, bound));
  };
  APFloat largest = APFloat::getLargest(semantics);
  Value result;
  if (isa<math::IsInfOp>(op)) {
    result = compare(arith::CmpFPredicate::OGT, largest);
  } else {
    Value isFinite = compare(arith::CmpFPredicate::OLE, largest);
    result = arith::AndIOp::create(
        builder, isFinite,
        compare(arith::CmpFPredicate::OGE,
                APFloat::getSmallestNormalized(semantics)));
  }
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

/// On x86, LLVM loses a sign that `llvm.copysign` takes from a widened bf16.
static void expandCopySign(math::CopySignOp op) {
  Type type = op.getType();
  if (!getElementTypeOrSelf(type).isBF16() || isa<TensorType>(type))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Type bits = builder.getI16Type();
  if (auto vector = dyn_cast<VectorType>(type))
    bits = vector.clone(bits);
  auto take = [&](Value value, int64_t mask) -> Value {
    Value all = arith::BitcastOp::create(builder, bits, value);
    return arith::AndIOp::create(builder, all,
                                 createScalarOrSplatConstant(builder,
                                                             op.getLoc(), bits,
                                                             APInt(16, mask)));
  };
  Value magnitude = take(op.getLhs(), 0x7fff);
  Value joined =
      arith::OrIOp::create(builder, magnitude, take(op.getRhs(), 0x8000));
  op->replaceAllUsesWith(arith::BitcastOp::create(builder, type, joined));
  op.erase();
}

namespace {

struct ExpandClassTestsPass
    : named::impl::ExpandClassTestsPassBase<ExpandClassTestsPass> {
  void runOnOperation() override {
    getOperation().walk(expandClassTest);
    getOperation().walk(expandCopySign);
  }
};

struct LowerMathWithoutIntrinsicsPass
    : named::impl::LowerMathWithoutIntrinsicsPassBase<
          LowerMathWithoutIntrinsicsPass> {
  void runOnOperation() override {
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *op) {
      return !isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                  math::ClampFOp, math::ErfOp, math::ErfcOp, math::ExpM1Op,
                  math::Log1pOp>(op);
    });
    RewritePatternSet patterns(&getContext());
    populateMathToLibmConversionPatterns(patterns);
    math::populateExpansionPatterns(patterns, {"clampf"});
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
