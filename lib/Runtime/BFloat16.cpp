// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rounding to bf16 by integer arithmetic, since a cast would call itself.

#include "named/Runtime/BFloat16.h"

#include <cmath>
#include <cstdint>

using namespace mlir::named;

runtime::BF16Bits runtime::roundFloatToBF16(float value) {
  auto bits = __builtin_bit_cast(uint32_t, value);
  if (std::isnan(value))
    bits |= 0x400000;
  else
    bits += 0x7fff + ((bits >> 16) & 1);
  return __builtin_bit_cast(BF16Bits, static_cast<uint16_t>(bits >> 16));
}

runtime::BF16Bits runtime::roundDoubleToBF16(double value) {
  // Rounding to odd first keeps the second rounding from seeing a false tie.
  auto narrow = static_cast<float>(value);
  auto bits = __builtin_bit_cast(uint32_t, narrow);
  if (std::fabs(narrow) > std::fabs(value))
    --bits;
  if (narrow != value)
    bits |= 1;
  return roundFloatToBF16(__builtin_bit_cast(float, bits));
}
