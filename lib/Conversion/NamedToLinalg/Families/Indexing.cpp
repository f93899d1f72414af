// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that read or write the places that an index or a mask gives.
// Lookups and scatters check all indices first, so their kernels cannot fail.

#include "IndexedAccess.h"
#include "Scalar/Division.h"
#include "named/Dialect/Named/IR/IndexingOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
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

/// Checks the indices, which are the operands from `first` on, against `dims`
/// of operand 0.
static IndexedAccess checkIndices(OpLowering &l, ArrayRef<unsigned> dims,
                                  unsigned first, bool wraps) {
  Axes indexed;
  SmallVector<View, 2> indices;
  for (unsigned dim : dims) {
    indexed.push_back(l.signature.operands.front()[dim].axis);
    indices.push_back(l.operand(first++));
    requireInRange(l, indices.back(), indexed.back(), wraps,
                   l.sizes.describe({0, dim}));
  }
  return {l, indexed, indices, wraps};
}

/// The same for one index, operand 1.
static IndexedAccess checkIndex(OpLowering &l, bool wraps) {
  ArrayRef<Index> dims = l.signature.operands.front();
  const Index *indexed = llvm::find_if(dims, [&](const Index &dim) {
    return l.signature.axes[dim.axis].kind == AxisKind::Whole;
  });
  return checkIndices(l, unsigned(indexed - dims.begin()), 1, wraps);
}

/// The same for an index into each of `dims`, which erasure has left positions.
static IndexedAccess checkPoints(OpLowering &l, ArrayAttr dims,
                                 unsigned first) {
  auto positions = llvm::map_to_vector(
      dims, [](Attribute dim) { return unsigned(DimRef::from(dim).position); });
  return checkIndices(l, positions, first, /*wraps=*/true);
}

static Value lowerLookup(OpLowering &l, LookupOp op) {
  IndexedAccess access = checkIndex(l, op.getWrap());
  if (std::optional<int64_t> padding = op.getPaddingIdx()) {
    Scalars s(l.builder, l.loc, l.builder.getIndexType());
    require(s, CmpIPredicate::slt,
            l.index(*padding < 0 ? -(*padding + 1) : *padding),
            l.getSizeValue(access.indexed.front()),
            l.sizes.getPrefix() + " has a padding_idx out of range");
  }
  return l.toResult(access.gather());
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
static View combineAtIndices(
    const IndexedAccess &access, Type element, Value neutral, Combine combine,
    function_ref<Value(Scalars &, const Point &, Value place)> getTerm) {
  OpLowering &l = access.l;
  Axes outer = l.outerAxes();
  unsigned along = access.indexed.front();

  auto fold = [&](auto op, Value lhs, Value rhs) {
    return l.builder.createOrFold<decltype(op)>(l.loc, lhs, rhs);
  };
  Value count = l.countPoints(access.listed), one = l.index(1);
  Value least = fold(arith::MaxSIOp(), l.index(kMinPart),
                     fold(arith::MulIOp(), l.countPoints(access.indexed),
                          l.index(kPartPerPoint)));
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
    line.axes.push_back(loop.point.contains(axis) ? std::nullopt
                                                  : std::optional(axis));
  Value first = loop.indices.mul(loop.point.at(parts), length);

  auto addOne = [&](OpBuilder &builder, Location loc, Value step,
                    ValueRange state) {
    Scalars s(builder, loc, builder.getIndexType());
    Scalars elements(builder, loc, element);
    // The last parts may reach past the end, and add nothing there.
    Value here = s.add(first, step);
    Value isInside = s.compare(Relation::Lt, here, count);
    Point point = access.locate(
        s,
        access.enumerate(s, loop.point, s.select(isInside, here, l.index(0))));
    Value term = s.select(isInside, getTerm(s, point, here), neutral);
    View totals{state[0], line.axes};
    Value total = (elements.*combine)(read(l, s, totals, point), term);
    scf::YieldOp::create(builder, loc, write(l, s, totals, point, total));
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

/// Gives the tensor whose elements `body` computes from those of the op's
/// input, and then of `others`.
using Update = function_ref<View(ArrayRef<View> others, Body body)>;

/// An `Update` into a new tensor, which may fuse with its readers.
static View mapAnew(const IndexedAccess &access, ArrayRef<View> others,
                    Body body) {
  SmallVector<View, 3> views{access.whole};
  llvm::append_range(views, others);
  return access.l.mapToResult(views, body);
}

/// Writes element by element if the source's lines have at most `limit` points,
/// and otherwise by `rebuild`. Only sizes decide, at run time if need be.
static Value writeOrRebuild(const IndexedAccess &access, Value limit,
                            function_ref<View()> write,
                            function_ref<View(Update)> rebuild) {
  OpLowering &l = access.l;
  Value count = l.countPoints(access.listed);
  Value isFew = l.builder.createOrFold<arith::CmpIOp>(l.loc, CmpIPredicate::sle,
                                                      count, limit);
  if (matchPattern(isFew, m_One()))
    return l.toResult(write());
  if (matchPattern(isFew, m_Zero()))
    return l.toResult(rebuild([&](ArrayRef<View> others, Body body) {
      return mapAnew(access, others, body);
    }));

  // Both branches work in place, so that they give one buffer.
  auto branch =
      scf::IfOp::create(l.builder, l.loc, access.whole.tensor.getType(), isFew,
                        /*withElseRegion=*/true);
  l.builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(l.builder, l.loc, write().tensor);
  l.builder.setInsertionPointToStart(branch.elseBlock());
  View rebuilt = rebuild([&](ArrayRef<View> others, Body body) {
    return l.generic(others, access.whole, l.resultAxes(),
                     [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                       SmallVector<Value> elements{s.load(x.back())};
                       llvm::append_range(elements, x.drop_back());
                       return {body(s, elements)};
                     })[0];
  });
  scf::YieldOp::create(l.builder, l.loc, rebuilt.tensor);
  l.builder.setInsertionPointAfter(branch);
  return l.toResult({branch.getResult(0), access.whole.axes});
}

/// The greater of `limit` and `least`, as a constant if that decides the same.
static Value findLimit(const IndexedAccess &access, Value limit,
                       int64_t least) {
  OpLowering &l = access.l;
  std::optional<int64_t> count =
      getConstantIntValue(l.countPoints(access.listed));
  if (count && *count <= least)
    return l.index(least);
  return l.builder.createOrFold<arith::MaxSIOp>(l.loc, limit, l.index(least));
}

/// The most points of a line for which `combineAtIndices` would not be faster.
static Value findSerialLimit(const IndexedAccess &access) {
  OpLowering &l = access.l;
  // It would have one part, unless there are no other lines to share out.
  Value size = l.countPoints(access.indexed);
  size = l.outerAxes().empty() ? l.builder.createOrFold<arith::DivUIOp>(
                                     l.loc, size, l.index(kPartPerPoint))
                               : l.builder.createOrFold<arith::MulIOp>(
                                     l.loc, size, l.index(2 * kPartPerPoint));
  return findLimit(access, size, 2 * kMinPart - 1);
}

static Value lowerCombining(const IndexedAccess &access, const View &source,
                            Combiner by, bool excludesSelf = false,
                            bool isMean = false) {
  OpLowering &l = access.l;
  auto [neutral, arithmetic] = getArithmetic(l.scalars, by);
  Combine combine = arithmetic;
  Type integer = l.builder.getI64Type();
  auto rebuild = [&, neutral = neutral](Update update) {
    SmallVector<View, 2> views{
        combineAtIndices(access, l.scalars.element, neutral, combine,
                         [&](Scalars &s, const Point &point, Value) {
                           return read(l, s, source, point);
                         })};
    if (excludesSelf || isMean)
      views.push_back(
          combineAtIndices(access, integer, l.integer(0), &Scalars::add,
                           [one = l.integer(1)](Scalars &, const Point &,
                                                Value) { return one; }));
    return update(views, [&](Scalars &s, ValueRange x) {
      Scalars counts(s.builder, s.loc, integer);
      Value total = excludesSelf ? s.select(counts.isTrue(x[2]), x[1], x[0])
                                 : (s.*combine)(x[1], x[0]);
      if (!isMean)
        return total;
      Value one = counts.constant(1.0);
      return divideByCount(s, total,
                           excludesSelf ? counts.max(x[2], one)
                                        : counts.add(x[2], one));
    });
  };
  // In place, a narrow float would be rounded after each term.
  bool rounds = l.scalars.isFloat() && l.scalars.type != l.scalars.element &&
                (by == Combiner::Sum || by == Combiner::Prod);
  if (excludesSelf || isMean ||
      (rounds && !isOneInteger(l.countPoints(access.listed))))
    return l.toResult(rebuild([&](ArrayRef<View> others, Body body) {
      return mapAnew(access, others, body);
    }));
  return writeOrRebuild(
      access, findSerialLimit(access),
      [&] { return access.scatter(source, combine); }, rebuild);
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

/// A large source is not written in order. Each element finds its last point of
/// the source instead, and reads that.
static Value lowerReplacing(const IndexedAccess &access, const View &source) {
  OpLowering &l = access.l;
  auto rebuild = [&](Update update) {
    Value none = l.integer(-1);
    View last = combineAtIndices(access, none.getType(), none, &Scalars::max,
                                 [](Scalars &s, const Point &, Value place) {
                                   return s.make<arith::IndexCastOp>(
                                       s.builder.getI64Type(), place);
                                 });
    return update(last, [&](Scalars &body, ValueRange x) {
      Scalars s(body.builder, body.loc, body.builder.getIndexType());
      Value place = s.make<arith::IndexCastOp>(s.type, x[1]);
      Point from = access.enumerate(s, getPoint(s, l.resultAxes()), place);
      return computeIf(s, s.compare(Relation::Ge, place, l.index(0)), x[0],
                       [&] { return read(l, s, source, from); });
    });
  };
  // Rows that outnumber their places are too rare to be worth a branch, which
  // would keep the write from composing with the views around it.
  Value limit = findSerialLimit(access);
  if (!l.outerAxes().empty() &&
      !(getConstantIntValue(limit) &&
        getConstantIntValue(l.countPoints(access.listed))))
    return l.toResult(access.scatter(source));
  return writeOrRebuild(
      access, limit, [&] { return access.scatter(source); }, rebuild);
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
static View markPositions(OpLowering &l) {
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
  return marks;
}

/// Up to so many positions, or one in so many, are filled one by one.
constexpr int64_t kFewFills = 16, kSparseFill = 128;

static Value lowerIndexFill(OpLowering &l) {
  View value = l.operand(2);
  auto choose = [](Scalars &s, ValueRange x) {
    return s.select(x[1], x[2], x[0]);
  };
  if (l.signature.operands.front().empty())
    return l.toResult(
        l.mapToResult({l.operand(0), markPositions(l), value}, choose));
  IndexedAccess access = checkIndex(l, /*wraps=*/true);
  Value limit = l.builder.createOrFold<arith::DivUIOp>(
      l.loc, l.countPoints(access.indexed), l.index(kSparseFill));
  return writeOrRebuild(
      access, findLimit(access, limit, kFewFills),
      [&] { return access.scatter(value); },
      [&](Update update) { return update({markPositions(l), value}, choose); });
}

void named::addIndexingLowerings(Lowerings &table) {
  table.add<LookupOp>(lowerLookup);
  table.add<GatherOp>([](OpLowering &l) {
    return l.toResult(checkIndex(l, /*wraps=*/false).gather());
  });
  table.add<IndexOp>([](OpLowering &l, IndexOp op) {
    return l.toResult(checkPoints(l, op.getDims(), 1).gather());
  });
  table.add<ScatterAddOp, IndexAddOp>([](OpLowering &l) {
    IndexedAccess access = checkIndex(l, /*wraps=*/false);
    return lowerCombining(access, l.operand(2), Combiner::Sum);
  });
  table.add<ScatterReduceOp>([](OpLowering &l, ScatterReduceOp op) {
    IndexedAccess access = checkIndex(l, /*wraps=*/false);
    return lowerCombining(access, l.operand(2), op.getCombiner(),
                          op.getExcludeSelf(), op.isMean());
  });
  table.add<ScatterOp>([](OpLowering &l) {
    IndexedAccess access = checkIndex(l, /*wraps=*/false);
    return lowerReplacing(access, l.operand(2));
  });
  table.add<IndexPutOp>([](OpLowering &generic, IndexPutOp op) {
    OpLowering l = generic.withResultElement();
    IndexedAccess access = checkPoints(l, op.getDims(), 2);
    View source = l.operand(1);
    return op.getAccumulate() ? lowerCombining(access, source, Combiner::Sum)
                              : lowerReplacing(access, source);
  });
  table.add<MaskedSelectOp>(lowerMaskedSelect);
  table.add<IndexFillOp>(lowerIndexFill);
  table.add<OneHotOp>(lowerOneHot);
}
