// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rewrites the tensor ops that upstream bufferizes slowly or wastefully.

#include "WrittenArguments.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::named {
#define GEN_PASS_DEF_PREPAREBUFFERIZATIONPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// Splats of up to this many elements are cheaper to keep than to allocate.
constexpr int64_t kMaxSplatElements = 256;
constexpr size_t kMaxConcatParts = 8;

static void expandSplat(arith::ConstantOp constant) {
  auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
  if (!splat || !isa<RankedTensorType>(splat.getType()) ||
      !splat.getElementType().isIntOrIndexOrFloat() ||
      splat.getNumElements() <= kMaxSplatElements)
    return;
  OpBuilder builder(constant);
  Location loc = constant.getLoc();
  Value scalar = arith::ConstantOp::create(
      builder, loc, cast<TypedAttr>(splat.getSplatValue<Attribute>()));
  Value empty =
      tensor::EmptyOp::create(builder, loc, splat.getType(), ValueRange());
  constant->replaceAllUsesWith(
      linalg::FillOp::create(builder, loc, scalar, empty)->getResults());
  constant.erase();
}

/// Turns a wide `concat` into insertions. Upstream would give each part an
/// affine map of all the sizes before it.
static void expandWideConcat(tensor::ConcatOp concat) {
  uint64_t dim = concat.getDim();
  if (concat.getInputs().size() <= kMaxConcatParts ||
      llvm::none_of(concat.getInputs().getTypes(), [&](Type type) {
        return cast<ShapedType>(type).isDynamicDim(dim);
      }))
    return;
  OpBuilder builder(concat);
  Location loc = concat.getLoc();
  SmallVector<Value> starts = {arith::ConstantIndexOp::create(builder, loc, 0)};
  for (Value part : concat.getInputs())
    starts.push_back(builder.createOrFold<arith::AddIOp>(
        loc, starts.back(),
        builder.createOrFold<tensor::DimOp>(loc, part, dim)));
  RankedTensorType type = concat.getResultType();
  SmallVector<Value> sizes;
  for (uint64_t index : llvm::seq<uint64_t>(type.getRank()))
    if (type.isDynamicDim(index))
      sizes.push_back(index == dim ? starts.back()
                                   : builder.createOrFold<tensor::DimOp>(
                                         loc, concat.getInputs()[0], index));
  Value joined = tensor::EmptyOp::create(builder, loc, type, sizes);
  SmallVector<OpFoldResult> offsets(type.getRank(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> strides(type.getRank(), builder.getIndexAttr(1));
  for (auto [part, start] : llvm::zip(concat.getInputs(), starts)) {
    offsets[dim] = start;
    joined = tensor::InsertSliceOp::create(
        builder, loc, part, joined, offsets,
        tensor::getMixedSizes(builder, loc, part), strides);
  }
  concat.replaceAllUsesWith(joined);
  concat.erase();
}

/// CSE merges equal `tensor.empty` ops. Loops that shared one would get buffers
/// that may overlap, or copies.
static void unshareEmptyInits(LoopLikeOpInterface loop) {
  for (OpOperand &init : loop.getInitsMutable())
    if (auto empty = init.get().getDefiningOp<tensor::EmptyOp>())
      init.set(OpBuilder(loop).clone(*empty)->getResult(0));
}

namespace {

struct PrepareBufferizationPass
    : named::impl::PrepareBufferizationPassBase<PrepareBufferizationPass> {
  void runOnOperation() override {
    getOperation().walk(expandSplat);
    getOperation().walk(expandWideConcat);
    getOperation().walk(unshareEmptyInits);
    prepareWrites(getOperation());
  }
};

} // namespace
