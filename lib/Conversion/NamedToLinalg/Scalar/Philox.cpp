// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Philox.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// The low and the high half of an i64.
static std::pair<Value, Value> splitWords(Scalars &words, Value value) {
  OpBuilder &b = words.builder;
  Value shift = words.make<arith::ConstantOp>(b.getI64IntegerAttr(32));
  Value high = b.createOrFold<arith::ShRUIOp>(words.loc, value, shift);
  return {b.createOrFold<arith::TruncIOp>(words.loc, words.type, value),
          b.createOrFold<arith::TruncIOp>(words.loc, words.type, high)};
}

Philox::Philox(Scalars &s, Value seed) {
  Scalars words(s.builder, s.loc, s.builder.getI32Type());
  auto [low, high] = splitWords(words, seed);
  for (unsigned round : llvm::seq(kRounds)) {
    auto bump = [&](Value key, uint32_t step) {
      return s.builder.createOrFold<arith::AddIOp>(
          s.loc, key, words.constant(double(step * round)));
    };
    keys.push_back({bump(low, 0x9E3779B9), bump(high, 0xBB67AE85)});
  }
}

RandomBits Philox::generate(Scalars &s, Value counter) const {
  Scalars words(s.builder, s.loc, s.builder.getI32Type());
  Scalars wide(s.builder, s.loc, s.builder.getI64Type());
  auto multiply = [&](Value word, uint32_t factor) {
    return splitWords(words,
                      wide.mul(wide.make<arith::ExtUIOp>(wide.type, word),
                               wide.constant(double(factor))));
  };
  auto mix = [&](Value a, Value b, Value c) {
    return words.make<arith::XOrIOp>(words.make<arith::XOrIOp>(a, b), c);
  };

  auto [low, high] = splitWords(words, counter);
  Value zero = words.constant(0.0);
  std::array<Value, 4> x = {low, high, zero, zero};
  for (auto [key0, key1] : keys) {
    auto [low0, high0] = multiply(x[0], 0xD2511F53);
    auto [low1, high1] = multiply(x[2], 0xCD9E8D57);
    x = {mix(high1, x[1], key0), low1, mix(high0, x[3], key1), low0};
  }
  return RandomBits(x);
}

Value RandomBits::getHalf(Scalars &s, unsigned half) const {
  Scalars wide(s.builder, s.loc, s.builder.getI64Type());
  auto widen = [&](unsigned word) {
    return wide.make<arith::ExtUIOp>(wide.type, words[2 * half + word]);
  };
  return wide.either(wide.make<arith::ShLIOp>(widen(0), wide.constant(32.0)),
                     widen(1));
}

Value RandomBits::getFraction(Scalars &s, unsigned precision,
                              unsigned half) const {
  unsigned first = 2 * half;
  Value bits = precision < 32 ? words[first] : getHalf(s, half);
  Scalars word(s.builder, s.loc, bits.getType());
  Value leading = word.make<arith::ShRUIOp>(
      bits,
      word.constant(double(word.type.getIntOrFloatBitWidth() - precision)));
  return s.mul(s.make<arith::SIToFPOp>(s.type, leading),
               s.constant(std::ldexp(1, -int(precision))));
}

Value RandomBits::getNormal(Scalars &s) const {
  unsigned precision = getPrecision(s.type);
  Value u = s.sub(s.constant(1.0), getFraction(s, precision));
  Value radius =
      s.make<math::SqrtOp>(s.mul(s.constant(-2.0), s.make<math::LogOp>(u)));
  Value angle = s.mul(s.constant(2 * llvm::numbers::pi),
                      getFraction(s, precision, /*half=*/1));
  return s.mul(radius, s.make<math::CosOp>(angle));
}
