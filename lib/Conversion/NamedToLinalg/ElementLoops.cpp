// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ElementLoops.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

Point named::getPoint(Scalars &s, const Axes &loops) {
  Point point;
  for (unsigned axis : loops)
    point[axis] = getIndex(s, loops, axis);
  return point;
}

Point named::moveTo(Point point, unsigned axis, Value index) {
  point[axis] = index;
  return point;
}

static SmallVector<Value> getIndices(const OpLowering &l, const View &view,
                                     const Point &point) {
  return llvm::map_to_vector(view.axes, [&](auto axis) {
    return axis ? point.at(*axis) : l.index(0);
  });
}

Value named::read(const OpLowering &l, Scalars &s, const View &view,
                  const Point &point) {
  return s.load(
      s.make<tensor::ExtractOp>(view.tensor, getIndices(l, view, point)));
}

Value named::write(const OpLowering &l, Scalars &s, const View &view,
                   const Point &point, Value value) {
  return s.make<tensor::InsertOp>(
      s.store(value, getElementTypeOrSelf(view.tensor)), view.tensor,
      getIndices(l, view, point));
}

/// `line`, whose other dimensions have size 1, with `value` at `index`.
static Value insert(const OpLowering &l, Scalars &s, View line, unsigned along,
                    Value index, Value value) {
  for (std::optional<unsigned> &axis : line.axes)
    if (axis != along)
      axis.reset();
  return write(l, s, line, moveTo(Point(), along, index), value);
}

Value named::ravel(const OpLowering &l, Scalars &s, const Point &point,
                   const Axes &axes) {
  Value position = point.at(axes.front());
  for (unsigned axis : llvm::drop_begin(axes))
    position = s.add(s.mul(position, l.getSizeValue(axis)), point.at(axis));
  return position;
}

Point named::unravel(const OpLowering &l, Scalars &s, Point point,
                     const Axes &axes, Value position) {
  for (unsigned axis : llvm::reverse(llvm::drop_begin(axes))) {
    // A division by 0 could be hoisted out of the loops that never run.
    Value divisor = s.max(l.getSizeValue(axis), l.index(1));
    point[axis] = s.make<arith::RemUIOp>(position, divisor);
    position = s.make<arith::DivUIOp>(position, divisor);
  }
  return moveTo(point, axes.front(), position);
}

//===----------------------------------------------------------------------===//
// LineLoop
//===----------------------------------------------------------------------===//

LineLoop::LineLoop(OpLowering &l, const Axes &axes, ArrayRef<View> outputs,
                   unsigned along)
    : builder(l.builder), indices(builder, l.loc, builder.getIndexType()), l(l),
      outputs(outputs), along(along) {
  auto bounds =
      llvm::map_to_vector(axes, [&](unsigned axis) { return l.getSize(axis); });
  if (bounds.empty())
    bounds.push_back(builder.getIndexAttr(1));
  auto forall = scf::ForallOp::create(
      builder, l.loc, bounds,
      llvm::map_to_vector(outputs, std::mem_fn(&View::tensor)),
      /*mapping=*/std::nullopt);
  for (auto [axis, index] : llvm::zip_first(axes, forall.getInductionVars()))
    point[axis] = index;
  builder.setInsertionPoint(forall.getTerminator());
  loop = forall;
}

SmallVector<Value, 2> LineLoop::take(OpFoldResult offset, OpFoldResult size) {
  OpFoldResult one = builder.getIndexAttr(1);
  for (std::optional<unsigned> axis : outputs.front().axes) {
    Value index = axis ? point.lookup(*axis) : Value();
    offsets.push_back(axis == along ? offset
                      : index       ? OpFoldResult(index)
                                    : builder.getIndexAttr(0));
    extents.push_back(axis == along    ? size
                      : index || !axis ? one
                                       : l.getSize(*axis));
    steps.push_back(one);
  }
  return llvm::map_to_vector<2>(cast<scf::ForallOp>(loop).getRegionIterArgs(),
                                [&](Value shared) {
                                  return indices.make<tensor::ExtractSliceOp>(
                                      shared, offsets, extents, steps);
                                });
}

Value LineLoop::write(Scalars &s, Value range, Value index, Value value) const {
  return insert(l, s, {range, outputs.front().axes}, along, index, value);
}

SmallVector<View, 2> LineLoop::finish(ValueRange ranges) {
  auto forall = cast<scf::ForallOp>(loop);
  builder.setInsertionPointToStart(forall.getTerminator().getBody());
  for (auto [range, shared, output, result] : llvm::zip_equal(
           ranges, forall.getRegionIterArgs(), outputs, forall.getResults())) {
    tensor::ParallelInsertSliceOp::create(builder, l.loc, range, shared,
                                          offsets, extents, steps);
    output.tensor = result;
  }
  return outputs;
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

View named::scan(OpLowering &l, const Axes &axes, unsigned along, Type element,
                 Value init, ScanStep step) {
  View output = l.empty(axes, element);
  auto scanLine = [&](OpBuilder &outer, const Point &point, Value line) {
    auto body = [&](OpBuilder &builder, Location loc, Value index,
                    ValueRange state) {
      Scalars s(builder, loc, element);
      Value total = step(s, moveTo(point, along, index), state[0]);
      Value rounded = convertScalarToDtype(builder, loc, total, s.type,
                                           /*isUnsignedCast=*/false);
      Value updated =
          insert(l, s, {state[1], output.axes}, along, index, rounded);
      scf::YieldOp::create(builder, loc, ValueRange{total, updated});
    };
    return scf::ForOp::create(outer, l.loc, l.index(0), l.getSizeValue(along),
                              l.index(1), ValueRange{init, line}, body)
        .getResult(1);
  };
  if (axes.size() == 1)
    return {scanLine(l.builder, Point(), output.tensor), output.axes};

  Axes others = axes;
  llvm::erase(others, along);
  LineLoop lines(l, others, output, along);
  Value line = lines.take(l.builder.getIndexAttr(0), l.getSize(along)).front();
  return lines.finish(scanLine(lines.builder, lines.point, line)).front();
}

View named::findLast(OpLowering &l, const Axes &axes, unsigned along,
                     function_ref<Value(Scalars &, const Point &)> holds) {
  Value zero = l.integer(0);
  return scan(
      l, axes, along, zero.getType(), zero,
      [&](Scalars &s, const Point &point, Value last) {
        Scalars elements(s.builder, s.loc, l.scalars.element);
        Value here = s.make<arith::IndexCastOp>(s.type, point.at(along));
        return s.max(last, s.select(holds(elements, point), here, zero));
      });
}
