// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes integers signless, and converts elementwise ops on tensors to linalg.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::named {
#define GEN_PASS_DEF_MAKESIGNLESSPASS
#define GEN_PASS_DEF_LOWERELEMENTWISEPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static Type toSignless(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

namespace {

struct MakeSignlessPass : named::impl::MakeSignlessPassBase<MakeSignlessPass> {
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

struct LowerElementwisePass
    : named::impl::LowerElementwisePassBase<LowerElementwisePass> {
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

} // namespace
