// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that give a running total along one dimension.

#include "ElementLoops.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;

using Combiner = std::function<Value(Scalars &, Value, Value)>;

/// The running total is of `type`, and `init` of its compute type.
static View accumulate(OpLowering &l, const View &input, Type type, Value init,
                       const Combiner &combine) {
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
static Value lowerScan(OpLowering &l, double init, const Combiner &combine) {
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

static LoweringTable::Results lowerRunningExtremum(OpLowering &l,
                                                   bool greatest) {
  View input = l.operand(0);
  View values =
      accumulate(l, input, l.scalars.element, l.scalars.extreme(!greatest),
                 greatest ? &Scalars::max : &Scalars::min);
  if (l.op->getNumResults() == 1)
    return {l.toResult(values)};

  Axes inner = l.innerAxes();
  auto takesOver = [&](Scalars &s, const Point &point) {
    Value element = read(l, s, input, point);
    return s.either(s.compare(Relation::Eq, element, read(l, s, values, point)),
                    s.isNan(element));
  };
  View indices = inner.empty()
                     ? l.fill(l.allAxes(), l.integer(0))
                     : findLast(l, l.allAxes(), inner.front(), takesOver);
  return {l.toResult(values, 0), l.toResult(indices, 1)};
}

void named::addScanLowerings(LoweringTable &table) {
  table.add<CumsumOp>(
      [](OpLowering &l, CumsumOp) { return lowerScan(l, 0, &Scalars::add); });
  table.add<CumprodOp>(
      [](OpLowering &l, CumprodOp) { return lowerScan(l, 1, &Scalars::mul); });
  table.add<LogCumsumExpOp>([](OpLowering &l, LogCumsumExpOp) {
    return lowerScan(l, -HUGE_VAL, addLogarithms);
  });
  table.add<CummaxOp, CumminOp>([](OpLowering &l, Operation *op) {
    return lowerRunningExtremum(l, /*greatest=*/isa<CummaxOp>(op));
  });
}
