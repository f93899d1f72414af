// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers reductions, and the scans and normalisations built from them.

#include "OpLowering.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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

static View findMax(OpLowering &l, const View &input) {
  return combine(l, input, l.scalars.extreme(/*greatest=*/false),
                 &Scalars::max);
}

/// How many elements each sum has, as a float.
static Value countTerms(OpLowering &l) {
  Value count = l.builder.createOrFold<arith::IndexCastOp>(
      l.loc, l.builder.getI64Type(), l.countPoints(l.innerAxes()));
  return l.builder.createOrFold<arith::SIToFPOp>(l.loc, l.scalars.type, count);
}

static View findMean(OpLowering &l, const View &input, Type type) {
  Value count = countTerms(l);
  return l.map(l.sum(input, identity), l.outerAxes(), type,
               [&](Scalars &s, ValueRange x) { return s.div(x[0], count); });
}

static Value lowerSpread(OpLowering &l, const APFloat &correction,
                         bool takeRoot) {
  View input = l.operand(0);
  View squares = l.sum({input, findMean(l, input, l.scalars.type)},
                       [](Scalars &s, ValueRange x) {
                         Value deviation = s.sub(x[0], x[1]);
                         return s.mul(deviation, deviation);
                       });
  Scalars &outer = l.scalars;
  Value degrees = outer.max(
      outer.sub(countTerms(l), outer.constant(correction.convertToDouble())),
      outer.constant(0.0));
  return l.toResult(l.mapToResult(squares, [&](Scalars &s, ValueRange x) {
    Value variance = s.div(x[0], degrees);
    return takeRoot ? s.make<math::SqrtOp>(variance) : variance;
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

  Value zero =
      l.scalars.make<arith::ConstantOp>(l.builder.getI64IntegerAttr(0));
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

/// A sequential loop along the one inner axis, for each point of the others.
static Value lowerCumsum(OpLowering &l, CumsumOp) {
  View input = l.operand(0);
  Axes outer = l.outerAxes(), inner = l.innerAxes();
  if (inner.empty())
    return l.toResult(input);

  Type element = l.scalars.element;
  View output = l.empty(l.allAxes(), element);
  OpFoldResult length = l.sizes[inner[0]], one = l.builder.getIndexAttr(1);
  Value zero = l.scalars.make<arith::ConstantIndexOp>(0);
  Value step = l.scalars.make<arith::ConstantIndexOp>(1);
  size_t position = llvm::find(output.axes, inner[0]) - output.axes.begin();
  auto scanLine = [&](OpBuilder &builder, ValueRange point, Value line) {
    auto body = [&](OpBuilder &nested, Location loc, Value i,
                    ValueRange state) {
      auto indices = llvm::map_to_vector(input.axes, [&](auto axis) -> Value {
        if (!axis || axis == inner[0])
          return axis ? i : zero;
        return point[llvm::find(outer, *axis) - outer.begin()];
      });
      Scalars s(nested, loc, element);
      Value total = s.add(
          state[0], s.load(s.make<tensor::ExtractOp>(input.tensor, indices)));
      SmallVector<Value> place(output.axes.size(), zero);
      place[position] = i;
      Value updated =
          s.make<tensor::InsertOp>(s.store(total, element), state[1], place);
      scf::YieldOp::create(nested, loc, ValueRange{total, updated});
    };
    Value init = Scalars(builder, l.loc, element).constant(0.0);
    return scf::ForOp::create(builder, l.loc, zero,
                              l.sizes.getAsValue(inner[0]), step,
                              ValueRange{init, line}, body)
        .getResult(1);
  };
  if (outer.empty()) {
    output.tensor = scanLine(l.builder, {}, output.tensor);
    return l.toResult(output);
  }

  auto bounds =
      llvm::map_to_vector(outer, [&](unsigned axis) { return l.sizes[axis]; });
  auto lines = scf::ForallOp::create(l.builder, l.loc, bounds, output.tensor,
                                     /*mapping=*/std::nullopt);
  SmallVector<Value> point = lines.getInductionVars();

  SmallVector<OpFoldResult> offsets = getAsOpFoldResult(point);
  offsets.insert(offsets.begin() + position, l.builder.getIndexAttr(0));
  SmallVector<OpFoldResult> extents(offsets.size(), one), steps = extents;
  extents[position] = length;

  OpBuilder builder(lines.getTerminator());
  Value shared = lines.getRegionIterArgs().front();

  Value line = scanLine(builder, point,
                        tensor::ExtractSliceOp::create(
                            builder, l.loc, shared, offsets, extents, steps));
  builder.setInsertionPointToStart(lines.getTerminator().getBody());
  tensor::ParallelInsertSliceOp::create(builder, l.loc, line, shared, offsets,
                                        extents, steps);
  output.tensor = lines.getResult(0);
  return l.toResult(output);
}

void named::addReductionLowerings(LoweringTable &table) {
  table.add<SumOp>([](OpLowering &l, SumOp) {
    return l.toResult(l.sum(l.operand(0), identity));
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
  table.add<LogSumExpOp>(lowerLogSumExp);
  table.add<SoftmaxOp>(lowerSoftmax);
  table.add<LogSoftmaxOp>(lowerLogSoftmax);
  table.add<CumsumOp>(lowerCumsum);
}
