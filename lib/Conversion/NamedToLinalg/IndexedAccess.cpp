// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IndexedAccess.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

IndexedAccess::IndexedAccess(OpLowering &l, const Axes &indexed,
                             ArrayRef<View> indices, bool wraps)
    : l(l), whole(l.operand(0)), indexed(indexed), listed(l.innerAxes()),
      indices(indices), wraps(wraps) {
  llvm::erase_if(
      listed, [&](unsigned axis) { return llvm::is_contained(indexed, axis); });
}

Value IndexedAccess::toPosition(Scalars &s, Value index, unsigned axis) const {
  Value position = s.make<arith::IndexCastOp>(s.type, index);
  if (!wraps)
    return position;
  return s.select(s.compare(Relation::Lt, position, l.index(0)),
                  s.add(position, l.getSizeValue(axis)), position);
}

Point IndexedAccess::locate(Scalars &s, Point point) const {
  for (auto [axis, index] : llvm::zip_equal(indexed, indices)) {
    Value position = toPosition(s, read(l, s, index, point), axis);
    point[axis] = position;
  }
  return point;
}

Point IndexedAccess::enumerate(Scalars &s, const Point &point,
                               Value place) const {
  return listed.empty() ? point : unravel(l, s, point, listed, place);
}

std::optional<IndexedAccess::Window> IndexedAccess::findWindow() const {
  auto hasSize = [&](int64_t size) {
    return [&, size](unsigned axis) {
      return isConstantIntValue(l.getSize(axis), size);
    };
  };
  Point point;
  for (const View &index : indices) {
    if (!llvm::all_of(getLoops(index), hasSize(1)))
      return std::nullopt;
    for (unsigned axis : getLoops(index))
      point[axis] = l.index(0);
  }
  if (!llvm::all_of(listed, hasSize(1)) || llvm::any_of(indexed, hasSize(0)))
    return std::nullopt;

  Scalars s(l.builder, l.loc, l.builder.getIndexType());
  point = locate(s, point);
  OpFoldResult zero = l.builder.getIndexAttr(0),
               one = l.builder.getIndexAttr(1);
  Window window;
  for (std::optional<unsigned> axis : whole.axes) {
    bool isIndexed = axis && llvm::is_contained(indexed, *axis);
    window.offsets.push_back(isIndexed ? point.at(*axis) : zero);
    window.view.axes.push_back(isIndexed ? std::nullopt : axis);
    window.sizes.push_back(isIndexed || !axis ? one : l.getSize(*axis));
    window.steps.push_back(one);
  }
  return window;
}

View IndexedAccess::gather() const {
  if (std::optional<Window> window = findWindow())
    return {l.scalars.make<tensor::ExtractSliceOp>(
                whole.tensor, window->offsets, window->sizes, window->steps),
            window->view.axes};
  Axes loops = l.resultAxes();
  return l.mapToResult(indices, [&](Scalars &inner, ValueRange x) {
    Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
    Point point = getPoint(s, loops);
    for (auto [axis, index] : llvm::zip_equal(indexed, x))
      point[axis] = toPosition(s, index, axis);
    return read(l, s, whole, point);
  });
}

View IndexedAccess::scatter(const View &source, Combine combine) const {
  Axes outer = l.outerAxes();
  if (std::optional<Window> window = findWindow()) {
    SmallVector<View, 2> inputs{source};
    if (combine)
      inputs.push_back(gather());
    window->view.tensor = l.scalars.make<tensor::EmptyOp>(
        window->sizes, getElementTypeOrSelf(whole.tensor));
    View part =
        l.generic(inputs, window->view, outer,
                  [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                    return {combine ? (s.*combine)(x[1], x[0]) : x[0]};
                  })[0];
    return {l.scalars.make<tensor::InsertSliceOp>(part.tensor, whole.tensor,
                                                  window->offsets,
                                                  window->sizes, window->steps),
            whole.axes};
  }

  Value count = l.countPoints(listed);
  // `line` has size 1 along the axes of `point`.
  auto writeLine = [&](OpBuilder &at, const Point &point, View line) {
    for (std::optional<unsigned> &axis : line.axes)
      if (axis && point.contains(*axis))
        axis.reset();
    auto writeOne = [&](OpBuilder &builder, Location loc, Value place,
                        ValueRange state) {
      Scalars s(builder, loc, builder.getIndexType());
      Scalars elements(builder, loc, l.scalars.element);
      Point here = locate(s, enumerate(s, point, place));
      View current{state[0], line.axes};
      Value value = read(l, s, source, here);
      if (combine)
        value = (elements.*combine)(read(l, s, current, here), value);
      scf::YieldOp::create(builder, loc, write(l, s, current, here, value));
    };
    return scf::ForOp::create(at, l.loc, l.index(0), count, l.index(1),
                              line.tensor, writeOne)
        .getResult(0);
  };
  if (outer.empty())
    return {writeLine(l.builder, Point(), whole), whole.axes};
  LineLoop loop(l, outer, whole, indexed.front());
  Value line =
      loop.take(l.builder.getIndexAttr(0), l.getSize(indexed.front())).front();
  return loop.finish(writeLine(loop.builder, loop.point, {line, whole.axes}))
      .front();
}
