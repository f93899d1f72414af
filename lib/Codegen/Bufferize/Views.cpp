// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rewrites the views of buffers that upstream mishandles.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::named {
#define GEN_PASS_DEF_COPYSTRIDEDVIEWSPASS
#define GEN_PASS_DEF_LOWERDYNAMICSPLITSPASS
#define GEN_PASS_DEF_CUTSLICECHAINSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// The longest chain of views that is left to upstream.
constexpr unsigned kMaxDepth = 8;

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

static OpFoldResult preferStatic(Builder &builder, int64_t known, Value value) {
  return ShapedType::isStatic(known) ? OpFoldResult(builder.getIndexAttr(known))
                                     : value;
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
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes = expand.getMixedOutputShape();
  SmallVector<OpFoldResult> strides(sizes.size());
  for (auto [group, innermost] : llvm::zip_equal(groups, source.getStrides())) {
    Value stride = innermost;
    for (int64_t dim : llvm::reverse(group)) {
      strides[dim] = preferStatic(builder, staticStrides[dim], stride);
      stride = arith::MulIOp::create(
          builder, loc, stride,
          getValueOrCreateConstantIndexOp(builder, loc, sizes[dim]));
    }
  }
  expand->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      builder, loc, type, source.getBaseBuffer(),
      preferStatic(builder, staticOffset, source.getOffset()), sizes, strides));
  expand.erase();
}

static bool isTooDeep(memref::SubViewOp slice) {
  unsigned depth = 0;
  for (Value view = slice; depth < kMaxDepth; ++depth) {
    auto op = view.getDefiningOp<ViewLikeOpInterface>();
    if (!op || isa<memref::ReinterpretCastOp>(op.getOperation()))
      return false;
    view = op.getViewSource();
  }
  return true;
}

/// `expand-strided-metadata` gives each slice an affine map of all the offsets
/// before it, but does not look through `arith` ops.
static void lowerIfDeep(memref::SubViewOp slice) {
  if (!isTooDeep(slice))
    return;
  ImplicitLocOpBuilder b(slice.getLoc(), slice);
  auto source = memref::ExtractStridedMetadataOp::create(b, slice.getSource());
  auto scale = [&](OpFoldResult count, Value stride) {
    return arith::MulIOp::create(
        b, getValueOrCreateConstantIndexOp(b, b.getLoc(), count), stride);
  };
  auto [staticStrides, staticOffset] = slice.getType().getStridesAndOffset();
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  Value offset = source.getOffset();
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, stride] : llvm::enumerate(source.getStrides())) {
    offset = arith::AddIOp::create(b, offset,
                                   scale(slice.getMixedOffsets()[dim], stride));
    if (dropped[dim])
      continue;
    sizes.push_back(slice.getMixedSizes()[dim]);
    strides.push_back(
        preferStatic(b, staticStrides[strides.size()],
                     scale(slice.getMixedStrides()[dim], stride)));
  }
  slice->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b, slice.getType(), source.getBaseBuffer(),
      preferStatic(b, staticOffset, offset), sizes, strides));
  slice.erase();
}

namespace {

struct CopyStridedViewsPass
    : named::impl::CopyStridedViewsPassBase<CopyStridedViewsPass> {
  void runOnOperation() override { getOperation().walk(copyIfStrided); }
};

struct LowerDynamicSplitsPass
    : named::impl::LowerDynamicSplitsPassBase<LowerDynamicSplitsPass> {
  void runOnOperation() override { getOperation()->walk(lowerDynamicSplit); }
};

struct CutSliceChainsPass
    : named::impl::CutSliceChainsPassBase<CutSliceChainsPass> {
  void runOnOperation() override { getOperation().walk(lowerIfDeep); }
};

} // namespace
