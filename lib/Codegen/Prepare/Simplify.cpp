// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Canonicalization that is safe for sizes which turn out to be static.

#include "named/Codegen/Prepare/Simplify.h"
#include "Writes.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/RuntimeSymbols.h"
#include "named/Support/Patterns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::named {
#define GEN_PASS_DEF_SIMPLIFYPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static bool alwaysFails(Operation &op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call && reportsFailure(call.getCallee());
}

/// Any value of `type`, for a use that is never reached.
static Value createPlaceholder(OpBuilder &builder, Location loc, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return ub::PoisonOp::create(builder, loc, type);
  SmallVector<Value> sizes(tensor.getNumDynamicDims(),
                           arith::ConstantIndexOp::create(builder, loc, 0));
  return tensor::EmptyOp::create(builder, loc, type, sizes);
}

/// Erases the ops after a failed check. Folding casts can show that two dynamic
/// sizes are static and different. The ops that relied on their check are then
/// invalid, but also never reached.
static void dropUnreachedOps(Block *block) {
  auto failure = llvm::find_if(*block, alwaysFails);
  if (failure == block->end() || !block->mightHaveTerminator())
    return;
  auto unreached = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(std::next(failure), std::prev(block->end()))));
  OpBuilder builder(block->getTerminator());
  for (Operation *op : llvm::reverse(unreached)) {
    for (Value result : op->getResults())
      if (!result.use_empty())
        result.replaceAllUsesWith(
            createPlaceholder(builder, op->getLoc(), result.getType()));
    op->erase();
  }
}

static SmallVector<OpFoldResult> getSizes(OpBuilder &builder,
                                          tensor::CollapseShapeOp op) {
  Location loc = op.getLoc();
  SmallVector<OpFoldResult> sizes;
  for (ArrayRef<int64_t> group : op.getReassociationIndices()) {
    Value size = arith::ConstantIndexOp::create(builder, loc, 1);
    for (int64_t dim : group)
      size = builder.createOrFold<arith::MulIOp>(
          loc, size,
          builder.createOrFold<tensor::DimOp>(loc, op.getSrc(), dim));
    sizes.push_back(getAsOpFoldResult(size));
  }
  return sizes;
}

static SmallVector<OpFoldResult> getSizes(OpBuilder &,
                                          tensor::ExpandShapeOp op) {
  return op.getMixedOutputShape();
}

static SmallVector<OpFoldResult> getSizes(OpBuilder &,
                                          tensor::ExtractSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<OpFoldResult> sizes;
  for (auto [dim, size] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped[dim])
      sizes.push_back(size);
  return sizes;
}

static bool isEmpty(Value tensor) {
  return llvm::is_contained(cast<ShapedType>(tensor.getType()).getShape(), 0);
}

/// Whether `op` is a slice of `whole` that starts at an end, and so is empty
/// whatever its dynamic sizes say.
static bool startsAtEnd(Operation *op, Value whole) {
  auto slice = dyn_cast<OffsetSizeAndStrideOpInterface>(op);
  if (!slice)
    return false;
  return llvm::any_of(
      llvm::zip_equal(slice.getStaticOffsets(),
                      cast<ShapedType>(whole.getType()).getShape()),
      [](auto pair) {
        auto [offset, size] = pair;
        return ShapedType::isStatic(size) && offset == size;
      });
}

/// Folds a view of no elements, which has no strides or offsets that upstream
/// would accept, and no sizes that it could find by division.
template <typename View>
static LogicalResult foldEmptyView(View op, PatternRewriter &rewriter) {
  Value source = op->getOperand(0);
  if (!isEmpty(source) && !isEmpty(op.getResult()) && !startsAtEnd(op, source))
    return failure();
  RankedTensorType type = op.getResultType();
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(getSizes(rewriter, op)))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          getValueOrCreateConstantIndexOp(rewriter, op.getLoc(), size));
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, type, sizes);
  return success();
}

/// The same for a buffer, whose size may turn out 0 only after bufferization.
static LogicalResult foldEmptySubView(memref::SubViewOp op,
                                      PatternRewriter &rewriter) {
  if (!(isEmpty(op.getSource()) || startsAtEnd(op, op.getSource())) ||
      op.getDroppedDims().any())
    return failure();
  auto get = [&](int64_t number) -> OpFoldResult {
    if (ShapedType::isStatic(number))
      return rewriter.getIndexAttr(number);
    return arith::ConstantIndexOp::create(rewriter, op.getLoc(), 0).getResult();
  };
  auto [strides, offset] = op.getType().getStridesAndOffset();
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      op, op.getType(), op.getSource(), get(offset), op.getMixedSizes(),
      llvm::map_to_vector(strides, get));
  return success();
}

/// Upstream folds an empty source's type into this op, but not into its sizes.
static LogicalResult dropEmptyWrite(tensor::ParallelInsertSliceOp op,
                                    PatternRewriter &rewriter) {
  if (!isEmpty(op.getSource()) && !isEmpty(op.getDest()))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

static LogicalResult dropWriteAtEnd(tensor::InsertSliceOp op,
                                    PatternRewriter &rewriter) {
  if (!startsAtEnd(op, op.getDest()))
    return failure();
  rewriter.replaceOp(op, op.getDest());
  return success();
}

/// Upstream rejects the offset of an empty part at the end.
static LogicalResult dropEmptyParts(tensor::ConcatOp op,
                                    PatternRewriter &rewriter) {
  if (llvm::none_of(op.getInputs(), isEmpty))
    return failure();
  SmallVector<Value> parts =
      llvm::filter_to_vector(op.getInputs(), [&](Value part) {
        return cast<ShapedType>(part.getType()).getDimSize(op.getDim()) != 0;
      });
  Value joined;
  if (parts.empty() || llvm::any_of(parts, isEmpty)) {
    ReifiedRankedShapedTypeDims sizes;
    if (failed(op.reifyResultShapes(rewriter, sizes)))
      return failure();
    joined = tensor::EmptyOp::create(rewriter, op.getLoc(), sizes.front(),
                                     op.getType().getElementType());
  } else {
    joined =
        tensor::ConcatOp::create(rewriter, op.getLoc(), op.getDim(), parts);
  }
  rewriter.replaceOpWithNewOp<tensor::CastOp>(op, op.getType(), joined);
  return success();
}

static FrozenRewritePatternSet addEmptyFolds(RewritePatternSet &&patterns) {
  constexpr unsigned kFirst = 10;
  patterns.add(foldEmptyView<tensor::CollapseShapeOp>, kFirst);
  patterns.add(foldEmptyView<tensor::ExpandShapeOp>, kFirst);
  patterns.add(foldEmptyView<tensor::ExtractSliceOp>, kFirst);
  patterns.add(foldEmptySubView, kFirst);
  patterns.add(dropEmptyWrite, kFirst);
  patterns.add(dropWriteAtEnd, kFirst);
  patterns.add(dropEmptyParts, kFirst);
  return std::move(patterns);
}

static void applyGreedily(Operation *op,
                          const FrozenRewritePatternSet &patterns) {
  GreedyRewriteConfig config;
  config.setUseTopDownTraversal().setRegionSimplificationLevel(
      GreedySimplifyRegionLevel::Normal);
  (void)applyPatternsGreedily(op, patterns, config);
}

void named::applySoundPatterns(Operation *op, RewritePatternSet &&patterns) {
  applyGreedily(op, addEmptyFolds(std::move(patterns)));
}

namespace {

struct SimplifyPass : named::impl::SimplifyPassBase<SimplifyPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet patterns(context);
    if (failed(addCanonicalizations(patterns)))
      return failure();
    addWriteComposition(patterns);
    canonicalizations = addEmptyFolds(std::move(patterns));
    return success();
  }

  void runOnOperation() override {
    // Upstream's pass cannot serve, since the verifier runs after it.
    applyGreedily(getOperation(), canonicalizations);
    getOperation()->walk<WalkOrder::PreOrder>(dropUnreachedOps);
  }

  FrozenRewritePatternSet canonicalizations;
};

} // namespace
