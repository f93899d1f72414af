// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The domain of each distribution, and how its values come from random bits.

#include "OpLowering.h"
#include "Scalar/Philox.h"
#include "Scalar/Real.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/RandomOps.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;
using real::Condition;
using real::Real;

using Parameters = ArrayRef<Real>;
using Domain = function_ref<Condition(Parameters)>;
/// An element of the result, in the compute type of the `Scalars`.
using Sampler = function_ref<Value(Scalars &, const RandomBits &, Parameters)>;

/// The op's result, where `body` computes each element from its bits and the
/// elements of `inputs`, with the arithmetic of the result's element type. A
/// dynamic `seed` is the op's last operand.
static Value lowerRandom(
    OpLowering &l, IntegerAttr seed, ArrayRef<View> inputs,
    function_ref<Value(Scalars &, const RandomBits &, ValueRange)> body) {
  Philox philox(l.scalars, ShapedType::isDynamic(seed.getInt())
                               ? l.scalars.make<arith::IndexCastOp>(
                                     seed.getType(), l.op->getOperands().back())
                               : l.scalars.make<arith::ConstantOp>(seed));
  Axes axes = l.resultAxes();
  return l.toResult(l.mapToResult(inputs, [&](Scalars &inner, ValueRange x) {
    Scalars s(inner.builder, inner.loc,
              getElementTypeOrSelf(l.op->getResult(0)));
    return body(s, philox.generate(s, l.getPosition(s, axes, axes)), x);
  }));
}

static SmallVector<Real> toReals(Scalars &s, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value x) { return Real(s, x); });
}

static SmallVector<View, 3> getParameters(OpLowering &l) {
  SmallVector<View, 3> views = l.operands();
  views.erase(views.begin());
  return views;
}

static void requireDomain(OpLowering &l, StringRef needs, Domain domain) {
  l.requireOfAll(
      getParameters(l), "needs " + needs.str(),
      [&](Scalars &s, ValueRange x) { return domain(toReals(s, x)).value; });
}

/// `needs` describes the `domain` for the message.
static Value lowerDistribution(OpLowering &l, IntegerAttr seed, StringRef needs,
                               Domain domain, Sampler sample) {
  requireDomain(l, needs, domain);
  return lowerRandom(l, seed, getParameters(l),
                     [&](Scalars &s, const RandomBits &bits, ValueRange x) {
                       return sample(s, bits, toReals(s, x));
                     });
}

/// A uniform value strictly between 0 and 1.
static Real sampleFraction(Scalars &s, const RandomBits &bits) {
  Scalars wide(s.builder, s.loc, s.builder.getF64Type());
  return Real(s, bits.getFraction(wide, 52)) + 0x1p-53;
}

static Condition isNumber(Real x) { return x <= HUGE_VAL; }

constexpr StringLiteral kProbability = "'p' to be from 0 to 1";
static Condition isProbability(Parameters p) { return p[0] >= 0 && p[0] <= 1; }

static Value bernoulli(Scalars &s, const RandomBits &bits, Parameters p) {
  return s.select((sampleFraction(s, bits) < p[0]).value, s.constant(1.0),
                  s.constant(0.0));
}

static Value uniform(Scalars &s, const RandomBits &bits, Parameters p) {
  auto rounded = [&](Real x) { return s.load(s.store(x.in(s), s.element)); };
  Real fraction(s, bits.getFraction(s, getPrecision(s.element)));
  Value value = rounded(p[0] + fraction * (p[1] - p[0]));
  return s.select(s.compare(Relation::Lt, value, rounded(p[1])), value,
                  p[0].in(s));
}

static Real normal(Scalars &s, const RandomBits &bits, Parameters p) {
  return p[0] + p[1] * Real(s, bits.getNormal(s));
}

static Value geometric(Scalars &s, const RandomBits &bits, Parameters p) {
  Real trials = ceil(log(sampleFraction(s, bits)) / log1p(-p[0]));
  if (s.isFloat())
    return trials.in(s);
  int width = int(s.type.getIntOrFloatBitWidth()) - !s.isUnsigned();
  return s.select((trials < std::ldexp(1, width)).value, trials.in(s),
                  s.extreme(/*greatest=*/true));
}

static Value lowerUniform(OpLowering &l, UniformOp op) {
  auto type = cast<FloatType>(op.getType().getElementType());
  double largest =
      APFloat::getLargest(type.getFloatSemantics()).convertToDouble();
  return lowerDistribution(
      l, op.getSeedAttr(),
      llvm::formatv("'low' to be at most 'high', and both to be finite in {0} "
                    "and a finite distance apart",
                    l.sizes.getWording().type(type))
          .str(),
      [&](Parameters p) {
        return p[0] >= -largest && p[0] <= p[1] && p[1] <= largest &&
               p[1] - p[0] < HUGE_VAL;
      },
      uniform);
}

static Value lowerDropout(OpLowering &l, DropoutOp op) {
  requireDomain(l, kProbability, isProbability);
  return lowerRandom(l, op.getSeedAttr(), l.operands(),
                     [](Scalars &s, const RandomBits &bits, ValueRange x) {
                       Real p(s, x[1]);
                       return s.select((sampleFraction(s, bits) < p).value,
                                       s.constant(0.0),
                                       s.mul(x[0], (1 / (1 - p)).in(s)));
                     });
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// The ends of the run of integers around 0 that `type` holds.
static std::pair<int64_t, int64_t> getIntegerRange(Type type) {
  if (isa<FloatType>(type)) {
    int64_t greatest = int64_t{1} << getPrecision(type);
    return {-greatest, greatest};
  }
  unsigned width = type.getIntOrFloatBitWidth();
  if (type.isUnsignedInteger() || width == 1)
    return {0, int64_t(llvm::maxUIntN(width))};
  return {llvm::minIntN(width), llvm::maxIntN(width)};
}

/// A uniform i64 below the unsigned `count`, where 0 stands for 2^64. It is the
/// integer part of `count` times a fraction of 128 bits, so that no value is
/// more likely than another by over 1 part in 2^64.
static Value sampleBelow(Scalars &s, const RandomBits &bits, Value count) {
  auto multiply = [&](Value half) {
    return arith::MulUIExtendedOp::create(s.builder, s.loc, half, count);
  };
  Value first = bits.getHalf(s, 0);
  auto major = multiply(first), minor = multiply(bits.getHalf(s, 1));
  Value carries = s.make<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                        s.add(major.getLow(), minor.getHigh()),
                                        major.getLow());
  Value whole = s.add(major.getHigh(), s.make<arith::ExtUIOp>(s.type, carries));
  return s.select(s.isTrue(count), whole, first);
}

static Value lowerRandint(OpLowering &l, RandintOp op) {
  Type element = op.getType().getElementType();
  std::pair<int64_t, int64_t> range = getIntegerRange(element);
  auto integer = [](Scalars &s, int64_t value) {
    return s.constant(s.builder.getI64IntegerAttr(value));
  };
  auto getLast = [&](Scalars &s, ValueRange x) {
    return op.getUnbounded() ? integer(s, range.second)
                             : s.sub(x[1], s.constant(1.0));
  };

  SmallVector<View, 3> bounds = getParameters(l);
  if (op.getUnbounded())
    bounds.pop_back();
  l.requireOfAll(
      bounds,
      llvm::formatv("needs a range that is not empty, within the integers that "
                    "{0} holds: {1} to {2}",
                    element, range.first, range.second)
          .str(),
      [&](Scalars &s, ValueRange x) {
        Value last = getLast(s, x);
        Value hasAny = op.getUnbounded() ? s.compare(Relation::Le, x[0], last)
                                         : s.compare(Relation::Lt, x[0], x[1]);
        return s.both(
            hasAny,
            s.both(s.compare(Relation::Ge, x[0], integer(s, range.first)),
                   s.compare(Relation::Le, last, integer(s, range.second))));
      });
  return lowerRandom(
      l, op.getSeedAttr(), bounds,
      [&](Scalars &result, const RandomBits &bits, ValueRange x) {
        Scalars s(result.builder, result.loc, x[0].getType());
        Value count = s.add(s.sub(getLast(s, x), x[0]), s.constant(1.0));
        return s.convert(s.add(x[0], sampleBelow(s, bits, count)), element);
      });
}

void named::addRandomLowerings(Lowerings &table) {
  table.add<RandOp>([](OpLowering &l, RandOp op) {
    return lowerRandom(l, op.getSeedAttr(), {},
                       [](Scalars &s, const RandomBits &bits, ValueRange) {
                         return bits.getFraction(s, getPrecision(s.element));
                       });
  });
  table.add<RandnOp>([](OpLowering &l, RandnOp op) {
    return lowerRandom(l, op.getSeedAttr(), {},
                       [](Scalars &s, const RandomBits &bits, ValueRange) {
                         return bits.getNormal(s);
                       });
  });
  table.add<UniformOp>(lowerUniform);
  table.add<DropoutOp>(lowerDropout);
  table.add<RandintOp>(lowerRandint);
  table.add<BernoulliOp>([](OpLowering &l, BernoulliOp op) {
    return lowerDistribution(l, op.getSeedAttr(), kProbability, isProbability,
                             bernoulli);
  });
  table.add<GeometricOp>([](OpLowering &l, GeometricOp op) {
    return lowerDistribution(
        l, op.getSeedAttr(), "'p' to be over 0 and under 1",
        [](Parameters p) { return p[0] > 0 && p[0] < 1; }, geometric);
  });
  table.add<NormalOp>([](OpLowering &l, NormalOp op) {
    return lowerDistribution(
        l, op.getSeedAttr(), "'std' to be 0 or more, and 'mean' not to be NaN",
        [](Parameters p) { return isNumber(p[0]) && p[1] >= 0; },
        [](Scalars &s, const RandomBits &bits, Parameters p) {
          return normal(s, bits, p).in(s);
        });
  });
  table.add<LogNormalOp>([](OpLowering &l, LogNormalOp op) {
    return lowerDistribution(
        l, op.getSeedAttr(), "'std' to be over 0, and 'mean' not to be NaN",
        [](Parameters p) { return isNumber(p[0]) && p[1] > 0; },
        [](Scalars &s, const RandomBits &bits, Parameters p) {
          return exp(normal(s, bits, p)).in(s);
        });
  });
  table.add<ExponentialOp>([](OpLowering &l, ExponentialOp op) {
    return lowerDistribution(
        l, op.getSeedAttr(), "'rate' to be over 0",
        [](Parameters p) { return p[0] > 0; },
        [](Scalars &s, const RandomBits &bits, Parameters p) {
          return (-log(sampleFraction(s, bits)) / p[0]).in(s);
        });
  });
  table.add<CauchyOp>([](OpLowering &l, CauchyOp op) {
    return lowerDistribution(
        l, op.getSeedAttr(), "'sigma' to be over 0, and 'median' not to be NaN",
        [](Parameters p) { return isNumber(p[0]) && p[1] > 0; },
        [](Scalars &s, const RandomBits &bits, Parameters p) {
          Real angle = llvm::numbers::pi * (sampleFraction(s, bits) - 0.5);
          return (p[0] + p[1] * tan(angle)).in(s);
        });
  });
}
