// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Formulas in f64, written with C++'s operators.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_REAL_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_REAL_H

#include "Scalars.h"

namespace mlir::named::real {

/// An f64 value, or a constant that is built where it is used. Each operation
/// builds an op at the insertion point of a value's builder, so it needs one
/// operand that is a value.
class Real {
public:
  Real(double constant) : constant(constant) {}
  /// Converts `value`, a float or a signed integer.
  Real(OpBuilder &builder, Location loc, Value value);
  Real(Scalars &s, Value value) : Real(s.builder, s.loc, value) {}

  /// Converts to the compute type of `s`.
  Value in(Scalars &s) const;

  /// f64 arithmetic, at the place of the first value among `operands`.
  static Scalars getScalars(ArrayRef<Real> operands);

private:
  OpBuilder *builder = nullptr;
  LocationAttr loc;
  Value value;
  double constant = 0;
};

/// An i1 value. Both sides of `&&` and `||` are computed.
struct Condition {
  Scalars scalars;
  Value value;
};

Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator*(Real a, Real b);
Real operator/(Real a, Real b);
Real operator-(Real x);

/// None of these holds for NaN.
Condition operator==(Real a, Real b);
Condition operator<(Real a, Real b);
Condition operator<=(Real a, Real b);
Condition operator>(Real a, Real b);
Condition operator>=(Real a, Real b);

Condition operator&&(Condition a, Condition b);
Condition operator||(Condition a, Condition b);

Real select(Condition condition, Real a, Real b);

/// `a` where `condition` holds and `b` elsewhere, of which only one is run.
Real branch(Condition condition, function_ref<Real()> a,
            function_ref<Real()> b);

/// Starts from `initial`, and takes `step(k, previous)` for each k from `count`
/// down to 1. `count` is a small number, which is rounded down.
Real countDown(Real count, Real initial, function_ref<Real(Real, Real)> step);

/// The polynomial with two or more `coefficients`, the constant one first.
Real polynomial(Real x, ArrayRef<double> coefficients);

Real abs(Real x);
Real ceil(Real x);
Real copysign(Real magnitude, Real sign);
Real erf(Real x);
Real erfc(Real x);
Real exp(Real x);
Real expm1(Real x);
Real log(Real x);
Real log1p(Real x);
Real pow(Real x, uint64_t exponent);
/// To nearest, with ties to even.
Real round(Real x);
Real sin(Real x);
Real sqrt(Real x);
Real tan(Real x);

} // namespace mlir::named::real

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_REAL_H
