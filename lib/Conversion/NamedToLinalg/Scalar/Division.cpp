// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Division.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;

/// Integer division traps on 0, and on -1 for the least dividend, so this gives
/// 1 in place of those.
static Value getSafeDivisor(Scalars &s, Value b) {
  Value traps = s.compare(Relation::Eq, b, 0.0);
  if (!s.isUnsigned())
    traps = s.either(traps, s.compare(Relation::Eq, b, -1.0));
  return s.select(traps, s.constant(1.0), b);
}

Value named::truncatedQuotient(Scalars &s, Value a, Value b) {
  if (s.isFloat())
    return s.make<math::TruncOp>(s.div(a, b));
  Value safe = getSafeDivisor(s, b);
  if (s.isUnsigned())
    return s.make<arith::DivUIOp>(a, safe);
  return s.select(s.compare(Relation::Eq, b, -1.0), s.neg(a),
                  s.make<arith::DivSIOp>(a, safe));
}

Value named::truncatedRemainder(Scalars &s, Value a, Value b) {
  if (s.isFloat())
    return s.make<arith::RemFOp>(a, b);
  Value safe = getSafeDivisor(s, b);
  return s.isUnsigned() ? s.make<arith::RemUIOp>(a, safe)
                        : s.make<arith::RemSIOp>(a, safe);
}

/// Whether the truncated remainder `rest` has another sign than the divisor.
static Value needsFlooring(Scalars &s, Value rest, Value divisor) {
  return s.both(s.isTrue(rest),
                s.make<arith::XOrIOp>(s.compare(Relation::Lt, rest, 0.0),
                                      s.compare(Relation::Lt, divisor, 0.0)));
}

Value named::flooredRemainder(Scalars &s, Value a, Value b) {
  Value rest = truncatedRemainder(s, a, b);
  return s.select(needsFlooring(s, rest, b), s.add(rest, b), rest);
}

Value named::flooredQuotient(Scalars &s, Value a, Value b) {
  if (s.isUnsigned())
    return truncatedQuotient(s, a, b);
  Value rest = truncatedRemainder(s, a, b);
  Value truncated =
      s.isFloat() ? s.div(s.sub(a, rest), b) : truncatedQuotient(s, a, b);
  Value floored = s.select(needsFlooring(s, rest, b),
                           s.sub(truncated, s.constant(1.0)), truncated);
  if (!s.isFloat())
    return floored;

  // As in Python: the quotient is whole up to rounding, and a zero is signed.
  Value exact = s.div(a, b), whole = s.make<math::FloorOp>(floored);
  whole = s.select(s.compare(Relation::Gt, s.sub(floored, whole), 0.5),
                   s.add(whole, s.constant(1.0)), whole);
  whole = s.select(s.isTrue(floored), whole,
                   s.make<math::CopySignOp>(s.constant(0.0), exact));
  return s.select(s.isTrue(b), whole, exact);
}
