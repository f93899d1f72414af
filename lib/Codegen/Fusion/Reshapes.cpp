// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clears unit dims and reshapes out of the way of fusion.

#include "Contractions.h"
#include "named/Codegen/Passes.h"
#include "named/Support/Patterns.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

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

/// The op that makes `value` by only reordering the dims of another tensor.
static linalg::GenericOp findTranspose(Value value) {
  auto op = value.getDefiningOp<linalg::GenericOp>();
  return op && op.hasPureTensorSemantics() &&
                 linalg::isaTransposeOpInterface(op)
             ? op
             : nullptr;
}

/// A transpose folds into the op that reads it, so a reshape between the two
/// moves too. To undo a merge gives that op more loops.
static bool followsTranspose(OpOperand *edge, bool undoesMerges) {
  if (isa<tensor::ExpandShapeOp>(edge->getOwner()))
    return findTranspose(edge->get()) != nullptr;
  Value merged = edge->get();
  return undoesMerges && findTranspose(merged.getDefiningOp()->getOperand(0)) &&
         (merged.hasOneUse() ||
          isProduct(cast<linalg::LinalgOp>(edge->getOwner())));
}

/// Takes a slice before the transpose that it is taken of.
static void sliceFirst(tensor::ExtractSliceOp slice, RewriterBase &rewriter) {
  linalg::GenericOp transpose = findTranspose(slice.getSource());
  if (!transpose || slice.getDroppedDims().any())
    return;
  rewriter.setInsertionPoint(slice);
  SmallVector<AffineMap> maps = transpose.getIndexingMapsArray();
  AffineMap back = maps.front().compose(inversePermutation(maps.back()));
  auto permute = [&](ArrayRef<OpFoldResult> values) {
    return applyPermutationMap(back, values);
  };
  Location loc = slice.getLoc();
  Value part = tensor::ExtractSliceOp::create(
      rewriter, loc, transpose.getInputs().front(),
      permute(slice.getMixedOffsets()), permute(slice.getMixedSizes()),
      permute(slice.getMixedStrides()));
  Value empty =
      tensor::EmptyOp::create(rewriter, loc, slice.getType(), slice.getSizes());
  rewriter.replaceOp(slice, clone(rewriter, transpose.getOperation(),
                                  empty.getType(), {part, empty}));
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
    getOperation().walk(
        [&](tensor::ExtractSliceOp op) { sliceFirst(op, rewriter); });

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
    // Later folds guess wrongly which dims of size 1 such slices drop.
    if (failed(removePatterns(
            patterns,
            {"RankReducedExtractSliceOp",
             "RankReducedInsertSliceOp<mlir::tensor::InsertSliceOp>",
             "RankReducedInsertSliceOp<mlir::tensor::ParallelInsertSliceOp>"})))
      return signalPassFailure();
    applySoundPatterns(getOperation(), std::move(patterns));
  }
};

struct PropagateReshapesPass : CodegenPass<PropagateReshapesPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PropagateReshapesPass)
  static constexpr StringLiteral kName = "named-propagate-reshapes";

  explicit PropagateReshapesPass(bool undoesMerges)
      : undoesMerges(undoesMerges) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    linalg::populateFoldReshapeOpsByExpansionPatterns(
        patterns, [&](OpOperand *edge) {
          return separatesPointwiseOps(edge) ||
                 followsTranspose(edge, undoesMerges);
        });
    tensor::populateFoldTensorEmptyPatterns(patterns);
    tensor::CollapseShapeOp::getCanonicalizationPatterns(patterns, context);
    tensor::ExpandShapeOp::getCanonicalizationPatterns(patterns, context);
    applySoundPatterns(getOperation(), std::move(patterns));
  }

  bool undoesMerges;
};

} // namespace

std::unique_ptr<Pass> named::createNormalizeLinalgPass() {
  return std::make_unique<NormalizeLinalgPass>();
}

std::unique_ptr<Pass> named::createPropagateReshapesPass(bool undoesMerges) {
  return std::make_unique<PropagateReshapesPass>(undoesMerges);
}
