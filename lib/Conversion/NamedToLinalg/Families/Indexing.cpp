// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that read or write the places that an index tensor gives. All
// indices are checked first, so that the kernels themselves cannot fail.

#include "ElementLoops.h"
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

  // Counted from `least` without a sign, any index out of range is greater than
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
  // No index at all suits even a dimension of size 0.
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

/// Cuts each line of the source into parts, adds each part in order into a line
/// of its own, and sums those. No two threads write one element, and the parts
/// depend on the sizes alone.
static Value lowerAdd(OpLowering &l) {
  View index = l.operand(1), source = l.operand(2);
  unsigned along = checkIndices(l, index, /*wraps=*/false);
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

  // Adding -0 changes nothing, not even the sign of a zero.
  Value neutral = l.scalars.constant(-0.0);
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
    Scalars elements(builder, loc, l.scalars.element);
    // The last parts may reach past the end, and add nothing there.
    Value here = s.add(first, step);
    Value isInside = s.compare(Relation::Lt, here, count);
    Point from =
        moveTo(loop.point, listed, s.select(isInside, here, l.index(0)));
    Value term = s.select(isInside, read(l, s, source, from), neutral);
    Value to = s.make<arith::IndexCastOp>(s.type, read(l, s, index, from));
    Value total = read(l, s, {state[0], line.axes}, moveTo(Point(), along, to));
    scf::YieldOp::create(
        builder, loc, loop.write(s, state[0], to, elements.add(total, term)));
  };
  auto sums = scf::ForOp::create(loop.builder, l.loc, l.index(0), length, one,
                                 line.tensor, addOne);

  auto add = [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    return {s.add(x[1], x[0])};
  };
  SmallVector<View, 2> partial = loop.finish(sums.getResults());
  View total =
      l.generic(partial, l.fill(l.resultAxes(), neutral), axes, add).front();
  return l.toResult(
      l.mapToResult({l.operand(0), total},
                    [&](Scalars &s, ValueRange x) { return add(s, x)[0]; }));
}

void named::addLookupLowerings(LoweringTable &table) {
  table.add<LookupOp>([](OpLowering &l, LookupOp op) {
    return lowerRead(l, op.getWrap(), op.getPaddingIdx());
  });
  table.add<IndexSelectOp, GatherOp>(
      [](OpLowering &l, Operation *) { return lowerRead(l, /*wraps=*/false); });
  table.add<ScatterAddOp, IndexAddOp>(
      [](OpLowering &l, Operation *) { return lowerAdd(l); });
  table.add<OneHotOp>(lowerOneHot);
}
