// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Inline forms of the math functions that dominate neural networks. Their
// errors are tested, and listed in docs/internals/cpu.md.

#include "Approximations.h"

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/Outline.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::named {
#define GEN_PASS_DEF_CPUAPPROXIMATEMATHPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// PyTorch, too, multiplies out squares and cubes.
static std::optional<int> getSmallExponent(Operation *op) {
  APFloat exponent(0.0);
  if (isa<math::PowFOp>(op) &&
      matchPattern(op->getOperand(1), m_ConstantFloat(&exponent)))
    for (int candidate : {2, 3})
      if (exponent.isExactlyValue(candidate))
        return candidate;
  return std::nullopt;
}

bool cpu::isApproximated(Operation *op, bool hasFMA) {
  if (getSmallExponent(op))
    return true;
  // Without FMA instructions each step of a polynomial would be a call.
  if (!hasFMA || !isa<math::ExpOp, math::LogOp, math::TanhOp, math::ErfOp>(op))
    return false;
  Type type = getElementTypeOrSelf(op->getResult(0));
  return isa<Float16Type, BFloat16Type, Float32Type>(type) ||
         (type.isF64() && isa<math::ExpOp>(op));
}

static Value constantLike(ImplicitLocOpBuilder &b, Value like, double value) {
  auto type = cast<VectorType>(like.getType());
  Attribute element = b.getFloatAttr(type.getElementType(), value);
  return arith::ConstantOp::create(b, DenseElementsAttr::get(type, element));
}

/// Of exp(r) for r up to ln 2 / 2, highest power first. For f32 they make the
/// greatest relative error least, at 4e-9. For f64 they are Taylor's.
static SmallVector<double> getExpCoefficients(bool isDouble) {
  if (!isDouble)
    return {0.0013814599, 0.008368717, 0.04166839, 0.16666521,
            0.49999994,   1,           1};
  return llvm::map_to_vector(
      llvm::reverse(llvm::seq_inclusive(0, 13)),
      [](int power) { return 1 / std::tgamma(power + 1); });
}

/// exp(x) = 2^n exp(r), with r = x - n ln 2. Upstream's form is for f32 only,
/// and flushes subnormal results to zero.
static Value emitExp(ImplicitLocOpBuilder &b, Value x, bool hasLdexp) {
  auto type = cast<VectorType>(x.getType());
  bool isDouble = type.getElementType().isF64();
  int fractionBits = isDouble ? 52 : 23, bias = isDouble ? 1023 : 127;
  constexpr double kLn2 = llvm::numbers::ln2;
  constexpr double kLn2RoundingError = 2.3190468138462996e-17;
  double ln2High = isDouble ? kLn2 : static_cast<float>(kLn2);
  double ln2Low = kLn2 - ln2High + kLn2RoundingError;
  auto constant = [&](double value) { return constantLike(b, x, value); };
  auto fma = [&](Value lhs, Value rhs, Value addend) -> Value {
    return math::FmaOp::create(b, lhs, rhs, addend);
  };

  // At these limits the result is 0 or infinite. NaN passes through.
  for (auto [predicate, sign] : {std::pair(arith::CmpFPredicate::OLT, -1),
                                 std::pair(arith::CmpFPredicate::OGT, 1)}) {
    Value limit = constant(sign * 2 * bias * kLn2);
    x = arith::SelectOp::create(
        b, arith::CmpFOp::create(b, predicate, x, limit), limit, x);
  }
  // Adding this rounds to an integer, and leaves n + 2 bias in the low bits.
  Value shift = constant(std::ldexp(1.5, fractionBits) + 2 * bias);
  Value shifted = fma(x, constant(llvm::numbers::log2e), shift);
  Value n = arith::SubFOp::create(b, shifted, shift);
  Value r = fma(n, constant(-ln2Low), fma(n, constant(-ln2High), x));

  Value result;
  for (double each : getExpCoefficients(isDouble))
    result = result ? fma(result, r, constant(each)) : constant(each);

  VectorType bitsType =
      type.clone(b.getIntegerType(type.getElementTypeBitWidth()));
  auto integer = [&](int value) -> Value {
    Attribute element = b.getIntegerAttr(bitsType.getElementType(), value);
    return arith::ConstantOp::create(b,
                                     DenseElementsAttr::get(bitsType, element));
  };
  Value whole = arith::BitcastOp::create(b, bitsType, shifted);
  if (hasLdexp) {
    Value exponent = arith::SubIOp::create(
        b, whole, arith::BitcastOp::create(b, bitsType, shift));
    if (isDouble)
      exponent =
          arith::TruncIOp::create(b, type.clone(b.getI32Type()), exponent);
    return LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr("llvm.ldexp"),
                                         ValueRange{result, exponent})
        .getResult(0);
  }
  // 2^n may be out of range when the result is not, so it comes in two halves.
  Value half = arith::ShRUIOp::create(b, whole, integer(1));
  Value rest = arith::SubIOp::create(b, whole, half);
  for (Value exponent : {half, rest}) {
    Value bits = arith::ShLIOp::create(b, exponent, integer(fractionBits));
    result = arith::MulFOp::create(b, result,
                                   arith::BitcastOp::create(b, type, bits));
  }
  return result;
}

/// Upstream's polynomial takes every subnormal for the least normal number.
static Value emitLog(ImplicitLocOpBuilder &b, Value x,
                     function_ref<Value(Value)> upstream) {
  constexpr int kScaleBits = 24;
  Value isTiny = arith::CmpFOp::create(
      b, arith::CmpFPredicate::OLT, x,
      constantLike(b, x, std::numeric_limits<float>::min()));
  auto ifTiny = [&](double then, double otherwise) -> Value {
    Value first = constantLike(b, x, then);
    return arith::SelectOp::create(b, isTiny, first,
                                   constantLike(b, x, otherwise));
  };
  Value log = upstream(arith::MulFOp::create(b, x, ifTiny(1 << kScaleBits, 1)));
  return arith::SubFOp::create(b, log,
                               ifTiny(kScaleBits * llvm::numbers::ln2, 0));
}

/// Replaces `op`, perhaps by way of ops for upstream's patterns, which it adds
/// to `pending`.
static void approximate(Operation *op, bool hasLdexp,
                        SmallVectorImpl<Operation *> &pending) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value x = op->getOperand(0);
  auto type = cast<VectorType>(x.getType());
  bool isNarrow = type.getElementTypeBitWidth() < 32;
  if (isNarrow)
    x = arith::ExtFOp::create(b, type.clone(b.getF32Type()), x);
  auto upstream = [&](Value operand) -> Value {
    pending.push_back(b.create(op->getLoc(), op->getName().getIdentifier(),
                               operand, operand.getType()));
    return pending.back()->getResult(0);
  };

  Value result = x;
  if (std::optional<int> exponent = getSmallExponent(op)) {
    for (int i = 1; i < *exponent; ++i)
      result = arith::MulFOp::create(b, result, x);
  } else if (isa<math::ExpOp>(op)) {
    result = emitExp(b, x, hasLdexp);
  } else if (isa<math::LogOp>(op)) {
    result = emitLog(b, x, upstream);
  } else if (isa<math::ErfOp>(op)) {
    // Upstream's polynomial loses the sign of zero.
    result = math::CopySignOp::create(b, upstream(x), x);
  } else {
    result = upstream(x);
  }
  if (isNarrow)
    result = arith::TruncFOp::create(b, type, result);
  op->getResult(0).replaceAllUsesWith(result);
  op->erase();
}

/// Marks the kernel that holds `op`, if one does.
static void keepOrder(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  auto old =
      function ? function->getAttrOfType<ArrayAttr>("passthrough") : nullptr;
  if (!old)
    return;
  Builder b(op);
  SetVector<Attribute> all(old.begin(), old.end());
  all.insert(b.getStringAttr(codegen::kOrderedAttr));
  function->setAttr("passthrough", b.getArrayAttr(all.getArrayRef()));
}

namespace {

struct ApproximateMathPass
    : named::impl::CPUApproximateMathPassBase<ApproximateMathPass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> pending;
    getOperation().walk([&](Operation *op) {
      if (!cpu::isApproximated(op, hasFMA) ||
          !isa<VectorType>(op->getResultTypes()[0]))
        return;
      keepOrder(op);
      approximate(op, hasLdexp, pending);
    });
    RewritePatternSet patterns(&getContext());
    populateMathPolynomialApproximationPatterns(patterns,
                                                [](StringRef) { return true; });
    GreedyRewriteConfig config;
    config.setStrictness(GreedyRewriteStrictness::ExistingOps);
    (void)applyOpPatternsGreedily(pending, std::move(patterns), config);
  }
};

} // namespace
