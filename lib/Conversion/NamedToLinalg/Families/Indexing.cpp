// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that read or write the places that an index or a mask gives.
// Lookups and scatters check all indices first, so their kernels cannot fail.

#include "ElementLoops.h"
#include "Scalar/Division.h"
#include "named/Dialect/Named/IR/IndexingOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using arith::CmpIPredicate;

/// Fails the call unless each element of `index` is below the size of the axis
/// `along`, and not below 0 or, with `wraps`, minus that size. `what` is the
/// dimension, for the message.
static void requireInRange(OpLowering &l, const View &index, unsigned along,
                           bool wraps, const std::string &what) {
  Scalars s(l.builder, l.loc, l.builder.getI64Type());
  Value size = s.make<arith::IndexCastOp>(s.type, l.getSizeValue(along));
  Value zero = l.integer(0), least = wraps ? s.neg(size) : zero;
  Axes loops = getLoops(index);

  // As an unsigned offset from `least`, any index out of range is greater than
  // all in range. So one reduction finds an index to check in place of all.
  auto keepWorst = [&](Scalars &inner, ValueRange x) -> SmallVector<Value, 2> {
    Value offset = inner.make<arith::SubIOp>(x[0], least);
    return {inner.make<arith::MaxUIOp>(x[1], offset)};
  };
  Value worst = read(
      l, s,
      loops.empty() ? index
                    : l.generic(index, l.fill({}, zero), loops, keepWorst)[0],
      Point());
  if (!loops.empty())
    worst = s.add(worst, least);

  std::string message =
      l.sizes.getPrefix() + " has an index out of range for " + what;
  require(s, CmpIPredicate::sge, worst, least, message);
  // An empty index is valid even for a dimension of size 0.
  Value isEmpty = s.compare(Relation::Eq, l.countPoints(loops), l.index(0));
  require(s, CmpIPredicate::slt, s.select(isEmpty, l.integer(-1), worst), size,
          message);
}

/// Checks the index, operand 1, and returns the axis that it points into.
static unsigned checkIndices(OpLowering &l, const View &index, bool wraps) {
  ArrayRef<Index> dims = l.signature.operands.front();
  const Index *indexed = llvm::find_if(dims, [&](const Index &dim) {
    return l.signature.axes[dim.axis].kind == AxisKind::Whole;
  });
  requireInRange(l, index, indexed->axis, wraps,
                 l.sizes.describe({0, unsigned(indexed - dims.begin())}));
  return indexed->axis;
}

static Value lowerRead(OpLowering &l, bool wraps,
                       std::optional<int64_t> padding = std::nullopt) {
  View input = l.operand(0), index = l.operand(1);
  unsigned along = checkIndices(l, index, wraps);
  if (padding) {
    Scalars s(l.builder, l.loc, l.builder.getIndexType());
    require(s, CmpIPredicate::slt,
            l.index(*padding < 0 ? -(*padding + 1) : *padding),
            l.getSizeValue(along),
            l.sizes.getPrefix() + " has a padding_idx out of range");
  }
  Axes loops = l.resultAxes();
  return l.toResult(l.mapToResult(index, [&](Scalars &inner, ValueRange x) {
    Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
    Value position = s.make<arith::IndexCastOp>(s.type, x[0]);
    if (wraps)
      position = s.select(s.compare(Relation::Lt, position, l.index(0)),
                          s.add(position, l.getSizeValue(along)), position);
    return read(l, s, input, moveTo(getPoint(s, loops), along, position));
  }));
}

static Value lowerOneHot(OpLowering &l, OneHotOp op) {
  View index = l.operand(0);
  Axes loops = l.resultAxes();
  requireInRange(l, index, loops.back(), /*wraps=*/false,
                 l.sizes.describeResult(op.getType().getRank() - 1));
  return l.toResult(l.mapToResult(index, [&](Scalars &s, ValueRange x) {
    Value position = l.getPosition(s, loops, {loops.back()});
    return s.make<arith::ExtUIOp>(s.type,
                                  s.compare(Relation::Eq, x[0], position));
  }));
}

/// A part has at least this many points of a line of the source, and this many
/// for each point of the result's line. The latter bounds the partial sums by
/// the size of the source.
constexpr int64_t kMinPart = 256, kPartPerPoint = 4;

/// Cuts each line of the source into parts, combines each part in order into a
/// line of its own, and combines those. No two threads write one element, and
/// the parts depend on the sizes alone. `getTerm` gives what is combined for a
/// point of the source, whose position in its line is `place`, as an `element`.
/// The index has been checked against the axis `along`.
static View combineAtIndices(
    OpLowering &l, unsigned along, Type element, Value neutral, Combine combine,
    function_ref<Value(Scalars &, const Point &, Value place)> getTerm) {
  View index = l.operand(1);
  Axes inner = l.innerAxes(), outer = l.outerAxes();
  llvm::erase(inner, along);
  unsigned listed = inner.front();

  auto fold = [&](auto op, Value lhs, Value rhs) {
    return l.builder.createOrFold<decltype(op)>(l.loc, lhs, rhs);
  };
  Value count = l.getSizeValue(listed), one = l.index(1);
  Value least = fold(
      arith::MaxSIOp(), l.index(kMinPart),
      fold(arith::MulIOp(), l.getSizeValue(along), l.index(kPartPerPoint)));
  // A lone iteration would be folded into a loop that a GPU leaves to the host.
  Value numParts = fold(arith::MaxSIOp(), fold(arith::DivUIOp(), count, least),
                        l.index(outer.empty() ? 2 : 1));
  Value length = fold(arith::CeilDivUIOp(), count, numParts);
  unsigned parts = l.addAxis(numParts);

  Axes axes{parts}, lines{parts};
  axes.append(l.resultAxes());
  lines.append(outer);
  LineLoop loop(l, lines, l.fill(axes, neutral), along);
  View line{loop.take(l.builder.getIndexAttr(0), l.getSize(along)).front(), {}};
  for (unsigned axis : axes)
    line.axes.push_back(axis == along ? std::optional(axis) : std::nullopt);
  Value first = loop.indices.mul(loop.point.at(parts), length);

  auto addOne = [&](OpBuilder &builder, Location loc, Value step,
                    ValueRange state) {
    Scalars s(builder, loc, builder.getIndexType());
    Scalars elements(builder, loc, element);
    // The last parts may reach past the end, and add nothing there.
    Value here = s.add(first, step);
    Value isInside = s.compare(Relation::Lt, here, count);
    Point from =
        moveTo(loop.point, listed, s.select(isInside, here, l.index(0)));
    Value term = s.select(isInside, getTerm(s, from, here), neutral);
    Value to = s.make<arith::IndexCastOp>(s.type, read(l, s, index, from));
    Value total = read(l, s, {state[0], line.axes}, moveTo(Point(), along, to));
    scf::YieldOp::create(
        builder, loc,
        loop.write(s, state[0], to, (elements.*combine)(total, term)));
  };
  auto sums = scf::ForOp::create(loop.builder, l.loc, l.index(0), length, one,
                                 line.tensor, addOne);

  // `l.fold` would combine in the op's element type.
  auto merge = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Scalars elements(s.builder, s.loc, element);
    return {(elements.*combine)(x[1], x[0])};
  };
  SmallVector<View, 2> partial = loop.finish(sums.getResults());
  return l.generic(partial, l.fill(l.resultAxes(), neutral), axes, merge)[0];
}

/// The identity element of `by`, and its arithmetic.
static std::pair<Value, Combine> getArithmetic(Scalars &s, Combiner by) {
  switch (by) {
  case Combiner::Sum:
    // Adding -0 changes nothing, not even the sign of a zero.
    return {s.constant(-0.0), &Scalars::add};
  case Combiner::Prod:
    return {s.constant(1.0), &Scalars::mul};
  case Combiner::Max:
    return {s.extreme(/*greatest=*/false), &Scalars::max};
  case Combiner::Min:
    return {s.extreme(/*greatest=*/true), &Scalars::min};
  }
  llvm_unreachable("unknown combiner");
}

/// `total` over the i64 `count`, rounded down if it is an integer.
static Value divideByCount(Scalars &s, Value total, Value count) {
  Scalars wide(s.builder, s.loc, count.getType());
  if (s.isFloat())
    return s.div(total, wide.convert(count, s.element));
  return wide.convert(flooredQuotient(wide, s.convert(total, wide.type), count),
                      s.element);
}

static Value lowerCombining(OpLowering &l, Combiner by,
                            bool excludesSelf = false, bool isMean = false) {
  View source = l.operand(2);
  auto [neutral, combine] = getArithmetic(l.scalars, by);
  unsigned along = checkIndices(l, l.operand(1), /*wraps=*/false);
  SmallVector<View, 3> views{
      combineAtIndices(l, along, l.scalars.element, neutral, combine,
                       [&](Scalars &s, const Point &point, Value) {
                         return read(l, s, source, point);
                       })};
  views.insert(views.begin(), l.operand(0));
  Type integer = l.builder.getI64Type();
  if (excludesSelf || isMean)
    views.push_back(combineAtIndices(
        l, along, integer, l.integer(0), &Scalars::add,
        [one = l.integer(1)](Scalars &, const Point &, Value) { return one; }));
  return l.toResult(l.mapToResult(views, [&, combine = combine](Scalars &s,
                                                                ValueRange x) {
    Scalars counts(s.builder, s.loc, integer);
    Value total = excludesSelf ? s.select(counts.isTrue(x[2]), x[1], x[0])
                               : (s.*combine)(x[1], x[0]);
    if (!isMean)
      return total;
    Value one = counts.constant(1.0);
    return divideByCount(
        s, total, excludesSelf ? counts.max(x[2], one) : counts.add(x[2], one));
  }));
}

/// What `build` gives if `condition` holds; it does not run otherwise.
static Value computeIf(Scalars &s, Value condition, Value otherwise,
                       function_ref<Value()> build) {
  auto branch = scf::IfOp::create(s.builder, s.loc, otherwise.getType(),
                                  condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(s.builder);
  s.builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(s.builder, s.loc, build());
  s.builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(s.builder, s.loc, otherwise);
  return branch.getResult(0);
}

/// Finds the last point of the source for each element, and reads that.
static Value lowerScatter(OpLowering &l, ScatterOp) {
  View source = l.operand(2);
  Value none = l.integer(-1);
  unsigned along = checkIndices(l, l.operand(1), /*wraps=*/false);
  View last = combineAtIndices(l, along, none.getType(), none, &Scalars::max,
                               [](Scalars &s, const Point &, Value place) {
                                 return s.make<arith::IndexCastOp>(
                                     s.builder.getI64Type(), place);
                               });
  Axes loops = l.resultAxes(), inner = l.innerAxes();
  llvm::erase_if(
      inner, [&](unsigned axis) { return llvm::is_contained(loops, axis); });
  return l.toResult(
      l.mapToResult({l.operand(0), last}, [&](Scalars &body, ValueRange x) {
        Scalars s(body.builder, body.loc, body.builder.getIndexType());
        Value place = s.make<arith::IndexCastOp>(s.type, x[1]);
        Point from = moveTo(getPoint(s, loops), inner.front(), place);
        return computeIf(s, s.compare(Relation::Ge, place, l.index(0)), x[0],
                         [&] { return read(l, s, source, from); });
      }));
}

/// A running count of the mask tells each kept element its place.
static Value lowerMaskedSelect(OpLowering &l, MaskedSelectOp op) {
  Axes axes = l.allAxes();
  unsigned kept = axes.pop_back_val(), flat = l.addProductAxis(axes);
  Type element = getElementTypeOrSelf(op.getType());
  if (isZeroInteger(l.getSize(flat))) {
    l.supplySize(kept, l.index(0));
    return l.toResult(l.empty({kept}, element));
  }
  View input = l.merge(l.operand(0), {}, axes, flat);
  View mask = l.merge(l.operand(1), {}, axes, flat);
  View counts = scan(
      l, {flat}, flat, l.builder.getI64Type(), l.integer(0),
      [&](Scalars &s, const Point &point, Value count) {
        return s.add(count,
                     s.make<arith::ExtUIOp>(s.type, read(l, s, mask, point)));
      });
  auto countUpTo = [&](Scalars &s, const Point &point) {
    return s.make<arith::IndexCastOp>(s.type, read(l, s, counts, point));
  };

  Scalars outer(l.builder, l.loc, l.builder.getIndexType());
  Value length = l.getSizeValue(flat), zero = l.index(0), one = l.index(1);
  Value hasAny = outer.compare(Relation::Gt, length, zero);
  l.supplySize(kept, computeIf(outer, hasAny, zero, [&] {
                 return countUpTo(
                     outer, moveTo(Point(), flat, outer.sub(length, one)));
               }));

  LineLoop loop(l, {flat}, l.empty({kept}, element), kept);
  Scalars &s = loop.indices;
  Value isKept = read(l, s, mask, loop.point);
  Value size = s.select(isKept, one, zero);
  Value place = loop.take(s.sub(countUpTo(s, loop.point), size), size).front();
  place = computeIf(s, isKept, place, [&] {
    return loop.write(s, place, zero, read(l, s, input, loop.point));
  });
  return l.toResult(loop.finish(place).front());
}

/// Marks the listed positions in a mask as long as the dimension.
static Value lowerIndexFill(OpLowering &l) {
  View index = l.operand(1);
  // A scalar is filled as if it had one dimension of size 1.
  bool isScalar = l.signature.operands.front().empty();
  unsigned along = isScalar ? l.addProductAxis({}) : l.innerAxes().front();
  std::string message =
      l.sizes.getPrefix() + " has an index out of range for " +
      (isScalar ? l.sizes.getWording().operand(0) + ", a scalar"
                : l.sizes.describe({0, along}));

  Value no = l.scalars.make<arith::ConstantOp>(l.builder.getBoolAttr(false));
  LineLoop loop(l, getLoops(index), l.fill({along}, no), along);
  Scalars &s = loop.indices;
  Value size = l.getSizeValue(along), zero = l.index(0);
  Value given =
      s.make<arith::IndexCastOp>(s.type, read(l, s, index, loop.point));
  require(s, CmpIPredicate::slt, given, size, message);
  require(s, CmpIPredicate::sge, given, s.sub(zero, size), message);
  Value position =
      s.select(s.compare(Relation::Lt, given, zero), s.add(given, size), given);
  Value place = loop.take(position, l.builder.getIndexAttr(1)).front();
  View marks = loop.finish(loop.write(s, place, zero, s.negate(no))).front();
  if (isScalar)
    marks.axes = {std::nullopt};
  return l.toResult(l.mapToResult({l.operand(0), marks, l.operand(2)},
                                  [](Scalars &inner, ValueRange x) {
                                    return inner.select(x[1], x[2], x[0]);
                                  }));
}

void named::addIndexingLowerings(Lowerings &table) {
  table.add<LookupOp>([](OpLowering &l, LookupOp op) {
    return lowerRead(l, op.getWrap(), op.getPaddingIdx());
  });
  table.add<GatherOp>(
      [](OpLowering &l) { return lowerRead(l, /*wraps=*/false); });
  table.add<ScatterAddOp, IndexAddOp>(
      [](OpLowering &l) { return lowerCombining(l, Combiner::Sum); });
  table.add<ScatterReduceOp>([](OpLowering &l, ScatterReduceOp op) {
    return lowerCombining(l, op.getCombiner(), op.getExcludeSelf(),
                          op.isMean());
  });
  table.add<ScatterOp>(lowerScatter);
  table.add<MaskedSelectOp>(lowerMaskedSelect);
  table.add<IndexFillOp>(lowerIndexFill);
  table.add<OneHotOp>(lowerOneHot);
}
