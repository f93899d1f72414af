// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Math ops that `convert-math-to-llvm` skips, or expands with a loss of
// accuracy as it does expm1. All of `convert-math-to-libm` would be too much:
// it also turns fma, sqrt and floor into calls, which do not vectorise.

#include "Passes.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::named;

template <typename Op, llvm::FPClassTest Classes>
static LogicalResult lowerClassTest(Op op, PatternRewriter &rewriter) {
  rewriter.replaceOpWithNewOp<LLVM::IsFPClass>(op, op.getType(),
                                               op.getOperand(), Classes);
  return success();
}

namespace {

struct LowerMathWithoutIntrinsicsPass
    : CodegenPass<LowerMathWithoutIntrinsicsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerMathWithoutIntrinsicsPass)
  static constexpr StringLiteral kName = "named-lower-math-without-intrinsics";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, func::FuncDialect, LLVM::LLVMDialect,
                    vector::VectorDialect>();
  }

  void runOnOperation() override {
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *op) {
      return !isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                  math::ClampFOp, math::ErfOp, math::ErfcOp, math::ExpM1Op,
                  math::IsInfOp, math::IsNormalOp, math::Log1pOp>(op);
    });
    RewritePatternSet patterns(&getContext());
    populateMathToLibmConversionPatterns(patterns);
    math::populateExpansionPatterns(patterns, {"clampf"});
    patterns.add(lowerClassTest<math::IsInfOp, llvm::fcInf>);
    patterns.add(lowerClassTest<math::IsNormalOp, llvm::fcNormal>);
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> named::createLowerMathWithoutIntrinsicsPass() {
  return std::make_unique<LowerMathWithoutIntrinsicsPass>();
}
