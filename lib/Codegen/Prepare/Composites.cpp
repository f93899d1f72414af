// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decomposes the linalg ops that are not one loop nest.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::named {
#define GEN_PASS_DEF_DECOMPOSECOMPOSITESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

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
struct DecomposeCompositesPass
    : named::impl::DecomposeCompositesPassBase<DecomposeCompositesPass> {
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
