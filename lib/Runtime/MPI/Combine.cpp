// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MPI's own reductions lack f16 and bf16, leave NaN to chance, and need not
// give each rank the same bits.

#include "Combine.h"

#include "named/Runtime/BFloat16.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

using namespace mlir::named;
using runtime::Combiner;

namespace {

enum class By { Sum, Prod, Max, Min };

struct BFloat16 {
  explicit BFloat16(float value)
      : bits(__builtin_bit_cast(uint16_t, runtime::roundFloatToBF16(value))) {}
  explicit operator float() const {
    return __builtin_bit_cast(float, uint32_t{bits} << 16);
  }
  uint16_t bits;
};

/// An i1 in memory, where any byte but 0 is true.
struct Bit {
  explicit Bit(uint8_t value) : byte(value) {}
  explicit operator uint8_t() const { return byte != 0; }
  uint8_t byte;
};

} // namespace

template <By Kind, typename T>
static T apply(T a, T b) {
  if constexpr (Kind == By::Sum || Kind == By::Prod) {
    // Unsigned integers wrap around.
    using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    auto x = static_cast<Wide>(a), y = static_cast<Wide>(b);
    return static_cast<T>(Kind == By::Sum ? x + y : x * y);
  } else {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b))
        return a + b;
      // -0 counts as less than +0.
      if (a == b)
        return std::signbit(a) == (Kind == By::Min) ? a : b;
    }
    return Kind == By::Max ? std::max(a, b) : std::min(a, b);
  }
}

template <By Kind, typename Stored, typename Computed>
static void combine(void *to, const void *const *parts, size_t numParts,
                    size_t count) {
  constexpr size_t kBlock = 512;
  Computed totals[kBlock];
  for (size_t start = 0; start < count; start += kBlock) {
    size_t length = std::min(kBlock, count - start);
    const Stored *from = static_cast<const Stored *>(parts[0]) + start;
    for (size_t i = 0; i < length; ++i)
      totals[i] = static_cast<Computed>(from[i]);
    for (size_t part = 1; part < numParts; ++part) {
      from = static_cast<const Stored *>(parts[part]) + start;
      for (size_t i = 0; i < length; ++i)
        totals[i] = apply<Kind>(totals[i], static_cast<Computed>(from[i]));
    }
    for (size_t i = 0; i < length; ++i)
      static_cast<Stored *>(to)[start + i] = static_cast<Stored>(totals[i]);
  }
}

template <typename Stored, typename Computed = Stored>
static Combiner choose(std::string_view by) {
  constexpr bool kIsBit = std::is_same_v<Stored, Bit>;
  if (by == "sum")
    return combine < kIsBit ? By::Max : By::Sum, Stored, Computed > ;
  if (by == "prod")
    return combine<By::Prod, Stored, Computed>;
  if (by == "max")
    return combine<By::Max, Stored, Computed>;
  return by == "min" ? combine<By::Min, Stored, Computed> : nullptr;
}

Combiner runtime::findCombiner(std::string_view element, std::string_view by) {
  constexpr std::pair<std::string_view, Combiner (*)(std::string_view)>
      kElements[] = {
          {"f32", choose<float>},           {"f64", choose<double>},
          {"f16", choose<_Float16, float>}, {"bf16", choose<BFloat16, float>},
          {"i1", choose<Bit, uint8_t>},     {"ui8", choose<uint8_t>},
          {"i8", choose<int8_t>},           {"i16", choose<int16_t>},
          {"i32", choose<int32_t>},         {"i64", choose<int64_t>},
      };
  for (auto [name, chooseBy] : kElements)
    if (name == element)
      return chooseBy(by);
  return nullptr;
}
