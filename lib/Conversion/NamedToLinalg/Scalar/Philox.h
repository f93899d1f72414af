// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The random bits of each element, and the standard values made from them.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_PHILOX_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_PHILOX_H

#include "Scalars.h"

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

/// Philox4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3",
/// 2011).
class Philox {
public:
  /// Computes the round keys from the i64 `seed`, once for all elements.
  Philox(Scalars &s, Value seed);

  /// The bits for the i64 `counter`.
  RandomBits generate(Scalars &s, Value counter) const;

private:
  static constexpr unsigned kRounds = 10;
  SmallVector<std::pair<Value, Value>, kRounds> keys;
};

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_PHILOX_H
