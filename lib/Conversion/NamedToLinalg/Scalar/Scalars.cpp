// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Scalars.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

Type named::getComputeType(Type type) {
  if (isa<Float16Type, BFloat16Type>(type))
    return Float32Type::get(type.getContext());
  if (type.isUnsignedInteger())
    return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
  return type;
}

Value Scalars::load(Value stored) {
  Type to = getComputeType(stored.getType());
  if (to == stored.getType())
    return stored;
  if (isa<FloatType>(to))
    return make<arith::ExtFOp>(to, stored);
  return UnrealizedConversionCastOp::create(builder, loc, to, stored)
      .getResult(0);
}

Value Scalars::store(Value computed, Type to) {
  if (to == computed.getType())
    return computed;
  if (isa<FloatType>(to))
    return make<arith::TruncFOp>(to, computed);
  return UnrealizedConversionCastOp::create(builder, loc, to, computed)
      .getResult(0);
}

Value Scalars::convert(Value value, Type to) {
  if (to.isInteger(1))
    return isTrue(value);
  Type target = getComputeType(to);
  if (!isFloat() || isa<FloatType>(target))
    return convertScalarToDtype(builder, loc, value, target, isUnsigned());

  // LLVM leaves a float that does not fit as poison, so those become the least
  // integer, as they do on x86. Short integers wrap from 32 bits.
  unsigned width = std::max(target.getIntOrFloatBitWidth(), 32U);
  Scalars wide(builder, loc, builder.getIntegerType(width));
  Value fits = compare(Relation::Lt, abs(value), std::ldexp(1, int(width) - 1));
  Value whole = select(fits, make<arith::FPToSIOp>(wide.type, value),
                       wide.extreme(/*greatest=*/false));
  return wide.convert(whole, to);
}

Value Scalars::fromIndex(Value count) {
  return builder.createOrFold<arith::SIToFPOp>(
      loc, type,
      builder.createOrFold<arith::IndexCastOp>(loc, builder.getI64Type(),
                                               count));
}

Value Scalars::constant(Attribute number) {
  auto integer = dyn_cast<IntegerAttr>(number);
  if (!integer)
    return constant(cast<FloatAttr>(number).getValueAsDouble());
  if (isFloat())
    return constant(double(integer.getInt()));
  return make<arith::ConstantOp>(builder.getIntegerAttr(
      type, integer.getValue().trunc(type.getIntOrFloatBitWidth())));
}

Value Scalars::constant(double value) {
  if (isFloat())
    return make<arith::ConstantOp>(builder.getFloatAttr(type, value));
  return constant(builder.getI64IntegerAttr(int64_t(value)));
}

Value Scalars::extreme(bool greatest) {
  if (isFloat())
    return constant(greatest ? HUGE_VAL : -HUGE_VAL);
  unsigned width = type.getIntOrFloatBitWidth();
  APSInt value = greatest ? APSInt::getMaxValue(width, isUnsigned())
                          : APSInt::getMinValue(width, isUnsigned());
  return make<arith::ConstantOp>(builder.getIntegerAttr(type, value));
}

Value Scalars::add(Value lhs, Value rhs) {
  if (type.isInteger(1))
    return either(lhs, rhs);
  return isFloat() ? make<arith::AddFOp>(lhs, rhs)
                   : make<arith::AddIOp>(lhs, rhs);
}

Value Scalars::sub(Value lhs, Value rhs) {
  return isFloat() ? make<arith::SubFOp>(lhs, rhs)
                   : make<arith::SubIOp>(lhs, rhs);
}

Value Scalars::mul(Value lhs, Value rhs) {
  return isFloat() ? make<arith::MulFOp>(lhs, rhs)
                   : make<arith::MulIOp>(lhs, rhs);
}

Value Scalars::neg(Value value) {
  return isFloat() ? make<arith::NegFOp>(value) : sub(constant(0.0), value);
}

Value Scalars::abs(Value value) {
  if (isFloat())
    return make<math::AbsFOp>(value);
  return isUnsigned() ? value : max(value, neg(value));
}

Value Scalars::max(Value lhs, Value rhs) {
  if (isFloat())
    return make<arith::MaximumFOp>(lhs, rhs);
  return isUnsigned() ? make<arith::MaxUIOp>(lhs, rhs)
                      : make<arith::MaxSIOp>(lhs, rhs);
}

Value Scalars::min(Value lhs, Value rhs) {
  if (isFloat())
    return make<arith::MinimumFOp>(lhs, rhs);
  return isUnsigned() ? make<arith::MinUIOp>(lhs, rhs)
                      : make<arith::MinSIOp>(lhs, rhs);
}

Value Scalars::compare(Relation relation, Value lhs, Value rhs) {
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  // In the order of `Relation`.
  constexpr F kFloat[] = {F::OEQ, F::UNE, F::OLT, F::OLE, F::OGT, F::OGE};
  constexpr I kSigned[] = {I::eq, I::ne, I::slt, I::sle, I::sgt, I::sge};
  constexpr I kUnsigned[] = {I::eq, I::ne, I::ult, I::ule, I::ugt, I::uge};
  auto index = unsigned(relation);
  if (isFloat())
    return make<arith::CmpFOp>(kFloat[index], lhs, rhs);
  return make<arith::CmpIOp>((isUnsigned() ? kUnsigned : kSigned)[index], lhs,
                             rhs);
}

Value Scalars::isInfinite(Value value) {
  if (!isFloat())
    return make<arith::ConstantOp>(builder.getBoolAttr(false));
  return compare(Relation::Eq, abs(value), HUGE_VAL);
}

Value Scalars::negate(Value condition) {
  return make<arith::XOrIOp>(
      condition, make<arith::ConstantOp>(builder.getBoolAttr(true)));
}
