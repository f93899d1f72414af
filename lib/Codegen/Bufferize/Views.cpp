// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Views of buffers that upstream mishandles.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;

static bool isKnownContiguous(Value view) {
  while (auto cast = view.getDefiningOp<memref::CastOp>())
    view = cast.getSource();
  auto type = dyn_cast<MemRefType>(view.getType());
  // A dynamic stride is not known to be the product of the sizes after it.
  return !type || type.getLayout().isIdentity() ||
         (type.hasStaticShape() &&
          type.canonicalizeStridedLayout().getLayout().isIdentity());
}

static void copyIfStrided(memref::CastOp cast) {
  auto type = dyn_cast<MemRefType>(cast.getType());
  if (!type || !type.getLayout().isIdentity() ||
      isKnownContiguous(cast.getSource()))
    return;
  OpBuilder builder(cast);
  Location loc = cast.getLoc();
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          memref::DimOp::create(builder, loc, cast.getSource(), dim));
  Value copy = memref::AllocOp::create(builder, loc, type, sizes);
  memref::CopyOp::create(builder, loc, cast.getSource(), copy);
  cast.getResult().replaceAllUsesWith(copy);
  cast.erase();
}

static void lowerDynamicSplit(memref::ExpandShapeOp expand) {
  MemRefType type = expand.getResultType();
  SmallVector<ReassociationIndices> groups = expand.getReassociationIndices();
  if (llvm::all_of(groups, [&](ArrayRef<int64_t> group) {
        return llvm::count_if(group, [&](int64_t dim) {
                 return type.isDynamicDim(dim);
               }) <= 1;
      }))
    return;

  OpBuilder builder(expand);
  Location loc = expand.getLoc();
  auto source =
      memref::ExtractStridedMetadataOp::create(builder, loc, expand.getSrc());
  auto preferStatic = [&](int64_t known, Value value) -> OpFoldResult {
    if (ShapedType::isDynamic(known))
      return value;
    return builder.getIndexAttr(known);
  };

  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
  SmallVector<OpFoldResult> strides(sizes.size());
  for (auto [group, innermost] : llvm::zip_equal(groups, source.getStrides())) {
    Value stride = innermost;
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = preferStatic(staticStrides[dim], stride);
      stride = arith::MulIOp::create(
          builder, loc, stride,
          getValueOrCreateConstantIndexOp(builder, loc, sizes[dim]));
    }
  }
  expand->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      builder, loc, type, source.getBaseBuffer(),
      preferStatic(staticOffset, source.getOffset()), sizes, strides));
  expand.erase();
}

void named::lowerDynamicSplits(Operation *root) {
  root->walk(lowerDynamicSplit);
}

namespace {

struct CopyStridedViewsPass : CodegenPass<CopyStridedViewsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CopyStridedViewsPass)
  static constexpr StringLiteral kName = "named-copy-strided-views";

  void runOnOperation() override { getOperation().walk(copyIfStrided); }
};

struct LowerDynamicSplitsPass : CodegenPass<LowerDynamicSplitsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerDynamicSplitsPass)
  static constexpr StringLiteral kName = "named-lower-dynamic-splits";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override { lowerDynamicSplits(getOperation()); }
};

} // namespace

std::unique_ptr<Pass> named::createCopyStridedViewsPass() {
  return std::make_unique<CopyStridedViewsPass>();
}

std::unique_ptr<Pass> named::createLowerDynamicSplitsPass() {
  return std::make_unique<LowerDynamicSplitsPass>();
}
