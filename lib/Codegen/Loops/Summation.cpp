// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Codegen/Loops/Summation.h"

#include "named/Codegen/Loops/Loops.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::named {
#define GEN_PASS_DEF_WIDENSUMSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;
using linalg::GenericOp;

/// Terms that may be added in order, as they are in a block of a kernel.
constexpr int64_t kMaxShortSum = 16;

Values codegen::addCompensated(LoopBuilder &b, Value total, Value error,
                               Value part) {
  part = arith::AddFOp::create(b, part, error);
  Value sum = arith::AddFOp::create(b, total, part);
  error = arith::SubFOp::create(b, part, arith::SubFOp::create(b, sum, total));
  // An infinite sum has no rounding error, and must not become NaN.
  const llvm::fltSemantics &semantics =
      cast<FloatType>(getElementTypeOrSelf(sum)).getFloatSemantics();
  auto constant = [&](const APFloat &value) {
    return createScalarOrSplatConstant(b, b.getLoc(), sum.getType(), value);
  };
  Value magnitude = math::AbsFOp::create(b, error);
  Value isFinite =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, magnitude,
                            constant(APFloat::getInf(semantics)));
  return {sum, arith::SelectOp::create(b, isFinite, error,
                                       constant(APFloat::getZero(semantics)))};
}

/// Extends or truncates the elements of `source` into `destination`.
static GenericOp convert(ImplicitLocOpBuilder &b, Value source,
                         Value destination) {
  auto type = cast<RankedTensorType>(destination.getType());
  AffineMap identity = b.getMultiDimIdentityMap(type.getRank());
  return GenericOp::create(
      b, TypeRange(type), source, destination, ArrayRef{identity, identity},
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &body, Location loc, ValueRange elements) {
        linalg::YieldOp::create(body, loc,
                                convertScalarToDtype(body, loc, elements[0],
                                                     type.getElementType(),
                                                     /*isUnsignedCast=*/false));
      });
}

/// `add` is the combiner of the result that starts as `init`.
static void widen(GenericOp op, OpOperand &init, Operation *add) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type f64 = b.getF64Type();
  Value narrow = init.get(), result = op.getTiedOpResult(&init);
  Value empty = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), narrow), f64);
  init.set(convert(b, narrow, empty).getResult(0));
  result.setType(empty.getType());

  BlockArgument total = op.getMatchingBlockArgument(&init);
  OpOperand &term = add->getOpOperand(add->getOperand(0) == total);
  b.setInsertionPoint(add);
  term.set(arith::ExtFOp::create(b, f64, term.get()));
  total.setType(f64);
  add->getResult(0).setType(f64);

  b.setInsertionPointAfter(op);
  GenericOp rounded = convert(b, result, narrow);
  result.replaceAllUsesExcept(rounded.getResult(0), rounded);
}

namespace {

struct WidenSumsPass : named::impl::WidenSumsPassBase<WidenSumsPass> {
  using Base::Base;

  void runOnOperation() override {
    auto fitsKernel = [&](Operation &op) {
      return isa<arith::ConstantOp, linalg::IndexOp, linalg::YieldOp>(op) ||
             OpTrait::hasElementwiseMappableTraits(&op) ||
             (kernelsGather && isa<tensor::ExtractOp>(op));
    };
    getOperation().walk([&](GenericOp op) {
      SmallVector<unsigned> reduced;
      op.getReductionDims(reduced);
      if (!op.hasPureTensorSemantics() ||
          getExtent(op, reduced) <= kMaxShortSum ||
          llvm::all_of(*op.getBlock(), fitsKernel))
        return;
      for (OpOperand &init : op.getDpsInitsMutable()) {
        BlockArgument total = op.getMatchingBlockArgument(&init);
        Operation *add = matchCombiner(total);
        if (total.getType().isF32() && isa_and_nonnull<arith::AddFOp>(add) &&
            add->hasOneUse())
          widen(op, init, add);
      }
    });
  }
};

} // namespace
