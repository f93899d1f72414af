// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers reductions, softmax and scans.

#include "Reduction.h"
#include "ElementLoops.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

static View combine(OpLowering &l, const View &input, Value init, Combine by,
                    Body term = identity) {
  return l.fold(input, l.outerAxes(), l.allAxes(), init, by, term);
}

View named::findMax(OpLowering &l, const View &input, const Axes &rows,
                    const Axes &loops) {
  return l.fold(input, rows, loops, l.scalars.extreme(/*greatest=*/false),
                &Scalars::looseMax);
}

Value named::shiftedExp(Scalars &s, ValueRange x) {
  return s.make<math::ExpOp>(s.sub(x[0], x[1]));
}

std::pair<View, View> named::findLogSumExp(OpLowering &l, const View &input,
                                           const Axes &rows,
                                           const Axes &loops) {
  View shift = findMax(l, input, rows, loops);
  return {shift, l.map(l.sum({input, shift}, rows, loops, shiftedExp), rows,
                       l.scalars.type, [](Scalars &s, ValueRange x) {
                         return s.make<math::LogOp>(x[0]);
                       })};
}

static Value lowerLogSumExp(OpLowering &l) {
  View input = l.operand(0);
  // Shifting by an infinite maximum would turn an infinite result into NaN.
  View shift =
      l.map(findMax(l, input, l.outerAxes(), l.allAxes()), l.outerAxes(),
            l.scalars.type, [](Scalars &s, ValueRange x) {
              return s.select(s.isInfinite(x[0]), s.constant(0.0), x[0]);
            });
  View total = l.sum({input, shift}, shiftedExp);
  return l.toResult(l.mapToResult({total, shift}, [](Scalars &s, ValueRange x) {
    return s.add(s.make<math::LogOp>(x[0]), x[1]);
  }));
}

static Value lowerSoftmax(OpLowering &l) {
  View input = l.operand(0);
  View weights = l.map({input, findMax(l, input, l.outerAxes(), l.allAxes())},
                       l.allAxes(), l.scalars.type, shiftedExp);
  // The sum is at least 1, so its reciprocal cannot overflow.
  View scale = l.map(
      l.sum(weights), l.outerAxes(), l.scalars.type,
      [](Scalars &s, ValueRange x) { return s.div(s.constant(1.0), x[0]); });
  return l.toResult(
      l.mapToResult({weights, scale}, [](Scalars &s, ValueRange x) {
        return s.mul(x[0], x[1]);
      }));
}

static Value lowerLogSoftmax(OpLowering &l) {
  View input = l.operand(0);
  auto [shift, logTotal] = findLogSumExp(l, input, l.outerAxes(), l.allAxes());
  return l.toResult(
      l.mapToResult({input, shift, logTotal}, [](Scalars &s, ValueRange x) {
        return s.sub(s.sub(x[0], x[1]), x[2]);
      }));
}

static Results lowerExtremum(OpLowering &l, bool greatest) {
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
  return l.toResult(
      combine(l, input, init, needsAll ? &Scalars::both : &Scalars::either,
              [](Scalars &s, ValueRange x) { return s.isTrue(x[0]); }));
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

using ScanCombine = std::function<Value(Scalars &, Value, Value)>;

/// The running total is of `type`, and `init` of its compute type.
static View accumulate(OpLowering &l, const View &input, Type type, Value init,
                       const ScanCombine &combine) {
  Axes inner = l.innerAxes();
  if (inner.empty())
    return input;
  return scan(l, l.allAxes(), inner.front(), l.scalars.element, init,
              [&](Scalars &s, const Point &point, Value total) {
                Scalars totals(s.builder, s.loc, type);
                Value term = read(l, s, input, point);
                if (term.getType() != totals.type)
                  term = s.convert(term, type);
                return combine(totals, total, term);
              });
}

/// Floats accumulate in f64, as on PyTorch's CPU. In f32 the error would grow
/// with the length of the line.
static Value lowerScan(OpLowering &l, double init, const ScanCombine &combine) {
  Type type = l.scalars.isFloat() ? l.builder.getF64Type() : l.scalars.element;
  Value start = Scalars(l.builder, l.loc, type).constant(init);
  return l.toResult(accumulate(l, l.operand(0), type, start, combine));
}

/// In the form that the GPU's scans know to be associative.
static Value addLogarithms(Scalars &s, Value lhs, Value rhs) {
  Value high = s.max(lhs, rhs), low = s.min(lhs, rhs);
  // Equal infinities have no difference.
  Value gap = s.select(s.compare(Relation::Eq, low, high), s.constant(0.0),
                       s.sub(low, high));
  return s.add(high, s.make<math::Log1pOp>(s.make<math::ExpOp>(gap)));
}

static Results lowerRunningExtremum(OpLowering &l, bool greatest) {
  View input = l.operand(0);
  View values =
      accumulate(l, input, l.scalars.element, l.scalars.extreme(!greatest),
                 greatest ? &Scalars::max : &Scalars::min);
  if (l.op->getNumResults() == 1)
    return {l.toResult(values)};

  Axes inner = l.innerAxes();
  auto isNewExtremum = [&](Scalars &s, const Point &point) {
    Value element = read(l, s, input, point);
    return s.either(s.compare(Relation::Eq, element, read(l, s, values, point)),
                    s.isNan(element));
  };
  View indices = inner.empty()
                     ? l.fill(l.allAxes(), l.integer(0))
                     : findLast(l, l.allAxes(), inner.front(), isNewExtremum);
  return {l.toResult(values, 0), l.toResult(indices, 1)};
}

void named::addReductionLowerings(Lowerings &table) {
  table.add<SumOp>(
      [](OpLowering &l) { return l.toResult(l.sum(l.operand(0))); });
  table.add<ProdOp>([](OpLowering &l) {
    View input = l.operand(0);
    return l.toResult(
        combine(l, input, l.scalars.constant(1.0), &Scalars::mul));
  });
  table.add<MaxOp, MinOp>([](OpLowering &l) {
    return lowerExtremum(l, /*greatest=*/isa<MaxOp>(l.op));
  });
  table.add<AnyOp, AllOp>([](OpLowering &l) {
    return lowerTruth(l, /*needsAll=*/isa<AllOp>(l.op));
  });
  table.add<LogSumExpOp>(lowerLogSumExp);
  table.add<SoftmaxOp>(lowerSoftmax);
  table.add<LogSoftmaxOp>(lowerLogSoftmax);
  table.add<CumsumOp>(
      [](OpLowering &l) { return lowerScan(l, 0, &Scalars::add); });
  table.add<CumprodOp>(
      [](OpLowering &l) { return lowerScan(l, 1, &Scalars::mul); });
  table.add<LogCumsumExpOp>(
      [](OpLowering &l) { return lowerScan(l, -HUGE_VAL, addLogarithms); });
  table.add<CummaxOp, CumminOp>([](OpLowering &l) {
    return lowerRunningExtremum(l, /*greatest=*/isa<CummaxOp>(l.op));
  });
}
