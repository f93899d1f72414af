// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers reductions, and the normalisations built from them.

#include "Norms.h"
#include "Reductions.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

using Combiner = Value (Scalars::*)(Value, Value);

static Value identity(Scalars &, ValueRange x) { return x[0]; }

static View combine(OpLowering &l, const View &input, Value init,
                    Combiner combiner) {
  return l
      .reduce(input, init,
              [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                return {(s.*combiner)(x[1], x[0])};
              })
      .front();
}

/// What to subtract before taking `exp`.
static View findMax(OpLowering &l, const View &input) {
  return combine(l, input, l.scalars.extreme(/*greatest=*/false),
                 &Scalars::looseMax);
}

Value named::toFloat(Scalars &s, Value count) {
  return s.builder.createOrFold<arith::SIToFPOp>(
      s.loc, s.type,
      s.builder.createOrFold<arith::IndexCastOp>(s.loc, s.builder.getI64Type(),
                                                 count));
}

Value named::countTerms(OpLowering &l) {
  return toFloat(l.scalars, l.countPoints(l.innerAxes()));
}

/// Like `OpLowering::sum`, but computed in the compute type of `type`.
static View sumAs(OpLowering &l, Type type, ArrayRef<View> inputs,
                  function_ref<Value(Scalars &, ValueRange)> term) {
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Scalars wide(s.builder, s.loc, type);
    auto operands = llvm::map_to_vector(
        x.drop_back(), [&](Value value) { return s.convert(value, type); });
    return {wide.add(x.back(), term(wide, operands))};
  };
  Value zero = Scalars(l.builder, l.loc, type).constant(0.0);
  return l.reduce(inputs, zero, step).front();
}

View named::findMean(OpLowering &l, const View &input, Type type) {
  Scalars wide(l.builder, l.loc, type);
  Value count = toFloat(wide, l.countPoints(l.innerAxes()));
  return l.map(sumAs(l, type, input, identity), l.outerAxes(), type,
               [&](Scalars &s, ValueRange x) { return s.div(x[0], count); });
}

View named::sumSquares(OpLowering &l, const View &input, const View &mean) {
  return sumAs(l, getElementTypeOrSelf(mean.tensor), {input, mean},
               [](Scalars &s, ValueRange x) {
                 Value deviation = s.sub(x[0], x[1]);
                 return s.mul(deviation, deviation);
               });
}

/// In f64, as on PyTorch's CPU. In f32 the squares would leave its range, and
/// the rounding of a large mean would count as spread.
static Value lowerSpread(OpLowering &l, const APFloat &correction,
                         bool takeRoot) {
  View input = l.operand(0);
  Scalars wide(l.builder, l.loc, l.builder.getF64Type());
  View squares = sumSquares(l, input, findMean(l, input, wide.type));
  Value count = toFloat(wide, l.countPoints(l.innerAxes()));
  Value degrees =
      wide.max(wide.sub(count, wide.constant(correction.convertToDouble())),
               wide.constant(0.0));
  return l.toResult(l.mapToResult(squares, [&](Scalars &s, ValueRange x) {
    Value variance = s.div(x[0], degrees);
    return s.convert(takeRoot ? s.make<math::SqrtOp>(variance) : variance,
                     s.type);
  }));
}

static Value shiftedExp(Scalars &s, ValueRange x) {
  return s.make<math::ExpOp>(s.sub(x[0], x[1]));
}

static Value lowerLogSumExp(OpLowering &l, LogSumExpOp) {
  View input = l.operand(0);
  // Shifting by an infinite maximum would turn an infinite result into NaN.
  View shift =
      l.map(findMax(l, input), l.outerAxes(), l.scalars.type,
            [](Scalars &s, ValueRange x) {
              return s.select(s.isInfinite(x[0]), s.constant(0.0), x[0]);
            });
  View total = l.sum({input, shift}, shiftedExp);
  return l.toResult(l.mapToResult({total, shift}, [](Scalars &s, ValueRange x) {
    return s.add(s.make<math::LogOp>(x[0]), x[1]);
  }));
}

static Value lowerSoftmax(OpLowering &l, SoftmaxOp) {
  View input = l.operand(0);
  View weights = l.map({input, findMax(l, input)}, l.allAxes(), l.scalars.type,
                       shiftedExp);
  // The sum is at least 1, so its reciprocal cannot overflow.
  View scale = l.map(
      l.sum(weights, identity), l.outerAxes(), l.scalars.type,
      [](Scalars &s, ValueRange x) { return s.div(s.constant(1.0), x[0]); });
  return l.toResult(
      l.mapToResult({weights, scale}, [](Scalars &s, ValueRange x) {
        return s.mul(x[0], x[1]);
      }));
}

static Value lowerLogSoftmax(OpLowering &l, LogSoftmaxOp) {
  View input = l.operand(0), shift = findMax(l, input);
  View logTotal =
      l.map(l.sum({input, shift}, shiftedExp), l.outerAxes(), l.scalars.type,
            [](Scalars &s, ValueRange x) { return s.make<math::LogOp>(x[0]); });
  return l.toResult(
      l.mapToResult({input, shift, logTotal}, [](Scalars &s, ValueRange x) {
        return s.sub(s.sub(x[0], x[1]), x[2]);
      }));
}

static LoweringTable::Results lowerExtremum(OpLowering &l, bool greatest) {
  View input = l.operand(0);
  Value init = l.scalars.extreme(!greatest);
  if (l.op->getNumResults() == 1)
    return {l.toResult(
        combine(l, input, init, greatest ? &Scalars::max : &Scalars::min))};

  Value zero = l.integer(0);
  SmallVector<View, 2> best = l.reduce(
      input, {init, zero},
      [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
        Value wins =
            s.compare(greatest ? Relation::Gt : Relation::Lt, x[0], x[1]);
        if (s.isFloat())
          wins = s.either(wins, s.both(s.isNan(x[0]), s.negate(s.isNan(x[1]))));
        Value position = l.getPosition(s, l.allAxes(), l.innerAxes());
        return {s.select(wins, x[0], x[1]), s.select(wins, position, x[2])};
      });
  return {l.toResult(best[0], 0), l.toResult(best[1], 1)};
}

static Value lowerTruth(OpLowering &l, bool needsAll) {
  View input = l.operand(0);
  Value init =
      l.scalars.make<arith::ConstantOp>(l.builder.getBoolAttr(needsAll));
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Value isTrue = s.isTrue(x[0]);
    return {needsAll ? s.both(x[1], isTrue) : s.either(x[1], isTrue)};
  };
  return l.toResult(l.reduce(input, init, step).front());
}

void named::addReductionLowerings(LoweringTable &table) {
  table.add<SumOp>([](OpLowering &l, SumOp) {
    return l.toResult(l.sum(l.operand(0), identity));
  });
  table.add<NanSumOp>([](OpLowering &l, NanSumOp) {
    return l.toResult(l.sum(l.operand(0), [](Scalars &s, ValueRange x) {
      return s.select(s.isNan(x[0]), s.constant(0.0), x[0]);
    }));
  });
  table.add<NormOp>([](OpLowering &l, NormOp op) {
    if (double p = op.getP().convertToDouble(); p != 0)
      return lowerNorm(l, l.operand(0), p, identity);
    return l.toResult(l.sum(l.operand(0), [](Scalars &s, ValueRange x) {
      return s.select(s.isTrue(x[0]), s.constant(1.0), s.constant(0.0));
    }));
  });
  table.add<ProdOp>([](OpLowering &l, ProdOp) {
    View input = l.operand(0);
    return l.toResult(
        combine(l, input, l.scalars.constant(1.0), &Scalars::mul));
  });
  table.add<MeanOp>([](OpLowering &l, MeanOp) {
    return l.toResult(findMean(l, l.operand(0), l.scalars.element));
  });
  table.add<VarOp, StdOp>([](OpLowering &l, auto op) {
    return lowerSpread(l, op.getCorrection(), /*takeRoot=*/isa<StdOp>(*op));
  });
  table.add<MaxOp, MinOp>([](OpLowering &l, Operation *op) {
    return lowerExtremum(l, /*greatest=*/isa<MaxOp>(op));
  });
  table.add<AnyOp, AllOp>([](OpLowering &l, Operation *op) {
    return lowerTruth(l, /*needsAll=*/isa<AllOp>(op));
  });
  table.add<LogSumExpOp>(lowerLogSumExp);
  table.add<SoftmaxOp>(lowerSoftmax);
  table.add<LogSoftmaxOp>(lowerLogSoftmax);
}
