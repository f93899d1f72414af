// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the shape ops whose signatures do not place each element. A view needs
// no entry.

#include "ElementLoops.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;

static Value lowerCat(OpLowering &l, CatOp op) {
  ArrayRef<ResultDim> dims = l.signature.results.front();
  const ResultDim *joined = llvm::find_if(dims, [](const ResultDim &dim) {
    return dim.index.kind == Index::Concat;
  });
  auto inputs =
      llvm::map_to_vector(llvm::seq(op->getNumOperands()), [&](unsigned index) {
        return l.refinedOperand(index);
      });
  return tensor::ConcatOp::create(l.builder, l.loc, joined - dims.begin(),
                                  inputs);
}

static Value lowerSliceScatter(OpLowering &l, SliceScatterOp op) {
  OperandDim written = l.signature.update->first;
  OperandDim range = l.signature.update->second;
  Value input = l.refinedOperand(0), source = l.refinedOperand(1);
  OpFoldResult start = l.builder.getIndexAttr(op.getStart().value_or(0));
  if (!op.getExtents().empty())
    start = op.getExtents().front();
  auto step = static_cast<int64_t>(op.getStep().value_or(1));
  OpFoldResult count = l.sizes.getSize(range);

  Scalars s(l.builder, l.loc, l.builder.getIndexType());
  auto fold = [&](auto kind, Value lhs, Value rhs) {
    return l.builder.createOrFold<decltype(kind)>(l.loc, lhs, rhs);
  };
  auto check = [&](arith::CmpIPredicate predicate, Value lhs, Value rhs) {
    if (!matchPattern(
            l.builder.createOrFold<arith::CmpIOp>(l.loc, predicate, lhs, rhs),
            m_One()))
      require(s, predicate, lhs, rhs,
              l.sizes.getPrefix() +
                  (step == 1 ? " has a range that leaves "
                             : " has an index out of range for ") +
                  l.sizes.describe(written));
  };
  Value first = l.sizes.toValue(start);
  Value size = l.sizes.toValue(l.sizes.getSize(written));
  check(arith::CmpIPredicate::sge, first, l.index(0));
  check(arith::CmpIPredicate::sle, first, size);
  check(arith::CmpIPredicate::sle, l.sizes.toValue(count),
        fold(arith::CeilDivUIOp(), fold(arith::SubIOp(), size, first),
             l.index(step)));
  if (isZeroInteger(count))
    return input;

  unsigned rank = op.getType().getRank();
  SmallVector<OpFoldResult> offsets(rank, l.builder.getIndexAttr(0)), sizes;
  SmallVector<OpFoldResult> steps(rank, l.builder.getIndexAttr(1));
  for (const Index &index : l.signature.operands[1])
    sizes.push_back(l.getSize(index.axis));
  offsets[written.dim] = start;
  if (!isOneInteger(count))
    steps[written.dim] = l.builder.getIndexAttr(step);
  return s.make<tensor::InsertSliceOp>(source, input, offsets, sizes, steps);
}

static Value lowerReshape(OpLowering &l, ReshapeOp op) {
  Axes from = l.allAxes(), to = l.resultAxes();
  from.pop_back_n(to.size());
  Value flat = l.merge(l.operand(0), {}, from, l.addProductAxis(from)).tensor;

  Dims result = l.signature.getResultDims(0);
  RankedTensorType type =
      op.getType().clone(llvm::map_to_vector(result, std::mem_fn(&Dim::size)));
  flat =
      l.castTo(flat, type.clone(type.hasStaticShape() ? type.getNumElements()
                                                      : ShapedType::kDynamic));
  if (to.size() == 1)
    return flat;
  if (to.empty())
    return l.scalars.make<tensor::CollapseShapeOp>(
        flat, ArrayRef<ReassociationIndices>());
  ReassociationIndices all = llvm::to_vector<2>(llvm::seq(type.getRank()));
  return l.scalars.make<tensor::ExpandShapeOp>(
      type, flat, ArrayRef<ReassociationIndices>(all),
      llvm::map_to_vector(to, [&](unsigned axis) { return l.getSize(axis); }));
}

/// The result whose element at each point is the operand's at the place that
/// `move` makes of that point, with arithmetic on indices.
static Value readMoved(OpLowering &l,
                       function_ref<void(Scalars &, Point &)> move) {
  View input = l.operand(0);
  Axes loops = l.resultAxes();
  return l.toResult(l.mapToResult({}, [&](Scalars &inner, ValueRange) {
    Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
    Point point = getPoint(s, loops);
    move(s, point);
    return read(l, inner, input, point);
  }));
}

static Value lowerFlip(OpLowering &l) {
  // An indexing map lets the op fuse and vectorise, but cannot hold a dynamic
  // size.
  if (llvm::all_of(l.innerAxes(), [&](unsigned axis) {
        return ShapedType::isStatic(l.signature.axes[axis].size.value);
      })) {
    View input = l.operand(0), reversed{input.tensor, {}};
    for (std::optional<unsigned> axis : input.axes) {
      AffineExpr position = axis ? l.builder.getAffineDimExpr(*axis)
                                 : l.builder.getAffineConstantExpr(0);
      if (axis && l.signature.axes[*axis].kind == AxisKind::Whole)
        position = (l.signature.axes[*axis].size.value - 1) - position;
      reversed.positions.push_back(position);
    }
    return l.toResult(l.mapToResult(reversed, identity));
  }
  return readMoved(l, [&](Scalars &s, Point &point) {
    for (unsigned axis : l.innerAxes())
      point[axis] = s.sub(s.sub(l.getSizeValue(axis), l.index(1)), point[axis]);
  });
}

namespace {
/// A cyclic shift along the row-major product of some axes.
struct Rotation {
  Axes axes;
  /// The number of points, and the shift as one from 0 to below that.
  Value size, shift;

  Rotation(OpLowering &l, const Axes &axes, OpFoldResult given)
      : axes(axes), size(l.countPoints(axes)) {
    Scalars s(l.builder, l.loc, l.builder.getIndexType());
    shift = wrap(l, s,
                 s.make<arith::RemSIOp>(l.sizes.toValue(given),
                                        s.max(size, l.index(1))));
  }

  /// A negative `position` counts from the end.
  Value wrap(const OpLowering &l, Scalars &s, Value position) const {
    return s.select(s.compare(Relation::Lt, position, l.index(0)),
                    s.add(position, size), position);
  }

  void moveBack(const OpLowering &l, Scalars &s, Point &point) const {
    point = unravel(l, s, point, axes,
                    wrap(l, s, s.sub(ravel(l, s, point, axes), shift)));
  }
};
} // namespace

static Value lowerRoll(OpLowering &l, RollOp op) {
  if (l.innerAxes().empty())
    return l.refinedOperand(0);
  SmallVector<OpFoldResult> shifts =
      getMixedValues(op.getShifts(), op.getExtents(), l.builder);
  SmallVector<Rotation, 2> rotations;
  if (ArrayAttr dims = op.getDimsAttr()) {
    // Erasure has left positions, and each dimension has the axis of its own.
    for (auto [dim, shift] : llvm::zip_equal(dims, shifts))
      rotations.emplace_back(l, Axes{unsigned(DimRef::from(dim).position)},
                             shift);
  } else {
    rotations.emplace_back(l, l.allAxes(), shifts.front());
  }
  return readMoved(l, [&](Scalars &s, Point &point) {
    for (const Rotation &rotation : rotations)
      rotation.moveBack(l, s, point);
  });
}

/// Keeps the elements whose diagonal has the relation `kept` to the op's.
template <Relation kept, typename Op>
static Value lowerTriangle(OpLowering &l, Op op) {
  Value diagonal = op.getExtents().empty()
                       ? l.index(op.getDiagonal().value_or(0))
                       : op.getExtents().front();
  Axes loops = l.resultAxes(), matrix = l.innerAxes();
  return l.toResult(
      l.mapToResult(l.operand(0), [&](Scalars &inner, ValueRange x) {
        Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
        Value row = getIndex(s, loops, matrix[0]);
        Value column = getIndex(s, loops, matrix[1]);
        Value isKept = s.compare(kept, s.sub(column, row), diagonal);
        return s.select(isKept, x[0], inner.constant(0.0));
      }));
}

void named::addShapeLowerings(Lowerings &table) {
  table.add<CatOp>(lowerCat);
  table.add<SizeOp>([](OpLowering &l, SizeOp op) {
    // Erasure has left a position, and each dimension has the axis of its own.
    return l.sizes.getAsValue(DimRef::from(op.getDim()).position);
  });
  table.add<SliceScatterOp>(lowerSliceScatter);
  table.add<ReshapeOp>(lowerReshape);
  table.add<FlipOp>(lowerFlip);
  table.add<RollOp>(lowerRoll);
  table.add<TrilOp>(lowerTriangle<Relation::Le, TrilOp>);
  table.add<TriuOp>(lowerTriangle<Relation::Ge, TriuOp>);
}
