// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Guards integer division, which can make the processor trap.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::named {
#define GEN_PASS_DEF_GUARDDIVISIONSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// Whether `condition` is `value == 0`, perhaps or something else.
static bool holdsForZero(Value condition, Value value) {
  auto isTest = [&](Value test) {
    auto compare = test.getDefiningOp<arith::CmpIOp>();
    return compare && compare.getPredicate() == arith::CmpIPredicate::eq &&
           compare.getLhs() == value &&
           matchPattern(compare.getRhs(), m_Zero());
  };
  auto either = condition.getDefiningOp<arith::OrIOp>();
  return either ? llvm::any_of(either->getOperands(), isTest)
                : isTest(condition);
}

/// Whether `divisor` is a constant other than 0, or has one in place of 0.
static bool isNonZero(Value divisor) {
  auto select = divisor.getDefiningOp<arith::SelectOp>();
  return matchPattern(divisor, m_NonZero()) ||
         (select && matchPattern(select.getTrueValue(), m_NonZero()) &&
          holdsForZero(select.getCondition(), select.getFalseValue()));
}

static void guardDivision(Operation *op) {
  bool isSigned = isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
                      arith::FloorDivSIOp, index::DivSOp, index::RemSOp,
                      index::CeilDivSOp, index::FloorDivSOp>(op);
  if (!isSigned && !isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp,
                        index::DivUOp, index::RemUOp, index::CeilDivUOp>(op))
    return;
  Value divisor = op->getOperand(1);
  Type type = divisor.getType();
  APInt known;
  if (!type.isIntOrIndex() || (matchPattern(divisor, m_ConstantInt(&known)) &&
                               !known.isZero() && !known.isAllOnes()))
    return;

  ImplicitLocOpBuilder builder(op->getLoc(), op);
  unsigned bits = type.isIndex() ? IndexType::kInternalStorageBitWidth
                                 : type.getIntOrFloatBitWidth();
  auto constant = [&](const APInt &value) -> Value {
    return arith::ConstantOp::create(builder, IntegerAttr::get(type, value));
  };
  auto equals = [&](Value value, const APInt &other) -> Value {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, value,
                                 constant(other));
  };
  if (!isNonZero(divisor)) {
    // Not a comparison itself, whose operands would be added to the message.
    Value isValid = arith::XOrIOp::create(
        builder, equals(divisor, APInt::getZero(bits)),
        arith::ConstantOp::create(builder, builder.getBoolAttr(true)));
    cf::AssertOp::create(builder, isValid, "integer division by zero");
  }
  if (!isSigned)
    return;
  // Dividing the least integer by 1 gives what dividing by -1 wraps to.
  Value overflows = arith::AndIOp::create(
      builder, equals(op->getOperand(0), APInt::getSignedMinValue(bits)),
      equals(divisor, APInt::getAllOnes(bits)));
  op->setOperand(1, arith::SelectOp::create(builder, overflows,
                                            constant(APInt(bits, 1)), divisor));
}

namespace {

struct GuardDivisionsPass
    : named::impl::GuardDivisionsPassBase<GuardDivisionsPass> {
  void runOnOperation() override { getOperation().walk(guardDivision); }
};

} // namespace
