// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The random bits of each element, and the standard values made from them.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_PHILOX_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_PHILOX_H

#include "OpLowering.h"

namespace mlir::named {

/// 128 random bits, as four i32 words.
class RandomBits {
public:
  explicit RandomBits(const std::array<Value, 4> &words) : words(words) {}

  /// The first or second 64 bits, as an i64.
  Value getHalf(Scalars &s, unsigned half) const;

  /// The leading `precision` bits of a half, as a fraction in [0, 1) of the
  /// compute type, which must hold that many.
  Value getFraction(Scalars &s, unsigned precision, unsigned half = 0) const;

  /// A standard normal value of the compute type.
  Value getNormal(Scalars &s) const;

private:
  std::array<Value, 4> words;
};

/// The bits of precision of the float `type`.
inline unsigned getPrecision(Type type) {
  return cast<FloatType>(type).getFPMantissaWidth();
}

/// The op's result, where `body` computes each element from its bits and the
/// elements of `inputs`, with the arithmetic of the result's element type. A
/// dynamic `seed` is the op's last operand.
Value lowerRandom(
    OpLowering &l, IntegerAttr seed, ArrayRef<View> inputs,
    function_ref<Value(Scalars &, const RandomBits &, ValueRange)> body);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_PHILOX_H
