// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clears unit dims and reshapes out of the way of fusion.

#include "Fusion.h"
#include "Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::named;

static bool isPointwise(Operation *op) {
  auto generic = dyn_cast_or_null<linalg::GenericOp>(op);
  return generic && generic.getNumReductionLoops() == 0;
}

/// A reshape is free as a view, so it moves only from between two pointwise
/// ops. Upstream then runs the op of lower rank on the other's shape.
static bool separatesPointwiseOps(OpOperand *edge) {
  Operation *reshape = isa<tensor::ExpandShapeOp>(edge->getOwner())
                           ? edge->getOwner()
                           : edge->get().getDefiningOp();
  Value source = reshape->getOperand(0);
  return source.hasOneUse() && isPointwise(source.getDefiningOp()) &&
         llvm::hasSingleElement(llvm::SmallPtrSet<Operation *, 2>(
             llvm::from_range, reshape->getUsers())) &&
         isPointwise(*reshape->user_begin());
}

/// Upstream's conversion of elementwise ops names an input as the destination,
/// which would count as a second reader.
static void detachDestination(linalg::GenericOp op) {
  if (!isPointwise(op) || !op.hasPureTensorSemantics())
    return;
  OpBuilder builder(op);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    auto type = cast<RankedTensorType>(init.get().getType());
    if (llvm::is_contained(op.getInputs(), init.get()) &&
        op.getMatchingBlockArgument(&init).use_empty() &&
        op.getMatchingIndexingMap(&init).isPermutation())
      init.set(tensor::EmptyOp::create(
          builder, op.getLoc(),
          tensor::getMixedSizes(builder, op.getLoc(), init.get()),
          type.getElementType(), type.getEncoding()));
  }
}

namespace {

struct NormalizeLinalgPass : CodegenPass<NormalizeLinalgPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NormalizeLinalgPass)
  static constexpr StringLiteral kName = "named-normalize-linalg";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, linalg::LinalgDialect,
                    tensor::TensorDialect>();
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](linalg::LinalgOp op) {
      rewriter.setInsertionPoint(op);
      if (!isa<linalg::FillOp>(op.getOperation()))
        (void)linalg::generalizeNamedOp(rewriter, op);
    });

    getOperation().walk(detachDestination);

    linalg::ControlDropUnitDims options;
    options.controlFn = [all = options.controlFn](Operation *op) {
      auto generic = dyn_cast<linalg::GenericOp>(op);
      return generic && generic.hasPureTensorSemantics()
                 ? all(op)
                 : SmallVector<unsigned>();
    };
    RewritePatternSet patterns(&getContext());
    linalg::populateFoldUnitExtentDimsPatterns(patterns, options);
    linalg::populateFoldUnitExtentDimsCanonicalizationPatterns(patterns,
                                                               options);
    applySoundPatterns(getOperation(), std::move(patterns));
  }
};

struct PropagateReshapesPass : CodegenPass<PropagateReshapesPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PropagateReshapesPass)
  static constexpr StringLiteral kName = "named-propagate-reshapes";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    linalg::populateFoldReshapeOpsByExpansionPatterns(patterns,
                                                      separatesPointwiseOps);
    tensor::populateFoldTensorEmptyPatterns(patterns);
    tensor::CollapseShapeOp::getCanonicalizationPatterns(patterns, context);
    tensor::ExpandShapeOp::getCanonicalizationPatterns(patterns, context);
    applySoundPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace

std::unique_ptr<Pass> named::createNormalizeLinalgPass() {
  return std::make_unique<NormalizeLinalgPass>();
}

std::unique_ptr<Pass> named::createPropagateReshapesPass() {
  return std::make_unique<PropagateReshapesPass>();
}
