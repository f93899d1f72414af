// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Takes apart the linalg ops that are not one nest of loops.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;

static LogicalResult decompose(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (!cast<DestinationStyleOpInterface>(op).hasPureTensorSemantics())
    return failure();
  if (auto pack = dyn_cast<linalg::PackOp>(op))
    return linalg::lowerPack(rewriter, pack,
                             /*lowerPadLikeWithInsertSlice=*/false);
  if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    return linalg::lowerUnPack(rewriter, unpack,
                               /*lowerUnpadLikeWithExtractSlice=*/false);
  if (!isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
    return failure();
  std::optional<SmallVector<Value>> results =
      cast<linalg::SoftmaxOp>(op).decomposeOperation(rewriter);
  if (results)
    rewriter.replaceOp(op, *results);
  return success(results.has_value());
}

namespace {
struct DecomposeCompositesPass : CodegenPass<DecomposeCompositesPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DecomposeCompositesPass)
  static constexpr StringLiteral kName = "named-decompose-composites";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, linalg::LinalgDialect,
                    math::MathDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (!isa<linalg::PackOp, linalg::SoftmaxOp, linalg::UnPackOp>(op) ||
          succeeded(decompose(rewriter, op)))
        return;
      emitError(op->getLoc()) << "cannot compile '" << op->getName()
                              << "' on the types " << op->getOperandTypes();
      signalPassFailure();
    });
  }
};
} // namespace

std::unique_ptr<Pass> named::createDecomposeCompositesPass() {
  return std::make_unique<DecomposeCompositesPass>();
}
