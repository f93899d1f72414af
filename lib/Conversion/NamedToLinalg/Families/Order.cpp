// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that give sorted rows, pick an element from each, or search
// them.
//
// The sort is a bottom-up merge sort. Each pass cuts its output into equal
// chunks, and a binary search finds where each chunk starts in the two runs
// that it merges (Odeh et al., "Merge path: parallel merging made simple",
// 2012).

#include "ElementLoops.h"
#include "named/Dialect/Named/IR/OrderOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

/// Long enough that no search takes over two steps for each element merged.
constexpr int64_t kChunk = 32;

/// Whether its first element must come before its second: a strict weak order.
using Order = function_ref<Value(Scalars &, Value, Value)>;

/// From least to greatest, with NaN last and both zeros equal.
static Value isAscending(Scalars &s, Value first, Value second) {
  Value isLess = s.compare(Relation::Lt, first, second);
  if (!s.isFloat())
    return isLess;
  return s.either(isLess, s.both(s.isNan(second), s.negate(s.isNan(first))));
}

/// The first index from `low` up to `high` that `isPast`, or else `high`. All
/// later ones must be past too.
static Value bisect(Scalars &s, Value low, Value high,
                    function_ref<Value(Scalars &, Value)> isPast) {
  Value one = s.make<arith::ConstantIndexOp>(1);
  auto isOpen = [&](OpBuilder &builder, Location loc, ValueRange range) {
    Scalars inner(builder, loc, s.type);
    scf::ConditionOp::create(
        builder, loc, inner.compare(Relation::Lt, range[0], range[1]), range);
  };
  auto halve = [&](OpBuilder &builder, Location loc, ValueRange range) {
    Scalars inner(builder, loc, s.type);
    Value middle =
        inner.make<arith::ShRUIOp>(inner.add(range[0], range[1]), one);
    Value next = inner.add(middle, one), isAbove = isPast(inner, middle);
    scf::YieldOp::create(builder, loc,
                         ValueRange{inner.select(isAbove, range[0], next),
                                    inner.select(isAbove, middle, range[1])});
  };
  return scf::WhileOp::create(s.builder, s.loc, TypeRange{s.type, s.type},
                              ValueRange{low, high}, isOpen, halve)
      .getResult(0);
}

namespace {

/// The neighbouring runs [start, middle) and [middle, end).
struct Runs {
  Value start, middle, end;
};

/// Builds one pass, which merges the sorted runs of `width` elements in pairs.
struct MergePass {
  SmallVector<View, 2> build(ArrayRef<View> outputs, unsigned chunks);

  Runs findRuns(Scalars &s, Value position) const;
  Value isBefore(Scalars &s, Value first, Value second) const;
  Value findLeft(Scalars &s, Value position) const;
  SmallVector<Value> mergeOne(Scalars &s, const LineLoop &loop, Value position,
                              Value first, ValueRange state) const;

  OpLowering &l;
  ArrayRef<View> views;
  unsigned along;
  Order precedes;
  Value length, width;
  /// The line of the current iteration.
  Point line = Point();
};

} // namespace

Runs MergePass::findRuns(Scalars &s, Value position) const {
  Value start = s.make<arith::AndIOp>(position, s.mul(width, l.index(-2)));
  Value middle = s.min(s.add(start, width), length);
  return {start, middle, s.min(s.add(middle, width), length)};
}

/// Compares the keys at two positions.
Value MergePass::isBefore(Scalars &s, Value first, Value second) const {
  Scalars keys(s.builder, s.loc, getElementTypeOrSelf(views.front().tensor));
  Value lhs = read(l, keys, views.front(), moveTo(line, along, first));
  Value rhs = read(l, keys, views.front(), moveTo(line, along, second));
  return precedes(keys, lhs, rhs);
}

/// Where the left run is when the output is at `position`. The right one is
/// then at `middle + position - left`.
Value MergePass::findLeft(Scalars &s, Value position) const {
  Runs runs = findRuns(s, position);
  Value sum = s.add(runs.middle, position), one = l.index(1);
  return bisect(s, s.max(runs.start, s.sub(sum, runs.end)),
                s.min(position, runs.middle), [&](Scalars &inner, Value left) {
                  return isBefore(inner, inner.sub(sum, inner.add(left, one)),
                                  left);
                });
}

/// Writes `position`, in the chunk that starts at `first`. The state is the
/// place in the left run, then the chunk of each view.
SmallVector<Value> MergePass::mergeOne(Scalars &s, const LineLoop &loop,
                                       Value position, Value first,
                                       ValueRange state) const {
  // A chunk holds several pairs of short runs.
  Runs runs = findRuns(s, position);
  Value left = s.max(state.front(), runs.start);
  Value right = s.sub(s.add(runs.middle, position), left);
  Value hasRight = s.compare(Relation::Lt, right, runs.end);
  Value isRightFirst = isBefore(s, s.select(hasRight, right, left), left);
  Value takesRight =
      s.either(s.compare(Relation::Eq, left, runs.middle), isRightFirst);

  Point source = moveTo(line, along, s.select(takesRight, right, left));
  Value offset = s.sub(position, first);
  SmallVector<Value> next = {
      s.select(takesRight, left, s.add(left, l.index(1)))};
  for (auto [view, chunk] : llvm::zip_equal(views, state.drop_front()))
    next.push_back(loop.write(s, chunk, offset, read(l, s, view, source)));
  return next;
}

SmallVector<View, 2> MergePass::build(ArrayRef<View> outputs, unsigned chunks) {
  Axes axes = getLoops(views.front());
  *llvm::find(axes, along) = chunks;
  LineLoop loop(l, axes, outputs, along);
  line = loop.point;

  Scalars &s = loop.indices;
  Value first = s.min(s.mul(line.at(chunks), l.index(kChunk)), length);
  Value last = s.min(s.add(first, l.index(kChunk)), length);
  SmallVector<Value> state = {findLeft(s, first)};
  state.append(loop.take(first, s.sub(last, first)));
  auto merge = scf::ForOp::create(
      s.builder, s.loc, first, last, l.index(1), state,
      [&](OpBuilder &builder, Location loc, Value position, ValueRange now) {
        Scalars inner(builder, loc, s.type);
        scf::YieldOp::create(builder, loc,
                             mergeOne(inner, loop, position, first, now));
      });
  return loop.finish(merge.getResults().drop_front());
}

/// Sorts the first of `views` along `along`, and moves the elements of the
/// others with its own. All have the same axes, one for each dimension. The
/// sort is stable, takes O(n log n) steps a line, and is parallel within lines.
static SmallVector<View, 2> sortAlong(OpLowering &l, ArrayRef<View> views,
                                      unsigned along, Order precedes) {
  Scalars s(l.builder, l.loc, l.builder.getIndexType());
  Value length = l.getSizeValue(along), one = l.index(1);
  Value last = s.sub(s.max(length, one), one);
  Value zeros = s.make<math::CountLeadingZerosOp>(
      s.make<arith::IndexCastOp>(l.builder.getI64Type(), last));
  Value passes = s.sub(l.index(64), s.make<arith::IndexCastOp>(s.type, zeros));

  Value count = s.add(s.make<arith::DivUIOp>(last, l.index(kChunk)), one);
  // A lone iteration would be folded into a loop that a GPU leaves to the host.
  if (views.front().axes.size() == 1)
    count = s.max(count, l.index(2));
  unsigned chunks = l.addAxis(count);

  SmallVector<View, 2> current(views);
  auto getTensors = [&] {
    return llvm::map_to_vector(current, std::mem_fn(&View::tensor));
  };
  auto setTensors = [&](ValueRange tensors) {
    for (auto [view, tensor] : llvm::zip_equal(current, tensors))
      view.tensor = tensor;
  };
  // Each iteration makes two passes, into spare tensors and back, so that the
  // loop's tensors stay in place.
  auto loop = scf::ForOp::create(l.builder, l.loc, l.index(0), passes,
                                 l.index(2), getTensors());
  {
    OpBuilder::InsertionGuard guard(l.builder);
    l.builder.setInsertionPointToStart(loop.getBody());
    setTensors(loop.getRegionIterArgs());
    Value width = s.make<arith::ShLIOp>(one, loop.getInductionVar());
    auto spare = llvm::map_to_vector<2>(views, [&](const View &view) {
      return l.empty(getLoops(view), getElementTypeOrSelf(view.tensor));
    });
    spare = MergePass{l, current, along, precedes, length, width}.build(spare,
                                                                        chunks);
    width = s.add(width, width);
    current = MergePass{l, spare, along, precedes, length, width}.build(current,
                                                                        chunks);
    scf::YieldOp::create(l.builder, l.loc, getTensors());
  }
  setTensors(loop.getResults());
  return current;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

namespace {
/// The operand with its inner axes merged into one, and sorted along that.
struct SortedRows {
  explicit SortedRows(OpLowering &l, bool descending = false);

  /// The op's results: the start of each row, as long as the results' own inner
  /// axis.
  Results takeFront();

  /// The op's results: from each row, the element at the i64 that `locate`
  /// gives for the elements of `inputs`.
  Results pick(ArrayRef<View> inputs, Body locate);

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

Results SortedRows::takeFront() {
  OpFoldResult one = l.builder.getIndexAttr(1);
  View front{nullptr, views.front().axes};
  // A scalar has no such axis.
  Axes inner = keepInner(l, l.resultAxes());
  front.axes.back() = inner.empty() ? std::nullopt : std::optional(inner[0]);
  auto extents = llvm::map_to_vector(
      front.axes, [&](auto axis) { return axis ? l.getSize(*axis) : one; });
  SmallVector<OpFoldResult> offsets(axes.size(), l.builder.getIndexAttr(0));
  SmallVector<OpFoldResult> steps(axes.size(), one);

  Results results;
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

Results SortedRows::pick(ArrayRef<View> inputs, Body locate) {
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
  Results results;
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

static Results lowerMedian(OpLowering &l, bool skipsNan) {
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

static Results lowerKthValue(OpLowering &l, KthValueOp op) {
  Value k = getCheckedK(l, op, /*least=*/1);
  Value rank = toInteger(l, k);
  return SortedRows(l).pick(
      {}, [&](Scalars &s, ValueRange) { return s.sub(rank, s.constant(1.0)); });
}

static Results lowerMode(OpLowering &l) {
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
  return rows.pick(ends, identity);
}

static Value lowerSearch(OpLowering &l, SearchSortedOp op) {
  View sorted = l.operand(0);
  unsigned along = l.innerAxes().front();
  Axes loops = l.resultAxes();
  return l.toResult(l.mapToResult(l.operand(1), [&](Scalars &s, ValueRange x) {
    Scalars indices(s.builder, s.loc, s.builder.getIndexType());
    Point point = getPoint(s, loops);
    auto isPast = [&](Scalars &inner, Value index) {
      Scalars keys(inner.builder, inner.loc, s.element);
      Value key = read(l, keys, sorted, moveTo(point, along, index));
      return op.getRight() ? isAscending(keys, x[0], key)
                           : keys.negate(isAscending(keys, key, x[0]));
    };
    return s.make<arith::IndexCastOp>(
        s.builder.getI64Type(),
        bisect(indices, l.index(0), l.getSizeValue(along), isPast));
  }));
}

void named::addOrderLowerings(Lowerings &table) {
  table.add<MedianOp, NanMedianOp>([](OpLowering &l) {
    return lowerMedian(l, /*skipsNan=*/isa<NanMedianOp>(l.op));
  });
  table.add<KthValueOp>(lowerKthValue);
  table.add<ModeOp>(lowerMode);
  table.add<SearchSortedOp>(lowerSearch);
  table.add<SortOp>([](OpLowering &l, SortOp op) {
    return SortedRows(l, op.getDescending()).takeFront();
  });
  table.add<TopKOp>([](OpLowering &l, TopKOp op) {
    getCheckedK(l, op, /*least=*/0);
    return SortedRows(l, /*descending=*/!op.getLeast()).takeFront();
  });
}
