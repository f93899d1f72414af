// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Arithmetic on single elements, for any element type.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_SCALARS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_SCALARS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::named {

/// The type that elements of `type` are computed in: f32 for the shorter
/// floats, and signless integers.
Type getComputeType(Type type);

enum class Relation : uint8_t { Eq, Ne, Lt, Le, Gt, Ge };

/// Builds arithmetic on the compute type of one element type.
class Scalars {
public:
  Scalars(OpBuilder &builder, Location loc, Type element)
      : builder(builder), loc(loc), element(element),
        type(getComputeType(element)) {}

  template <typename Op, typename... Args>
  Value make(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }

  bool isFloat() const { return isa<FloatType>(type); }
  bool isUnsigned() const {
    return element.isUnsignedInteger() || element.isInteger(1);
  }

  /// Converts between any element type and its compute type.
  Value load(Value stored);
  Value store(Value computed, Type to);

  /// `value` in the compute type of `to`, as `named.cast` defines it.
  Value convert(Value value, Type to);

  /// The `index` value `count` in the compute type, which is a float.
  Value fromIndex(Value count);

  /// An integer or float attribute, in the compute type.
  Value constant(Attribute number);
  Value constant(double value);
  /// The least or greatest value; for floats, an infinity.
  Value extreme(bool greatest);

  Value add(Value lhs, Value rhs);
  Value sub(Value lhs, Value rhs);
  Value mul(Value lhs, Value rhs);
  /// For floats only.
  Value div(Value lhs, Value rhs) { return make<arith::DivFOp>(lhs, rhs); }
  Value neg(Value value);
  Value abs(Value value);
  /// Both propagate NaN.
  Value max(Value lhs, Value rhs);
  Value min(Value lhs, Value rhs);
  /// A faster `max` of floats, which ignores the sign of zero.
  Value looseMax(Value lhs, Value rhs) {
    return make<arith::MaximumFOp>(lhs, rhs, arith::FastMathFlags::nsz);
  }

  /// With a NaN, only `Ne` holds.
  Value compare(Relation relation, Value lhs, Value rhs);
  Value compare(Relation relation, Value lhs, double rhs) {
    return compare(relation, lhs, constant(rhs));
  }
  Value isTrue(Value value) { return compare(Relation::Ne, value, 0.0); }
  Value isNan(Value value) { return compare(Relation::Ne, value, value); }
  Value isInfinite(Value value);
  Value select(Value condition, Value lhs, Value rhs) {
    return make<arith::SelectOp>(condition, lhs, rhs);
  }
  Value both(Value lhs, Value rhs) { return make<arith::AndIOp>(lhs, rhs); }
  Value either(Value lhs, Value rhs) { return make<arith::OrIOp>(lhs, rhs); }
  Value negate(Value condition);

  OpBuilder &builder;
  const Location loc;
  const Type element, type;
};

/// Combines an accumulator with a further element.
using Combine = Value (Scalars::*)(Value, Value);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_SCALARS_H
