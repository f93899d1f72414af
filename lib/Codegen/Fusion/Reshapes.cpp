// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clears unit dims and reshapes out of the way of fusion.

#include "Contractions.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/Prepare/Simplify.h"
#include "named/Support/Patterns.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

namespace mlir::named {
#define GEN_PASS_DEF_NORMALIZELINALGPASS
#define GEN_PASS_DEF_PROPAGATERESHAPESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static bool isPointwise(Operation *op) {
  auto generic = dyn_cast_or_null<linalg::GenericOp>(op);
  return generic && generic.getNumReductionLoops() == 0;
}

/// Whether the reshape at `edge` separates two pointwise ops; any other is free
/// as a view. Upstream then runs the op of lower rank on the other's shape.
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

/// Whether the reshape at `edge` keeps a transpose from folding into its
/// consumer. Moving a collapse gives that op more loops.
static bool followsTranspose(OpOperand *edge, bool expandConsumers) {
  if (isa<tensor::ExpandShapeOp>(edge->getOwner()))
    return findTranspose(edge->get()) != nullptr;
  Value merged = edge->get();
  return expandConsumers &&
         findTranspose(merged.getDefiningOp()->getOperand(0)) &&
         (merged.hasOneUse() ||
          isContraction(cast<linalg::LinalgOp>(edge->getOwner())));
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

/// Gives `op` a destination that is not an input. Upstream's conversion of
/// elementwise ops reuses one, which would count as a second reader.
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

struct NormalizeLinalgPass
    : named::impl::NormalizeLinalgPassBase<NormalizeLinalgPass> {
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

struct PropagateReshapesPass
    : named::impl::PropagateReshapesPassBase<PropagateReshapesPass> {
  using Base::Base;

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    linalg::populateFoldReshapeOpsByExpansionPatterns(
        patterns, [&](OpOperand *edge) {
          return separatesPointwiseOps(edge) ||
                 followsTranspose(edge, expandConsumers);
        });
    tensor::populateFoldTensorEmptyPatterns(patterns);
    tensor::CollapseShapeOp::getCanonicalizationPatterns(patterns, context);
    tensor::ExpandShapeOp::getCanonicalizationPatterns(patterns, context);
    applySoundPatterns(getOperation(), std::move(patterns));
  }
};

} // namespace
