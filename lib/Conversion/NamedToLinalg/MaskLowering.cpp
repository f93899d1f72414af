// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that replace or keep the elements that a tensor points out.

#include "ElementLoops.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using arith::CmpIPredicate;

static Value fillWhere(OpLowering &l, const View &mask) {
  return l.toResult(l.mapToResult(
      {l.operand(0), mask, l.operand(2)},
      [](Scalars &s, ValueRange x) { return s.select(x[1], x[2], x[0]); }));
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
static Value lowerIndexFill(OpLowering &l, IndexFillOp) {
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
  return fillWhere(l, marks);
}

void named::addMaskLowerings(LoweringTable &table) {
  table.add<MaskedFillOp>(
      [](OpLowering &l, MaskedFillOp) { return fillWhere(l, l.operand(1)); });
  table.add<MaskedSelectOp>(lowerMaskedSelect);
  table.add<IndexFillOp>(lowerIndexFill);
}
