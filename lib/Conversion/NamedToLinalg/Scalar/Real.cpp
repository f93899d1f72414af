// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Real.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::real;

Real::Real(OpBuilder &builder, Location loc, Value value)
    : builder(&builder), loc(loc),
      value(Scalars(builder, loc, value.getType())
                .convert(value, builder.getF64Type())) {}

Value Real::in(Scalars &s) const {
  if (!value)
    return s.constant(constant);
  return Scalars(s.builder, s.loc, value.getType()).convert(value, s.element);
}

Scalars Real::getScalars(ArrayRef<Real> operands) {
  const Real *found =
      llvm::find_if(operands, [](const Real &x) { return x.builder; });
  assert(found != operands.end() && "all operands are constants");
  return {*found->builder, found->loc, found->value.getType()};
}

template <typename Op>
static Real apply(ArrayRef<Real> operands) {
  Scalars s = Real::getScalars(operands);
  auto values = llvm::map_to_vector(operands, [&](Real x) { return x.in(s); });
  return {s, s.make<Op>(s.type, values)};
}

static Condition compare(Relation relation, Real a, Real b) {
  Scalars s = Real::getScalars({a, b});
  return {s, s.compare(relation, a.in(s), b.in(s))};
}

Real real::operator+(Real a, Real b) { return apply<arith::AddFOp>({a, b}); }
Real real::operator-(Real a, Real b) { return apply<arith::SubFOp>({a, b}); }
Real real::operator*(Real a, Real b) { return apply<arith::MulFOp>({a, b}); }
Real real::operator/(Real a, Real b) { return apply<arith::DivFOp>({a, b}); }
Real real::operator-(Real x) { return apply<arith::NegFOp>(x); }

Condition real::operator==(Real a, Real b) {
  return compare(Relation::Eq, a, b);
}
Condition real::operator<(Real a, Real b) {
  return compare(Relation::Lt, a, b);
}
Condition real::operator<=(Real a, Real b) {
  return compare(Relation::Le, a, b);
}
Condition real::operator>(Real a, Real b) { return b < a; }
Condition real::operator>=(Real a, Real b) { return b <= a; }

Condition real::operator&&(Condition a, Condition b) {
  return {a.scalars, a.scalars.both(a.value, b.value)};
}
Condition real::operator||(Condition a, Condition b) {
  return {a.scalars, a.scalars.either(a.value, b.value)};
}

Real real::select(Condition condition, Real a, Real b) {
  Scalars &s = condition.scalars;
  return {s, s.select(condition.value, a.in(s), b.in(s))};
}

/// Ends the one block of `region` with the value that `body` builds there.
static void fill(Scalars &s, Region &region, function_ref<Real()> body) {
  OpBuilder::InsertionGuard guard(s.builder);
  s.builder.setInsertionPointToStart(&region.front());
  scf::YieldOp::create(s.builder, s.loc, body().in(s));
}

Real real::branch(Condition condition, function_ref<Real()> a,
                  function_ref<Real()> b) {
  Scalars &s = condition.scalars;
  auto op = scf::IfOp::create(s.builder, s.loc, s.type, condition.value,
                              /*withElseRegion=*/true);
  fill(s, op.getThenRegion(), a);
  fill(s, op.getElseRegion(), b);
  return {s, op.getResult(0)};
}

Real real::countDown(Real count, Real initial,
                     function_ref<Real(Real, Real)> step) {
  Scalars s = Real::getScalars({count, initial});
  Scalars counter(s.builder, s.loc, s.builder.getI32Type());
  Value end = s.make<arith::FPToSIOp>(counter.type, count.in(s));
  auto loop = scf::ForOp::create(s.builder, s.loc, counter.constant(0.0), end,
                                 counter.constant(1.0), initial.in(s));
  fill(s, loop.getRegion(), [&] {
    return step({s, counter.sub(end, loop.getInductionVar())},
                {s, loop.getRegionIterArg(0)});
  });
  return {s, loop.getResult(0)};
}

Real real::polynomial(Real x, ArrayRef<double> coefficients) {
  Real sum = coefficients.back();
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = apply<math::FmaOp>({sum, x, coefficient});
  return sum;
}

Real real::pow(Real x, uint64_t exponent) {
  constexpr uint64_t kMostMultiplied = 256;
  if (exponent == 0 || exponent > kMostMultiplied)
    return apply<math::PowFOp>({x, double(exponent)});
  if (exponent == 1)
    return x;
  Real root = pow(x, exponent / 2);
  return exponent % 2 ? root * root * x : root * root;
}

Real real::copysign(Real magnitude, Real sign) {
  return apply<math::CopySignOp>({magnitude, sign});
}
Real real::abs(Real x) { return apply<math::AbsFOp>(x); }
Real real::ceil(Real x) { return apply<math::CeilOp>(x); }
Real real::erf(Real x) { return apply<math::ErfOp>(x); }
Real real::erfc(Real x) { return apply<math::ErfcOp>(x); }
Real real::exp(Real x) { return apply<math::ExpOp>(x); }
Real real::expm1(Real x) { return apply<math::ExpM1Op>(x); }
Real real::log(Real x) { return apply<math::LogOp>(x); }
Real real::log1p(Real x) { return apply<math::Log1pOp>(x); }
Real real::round(Real x) { return apply<math::RoundEvenOp>(x); }
Real real::sin(Real x) { return apply<math::SinOp>(x); }
Real real::sqrt(Real x) { return apply<math::SqrtOp>(x); }
Real real::tan(Real x) { return apply<math::TanOp>(x); }
