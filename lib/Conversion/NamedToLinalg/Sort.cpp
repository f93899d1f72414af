// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A bottom-up merge sort. Each pass cuts its output into equal chunks, and a
// binary search finds where each chunk starts in the two runs that it merges
// (Odeh et al., "Merge path: parallel merging made simple", 2012).

#include "Sort.h"

#include "ElementLoops.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

/// Long enough that no search takes over two steps for each element merged.
constexpr int64_t kChunk = 32;

Value named::isAscending(Scalars &s, Value first, Value second) {
  Value isLess = s.compare(Relation::Lt, first, second);
  if (!s.isFloat())
    return isLess;
  return s.either(isLess, s.both(s.isNan(second), s.negate(s.isNan(first))));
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
  Value bounds[] = {s.max(runs.start, s.sub(sum, runs.end)),
                    s.min(position, runs.middle)};
  auto isOpen = [&](OpBuilder &builder, Location loc, ValueRange range) {
    Scalars inner(builder, loc, s.type);
    scf::ConditionOp::create(
        builder, loc, inner.compare(Relation::Lt, range[0], range[1]), range);
  };
  auto halve = [&](OpBuilder &builder, Location loc, ValueRange range) {
    Scalars inner(builder, loc, s.type);
    Value left = inner.make<arith::ShRUIOp>(inner.add(range[0], range[1]), one);
    Value next = inner.add(left, one);
    Value isPast = isBefore(inner, inner.sub(sum, next), left);
    scf::YieldOp::create(builder, loc,
                         ValueRange{inner.select(isPast, range[0], next),
                                    inner.select(isPast, left, range[1])});
  };
  return scf::WhileOp::create(s.builder, s.loc, TypeRange{s.type, s.type},
                              bounds, isOpen, halve)
      .getResult(0);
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

SmallVector<View, 2> named::sortAlong(OpLowering &l, ArrayRef<View> views,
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
  // A trip merges there and back, so that the loop's tensors stay in place.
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
