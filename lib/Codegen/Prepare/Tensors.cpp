// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rewrites on tensors that bufferization and the LLVM lowering depend on.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::named;

/// Splats of up to this many elements are cheaper to keep than to allocate.
constexpr int64_t kMaxSplatElements = 256;
constexpr size_t kMaxConcatParts = 8;

static Type toSignless(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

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

/// Upstream gives each part an affine map of all the sizes before it.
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

struct MakeSignlessPass : CodegenPass<MakeSignlessPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MakeSignlessPass)
  static constexpr StringLiteral kName = "named-make-signless";

  void runOnOperation() override {
    AttrTypeReplacer replacer;
    replacer.addReplacement([](IntegerType type) { return toSignless(type); });
    replacer.addReplacement([](DenseIntElementsAttr attr) -> Attribute {
      return attr.bitcast(toSignless(attr.getElementType()));
    });
    replacer.addReplacement([](DenseResourceElementsAttr attr) -> Attribute {
      ShapedType type = attr.getType();
      return DenseResourceElementsAttr::get(
          type.clone(toSignless(type.getElementType())), attr.getRawHandle());
    });
    // Ops constrain the types of their integer attributes.
    replacer.addReplacement([](IntegerAttr attr) {
      return std::make_pair(Attribute(attr), WalkResult::skip());
    });
    replacer.recursivelyReplaceElementsIn(getOperation(), /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
  }
};

struct LowerElementwisePass : CodegenPass<LowerElementwisePass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerElementwisePass)
  static constexpr StringLiteral kName = "named-lower-elementwise";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<linalg::LinalgDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *op) {
      return !OpTrait::hasElementwiseMappableTraits(op) ||
             op->getNumOperands() == 0 ||
             !isa<RankedTensorType>(op->getOperand(0).getType());
    });
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

struct PrepareBufferizationPass : CodegenPass<PrepareBufferizationPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrepareBufferizationPass)
  static constexpr StringLiteral kName = "named-prepare-bufferization";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<linalg::LinalgDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    getOperation().walk(expandSplat);
    getOperation().walk(expandWideConcat);
    getOperation().walk(unshareEmptyInits);
  }
};

} // namespace

std::unique_ptr<Pass> named::createMakeSignlessPass() {
  return std::make_unique<MakeSignlessPass>();
}

std::unique_ptr<Pass> named::createLowerElementwisePass() {
  return std::make_unique<LowerElementwisePass>();
}

std::unique_ptr<Pass> named::createPrepareBufferizationPass() {
  return std::make_unique<PrepareBufferizationPass>();
}
