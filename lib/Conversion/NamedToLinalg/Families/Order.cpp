// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that give sorted rows, or pick an element from each.

#include "ElementLoops.h"
#include "Sort.h"
#include "named/Dialect/Named/IR/OrderOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

namespace {
/// The operand with its inner axes merged into one, and sorted along that.
struct SortedRows {
  explicit SortedRows(OpLowering &l, bool descending = false);

  /// The op's results: the start of each row, as long as the results' own inner
  /// axis.
  LoweringTable::Results takeFront();

  /// The op's results: from each row, the element at the i64 that `locate`
  /// gives for the elements of `inputs`.
  LoweringTable::Results pick(ArrayRef<View> inputs, Body locate);

  OpLowering &l;
  unsigned along;
  /// The outer axes, then `along`.
  Axes axes;
  /// The elements and, if the op gives them, their former positions.
  SmallVector<View, 2> views;
};
} // namespace

static Axes keepInner(OpLowering &l, const Axes &axes) {
  return llvm::filter_to_vector<4>(axes, [&](unsigned axis) {
    return l.signature.axes[axis].kind != AxisKind::Parallel;
  });
}

/// The inner axes of the operand; those of a `topk` are not all there are.
static Axes getSortedAxes(OpLowering &l) {
  Axes axes;
  for (const Index &dim : l.signature.operands.front())
    axes.push_back(dim.axis);
  return keepInner(l, axes);
}

SortedRows::SortedRows(OpLowering &l, bool descending)
    : l(l), along(l.addProductAxis(getSortedAxes(l))) {
  views = {l.merge(l.operand(0), l.outerAxes(), getSortedAxes(l), along)};
  axes = getLoops(views.front());
  if (l.op->getNumResults() == 2)
    views.push_back(
        l.map({}, axes, l.builder.getI64Type(), [&](Scalars &s, ValueRange) {
          return l.getPosition(s, axes, {along});
        }));
  views = sortAlong(l, views, along, [&](Scalars &s, Value lhs, Value rhs) {
    return descending ? isAscending(s, rhs, lhs) : isAscending(s, lhs, rhs);
  });
}

LoweringTable::Results SortedRows::takeFront() {
  OpFoldResult one = l.builder.getIndexAttr(1);
  View front{nullptr, views.front().axes};
  // A scalar has no such axis.
  Axes inner = keepInner(l, l.resultAxes());
  front.axes.back() = inner.empty() ? std::nullopt : std::optional(inner[0]);
  auto extents = llvm::map_to_vector(
      front.axes, [&](auto axis) { return axis ? l.getSize(*axis) : one; });
  SmallVector<OpFoldResult> offsets(axes.size(), l.builder.getIndexAttr(0));
  SmallVector<OpFoldResult> steps(axes.size(), one);

  LoweringTable::Results results;
  for (const View &view : views) {
    // Upstream allows no slice of an empty dimension.
    if (isZeroInteger(l.getSize(along)))
      front.tensor = l.scalars.make<tensor::EmptyOp>(
          extents, getElementTypeOrSelf(view.tensor));
    else
      front.tensor = l.scalars.make<tensor::ExtractSliceOp>(
          view.tensor, offsets, extents, steps);
    results.push_back(l.toResult(front, results.size()));
  }
  return results;
}

LoweringTable::Results SortedRows::pick(ArrayRef<View> inputs, Body locate) {
  Axes outer = l.outerAxes();
  auto outputs = llvm::map_to_vector(views, [&](const View &view) {
    return l.empty(outer, getElementTypeOrSelf(view.tensor));
  });
  auto body = [&](Scalars &s, ValueRange x) {
    Scalars integers(s.builder, s.loc, s.builder.getI64Type());
    Value index = s.make<arith::IndexCastOp>(s.builder.getIndexType(),
                                             locate(integers, x));
    Point point = moveTo(getPoint(s, outer), along, index);
    return llvm::map_to_vector<2>(
        views, [&](const View &view) { return read(l, s, view, point); });
  };
  LoweringTable::Results results;
  for (const View &view : l.generic(inputs, outputs, outer, body))
    results.push_back(l.toResult(view, results.size()));
  return results;
}

static Value toInteger(OpLowering &l, Value index) {
  return l.builder.createOrFold<arith::IndexCastOp>(
      l.loc, l.builder.getI64Type(), index);
}

static Value getLowerMiddle(Scalars &s, Value count) {
  Value one = s.constant(1.0);
  return s.make<arith::ShRUIOp>(s.sub(count, one), one);
}

static LoweringTable::Results lowerMedian(OpLowering &l, bool skipsNan) {
  SortedRows rows(l);
  Value length = toInteger(l, l.getSizeValue(rows.along));
  if (!l.scalars.isFloat())
    return rows.pick(
        {}, [&](Scalars &s, ValueRange) { return getLowerMiddle(s, length); });

  // The NaNs follow the numbers.
  auto countNumbers = [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Value one = s.make<arith::ExtUIOp>(x[1].getType(), s.negate(s.isNan(x[0])));
    return {s.make<arith::AddIOp>(x[1], one)};
  };
  SmallVector<View, 2> numbers =
      l.generic(rows.views.front(), l.fill(l.outerAxes(), l.integer(0)),
                rows.axes, countNumbers);
  return rows.pick(numbers, [&](Scalars &s, ValueRange x) {
    if (skipsNan)
      return getLowerMiddle(s, s.max(x[0], s.constant(1.0)));
    return s.select(s.compare(Relation::Lt, x[0], length), x[0],
                    getLowerMiddle(s, length));
  });
}

/// The `k` of `op`, checked to lie from `least` to the length of a row.
template <typename Op>
static Value getCheckedK(OpLowering &l, Op op, int64_t least) {
  Value k = op.getExtents().empty() ? l.index(op.getKAttr().getInt())
                                    : op.getExtents().front();
  Axes inner = getSortedAxes(l);
  std::string message = llvm::formatv(
      "{0} needs a 'k' from {1} to the size of {2}", l.sizes.getPrefix(), least,
      inner.size() == 1
          ? l.sizes.describe({0, inner.front()})
          : "the reduced dimensions of " + l.sizes.getWording().operand(0));
  require(l.scalars, arith::CmpIPredicate::sge, k, l.index(least), message);
  require(l.scalars, arith::CmpIPredicate::sle, k, l.countPoints(inner),
          message);
  return k;
}

static LoweringTable::Results lowerKthValue(OpLowering &l, KthValueOp op) {
  Value k = getCheckedK(l, op, /*least=*/1);
  Value rank = toInteger(l, k);
  return SortedRows(l).pick(
      {}, [&](Scalars &s, ValueRange) { return s.sub(rank, s.constant(1.0)); });
}

static LoweringTable::Results lowerMode(OpLowering &l, ModeOp) {
  SortedRows rows(l);
  const View &values = rows.views.front();
  View starts =
      findLast(l, rows.axes, rows.along, [&](Scalars &s, const Point &point) {
        Scalars indices(s.builder, s.loc, s.builder.getIndexType());
        Value one = l.index(1);
        Value before = indices.sub(indices.max(point.at(rows.along), one), one);
        Value previous = read(l, s, values, moveTo(point, rows.along, before));
        return s.compare(Relation::Ne, previous, read(l, s, values, point));
      });

  // The end of the first of the longest runs of equal elements.
  auto keepLongest = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Scalars integers(s.builder, s.loc, x[0].getType());
    Value position = l.getPosition(s, rows.axes, {rows.along});
    Value length = integers.sub(position, x[0]);
    Value wins = integers.compare(Relation::Gt, length, x[1]);
    return {s.select(wins, length, x[1]), s.select(wins, position, x[2])};
  };
  View zeros = l.fill(l.outerAxes(), l.integer(0));
  View ends = l.generic(starts, {zeros, zeros}, rows.axes, keepLongest)[1];
  return rows.pick(ends, [](Scalars &, ValueRange x) { return x[0]; });
}

void named::addOrderLowerings(LoweringTable &table) {
  table.add<MedianOp, NanMedianOp>([](OpLowering &l, Operation *op) {
    return lowerMedian(l, /*skipsNan=*/isa<NanMedianOp>(op));
  });
  table.add<KthValueOp>(lowerKthValue);
  table.add<ModeOp>(lowerMode);
  table.add<SortOp>([](OpLowering &l, SortOp op) {
    return SortedRows(l, op.getDescending()).takeFront();
  });
  table.add<TopKOp>([](OpLowering &l, TopKOp op) {
    getCheckedK(l, op, /*least=*/0);
    return SortedRows(l, /*descending=*/!op.getLeast()).takeFront();
  });
}
