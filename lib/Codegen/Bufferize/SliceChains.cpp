// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Slices of slices. `expand-strided-metadata` gives each an affine map of all
// the offsets before it, but does not look through `arith` ops.

#include "Bufferization.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;

constexpr unsigned kMaxDepth = 8;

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

static void lowerIfDeep(memref::SubViewOp slice) {
  if (!isTooDeep(slice))
    return;
  ImplicitLocOpBuilder b(slice.getLoc(), slice);
  auto source = memref::ExtractStridedMetadataOp::create(b, slice.getSource());
  auto scale = [&](OpFoldResult count, Value stride) {
    return arith::MulIOp::create(
        b, getValueOrCreateConstantIndexOp(b, b.getLoc(), count), stride);
  };
  auto preferStatic = [&](int64_t known, Value value) {
    return ShapedType::isStatic(known) ? OpFoldResult(b.getIndexAttr(known))
                                       : value;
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
        preferStatic(staticStrides[strides.size()],
                     scale(slice.getMixedStrides()[dim], stride)));
  }
  slice->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b, slice.getType(), source.getBaseBuffer(),
      preferStatic(staticOffset, offset), sizes, strides));
  slice.erase();
}

namespace {

struct CutSliceChainsPass : CodegenPass<CutSliceChainsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CutSliceChainsPass)
  static constexpr StringLiteral kName = "named-cut-slice-chains";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect>();
  }

  void runOnOperation() override { getOperation().walk(lowerIfDeep); }
};

} // namespace

std::unique_ptr<Pass> named::createCutSliceChainsPass() {
  return std::make_unique<CutSliceChainsPass>();
}
