// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that make a tensor.

#include "OpLowering.h"
#include "named/Dialect/Named/IR/CreationOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

static Value lowerSplat(OpLowering &l, Attribute number) {
  Scalars &s = l.scalars;
  // linalg.fill takes no unsigned type; `toResult` converts to that.
  Value value = s.constant(number);
  if (s.isFloat())
    value = s.store(value, s.element);
  return l.toResult(l.fill(l.resultAxes(), value));
}

static Value lowerConstant(OpLowering &l, ConstantOp op) {
  ElementsAttr value = op.getValue();
  if (!l.scalars.element.isUnsignedInteger())
    return l.scalars.make<arith::ConstantOp>(cast<TypedAttr>(value));

  auto type = RankedTensorType::get(op.getType().getShape(), l.scalars.type);
  TypedAttr signless;
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    signless = dense.bitcast(l.scalars.type).reshape(type);
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    signless = DenseResourceElementsAttr::get(type, resource.getRawHandle());
  if (!signless) {
    op.emitOpError("of ui8 must be dense to be lowered");
    return nullptr;
  }
  View view = l.resultLayout();
  view.tensor = l.scalars.make<arith::ConstantOp>(signless);
  return l.toResult(view);
}

namespace {
/// Philox4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3",
/// 2011), on 32-bit words.
class Philox {
public:
  /// Computes the round keys, once for all elements.
  Philox(OpLowering &l, Value seed) {
    Scalars words(l.builder, l.loc, l.builder.getI32Type());
    auto [low, high] = splitWords(words, seed);
    for (unsigned round : llvm::seq(kRounds)) {
      auto bump = [&](Value key, uint32_t step) {
        return l.builder.createOrFold<arith::AddIOp>(
            l.loc, key, words.constant(double(step * round)));
      };
      keys.push_back({bump(low, 0x9E3779B9), bump(high, 0xBB67AE85)});
    }
  }

  std::array<Value, 4> generate(Scalars &inner, Value counter) const {
    Scalars words(inner.builder, inner.loc, inner.builder.getI32Type());
    Scalars wide(inner.builder, inner.loc, inner.builder.getI64Type());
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
    return x;
  }

private:
  static constexpr unsigned kRounds = 10;

  /// The low and the high half of an i64.
  static std::pair<Value, Value> splitWords(Scalars &words, Value value) {
    OpBuilder &b = words.builder;
    Value shift = words.make<arith::ConstantOp>(b.getI64IntegerAttr(32));
    Value high = b.createOrFold<arith::ShRUIOp>(words.loc, value, shift);
    return {b.createOrFold<arith::TruncIOp>(words.loc, words.type, value),
            b.createOrFold<arith::TruncIOp>(words.loc, words.type, high)};
  }

  SmallVector<std::pair<Value, Value>, kRounds> keys;
};
} // namespace

/// The leading bits of the words `first` and `second`, as many as `precision`
/// holds exactly, as a fraction in [0, 1) of the compute type.
static Value toFraction(Scalars &s, Value first, Value second, Type precision) {
  int bits = int(cast<FloatType>(precision).getFPMantissaWidth());
  Scalars word(s.builder, s.loc, s.builder.getIntegerType(bits < 32 ? 32 : 64));
  if (bits >= 32)
    first = word.either(
        word.make<arith::ShLIOp>(word.make<arith::ExtUIOp>(word.type, first),
                                 word.constant(32.0)),
        word.make<arith::ExtUIOp>(word.type, second));
  Value leading = word.make<arith::ShRUIOp>(
      first, word.constant(double(word.type.getIntOrFloatBitWidth() - bits)));
  return s.mul(s.make<arith::SIToFPOp>(s.type, leading),
               s.constant(std::ldexp(1, -bits)));
}

static Value
lowerRandom(OpLowering &l, IntegerAttr seed,
            function_ref<Value(Scalars &, ArrayRef<Value>)> distribute) {
  Philox philox(l, ShapedType::isDynamic(seed.getInt())
                       ? l.scalars.make<arith::IndexCastOp>(
                             seed.getType(), l.op->getOperands().back())
                       : l.scalars.make<arith::ConstantOp>(seed));
  Axes axes = l.resultAxes();
  return l.toResult(l.mapToResult({}, [&](Scalars &s, ValueRange) {
    return distribute(s, philox.generate(s, l.getPosition(s, axes, axes)));
  }));
}

static Value uniform(Scalars &s, ArrayRef<Value> x) {
  return toFraction(s, x[0], x[1], s.element);
}

static Value normal(Scalars &s, ArrayRef<Value> x) {
  Value u = s.sub(s.constant(1.0), toFraction(s, x[0], x[1], s.type));
  Value radius =
      s.make<math::SqrtOp>(s.mul(s.constant(-2.0), s.make<math::LogOp>(u)));
  Value angle = s.mul(s.constant(2 * llvm::numbers::pi),
                      toFraction(s, x[2], x[3], s.type));
  return s.mul(radius, s.make<math::CosOp>(angle));
}

void named::addCreationLowerings(LoweringTable &table) {
  table.add<EmptyOp>([](OpLowering &l, EmptyOp) {
    return l.toResult(l.empty(l.resultAxes(), l.scalars.element));
  });
  table.add<ZerosOp>([](OpLowering &l, ZerosOp) {
    return lowerSplat(l, l.builder.getI64IntegerAttr(0));
  });
  table.add<OnesOp>([](OpLowering &l, OnesOp) {
    return lowerSplat(l, l.builder.getI64IntegerAttr(1));
  });
  table.add<FullOp>(
      [](OpLowering &l, FullOp op) { return lowerSplat(l, op.getValue()); });
  table.add<ConstantOp>(lowerConstant);
  table.add<RandOp>([](OpLowering &l, RandOp op) {
    return lowerRandom(l, op.getSeedAttr(), uniform);
  });
  table.add<RandnOp>([](OpLowering &l, RandnOp op) {
    return lowerRandom(l, op.getSeedAttr(), normal);
  });
}
