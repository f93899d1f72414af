// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The arithmetic intrinsics that libdevice and conversions use. Those that the
// hardware approximates are as exact as the host's math library makes them.

#include "Operations.h"

#include "llvm/ADT/bit.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

using namespace mlir::named::emulator;
using llvm::bit_cast;

template <typename T, size_t... Index, typename Function>
static Operation lift(Function function, std::index_sequence<Index...>) {
  return {[=](Slot *slots) { slots->set(function(slots[Index].get<T>()...)); }};
}

/// The operation that applies `function` to `Arity` operands of type `T`.
template <typename T, size_t Arity = 1, typename Function>
static Operation lift(Function function) {
  return lift<T>(function, std::make_index_sequence<Arity>());
}

template <typename T>
static T flush(T value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(T(0), value)
                                                : value;
}

static Operation withRounding(int mode, Operation operation) {
  if (mode == FE_TONEAREST)
    return operation;
  return {[mode, run = std::move(operation.run)](Slot *slots) {
    int outer = std::fegetround();
    std::fesetround(mode);
    run(slots);
    std::fesetround(outer);
  }};
}

/// Adds `name` for f32, with and without `.ftz`, and for f64.
template <size_t Arity = 1, typename Function>
static void addFloats(OperationTable &table, const std::string &name,
                      Function function, int mode = FE_TONEAREST) {
  Operation single = withRounding(mode, lift<float, Arity>(function));
  Operation flushing = {[run = single.run](Slot *slots) {
    for (size_t i = 0; i < Arity; ++i)
      slots[i].set(flush(slots[i].get<float>()));
    run(slots);
    slots->set(flush(slots->get<float>()));
  }};
  // LLVM spells the type in either way, depending on the intrinsic.
  table[name + ".f"] = table[name + ".f32"] = single;
  table[name + ".ftz.f"] = table[name + ".ftz.f32"] = flushing;
  table[name + ".d"] = table[name + ".f64"] =
      withRounding(mode, lift<double, Arity>(function));
}

static void addRounded(OperationTable &table, const std::string &suffix,
                       int mode) {
  addFloats<2>(table, "add" + suffix, std::plus<>(), mode);
  addFloats<2>(table, "mul" + suffix, std::multiplies<>(), mode);
  addFloats<2>(table, "div" + suffix, std::divides<>(), mode);
  addFloats<3>(
      table, "fma" + suffix,
      [](auto a, auto b, auto c) { return std::fma(a, b, c); }, mode);
  addFloats(table, "rcp" + suffix, [](auto x) { return 1 / x; }, mode);
  addFloats(table, "sqrt" + suffix, [](auto x) { return std::sqrt(x); }, mode);

  auto toInteger = [](auto x) -> int32_t {
    if (std::isnan(x))
      return sizeof(x) == sizeof(double) ? INT32_MIN : 0;
    return std::clamp<double>(std::nearbyint(x), INT32_MIN, INT32_MAX);
  };
  table["f2i" + suffix] = withRounding(mode, lift<float>(toInteger));
  table["d2i" + suffix] = withRounding(mode, lift<double>(toInteger));
}

/// The f64 approximations that flush see and give only the upper 32 bits.
static Operation makeCoarse(double (*function)(double)) {
  return lift<double>([=](double x) {
    auto cut = [](double value) {
      return bit_cast<double>(bit_cast<uint64_t>(flush(value)) >> 32 << 32);
    };
    return std::isnan(x) ? x : cut(function(cut(x)));
  });
}

static void addApproximations(OperationTable &table) {
  addFloats(table, "ex2.approx", [](auto x) { return std::exp2(x); });
  addFloats(table, "lg2.approx", [](auto x) { return std::log2(x); });
  addFloats(table, "sin.approx", [](auto x) { return std::sin(x); });
  addFloats(table, "cos.approx", [](auto x) { return std::cos(x); });
  addFloats(table, "sqrt.approx", [](auto x) { return std::sqrt(x); });
  addFloats(table, "rsqrt.approx",
            [](auto x) -> decltype(x) { return 1 / std::sqrt(double{x}); });
  addFloats(table, "rcp.approx", [](auto x) { return 1 / x; });
  // The reciprocal of a divisor above 2^126 is flushed.
  addFloats<2>(table, "div.approx", [](auto a, auto b) {
    return std::fabs(b) > 0x1p126F ? a * flush(1 / b) : a / b;
  });
  table["div.full"] = table["div.rn.f"];
  table["rcp.approx.ftz.d"] = makeCoarse([](double x) { return 1 / x; });
  table["rsqrt.approx.ftz.d"] =
      makeCoarse([](double x) { return 1 / std::sqrt(x); });
}

void mlir::named::emulator::addMathOperations(OperationTable &table) {
  addRounded(table, ".rn", FE_TONEAREST);
  addRounded(table, ".rz", FE_TOWARDZERO);
  addRounded(table, ".rm", FE_DOWNWARD);
  addRounded(table, ".rp", FE_UPWARD);
  addApproximations(table);

  addFloats(table, "fabs", [](auto x) { return std::fabs(x); });
  addFloats(table, "floor", [](auto x) { return std::floor(x); });
  addFloats(table, "ceil", [](auto x) { return std::ceil(x); });
  addFloats(table, "trunc", [](auto x) { return std::trunc(x); });
  // It becomes `cvt.rni`, so ties go to even.
  addFloats(table, "round", [](auto x) { return std::nearbyint(x); });
  addFloats(table, "saturate", [](auto x) {
    return x > 1 ? 1 : x > 0 ? x : 0;
  });
  addFloats<2>(table, "fmin", [](auto a, auto b) { return std::fmin(a, b); });
  addFloats<2>(table, "fmax", [](auto a, auto b) { return std::fmax(a, b); });

  table["d2i.lo"] = lift<uint64_t>([](uint64_t x) -> uint32_t { return x; });
  table["d2i.hi"] =
      lift<uint64_t>([](uint64_t x) -> uint32_t { return x >> 32; });
  table["lohi.i2d"] = lift<uint32_t, 2>(
      [](uint64_t low, uint64_t high) { return high << 32 | low; });
  table["mulhi.ui"] = lift<uint32_t, 2>(
      [](uint64_t a, uint64_t b) -> uint32_t { return a * b >> 32; });
  // To nearest, with ties away from zero.
  table["f2tf32.rna"] = lift<float>([](float x) -> uint32_t {
    return (std::isnan(x) ? INT32_MAX : bit_cast<uint32_t>(x) + 0x1000) &
           ~uint32_t{0x1fff};
  });
}
