// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OpLowering.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

Type named::getMainElementType(Operation *op) {
  for (Type type : llvm::reverse(op->getOperandTypes()))
    if (auto tensor = dyn_cast<TensorType>(type))
      return tensor.getElementType();
  return getElementTypeOrSelf(op->getResult(0));
}

OpLowering::OpLowering(Operation *op, const Signature &signature,
                       const AxisSizes &sizes, UnitInsertions &unitInsertions,
                       Type element)
    : op(op), signature(signature), sizes(sizes), builder(op),
      loc(op->getLoc()), scalars(builder, loc, element),
      unitInsertions(unitInsertions) {
  for (unsigned axis : llvm::seq(signature.axes.size()))
    axisSizes.push_back(sizes[axis]);
}

OpLowering OpLowering::withResultElement() const {
  return {op, signature, sizes, unitInsertions,
          getElementTypeOrSelf(op->getResult(0))};
}

Value OpLowering::index(int64_t value) const {
  return sizes.toValue(Builder(op).getIndexAttr(value));
}

Value OpLowering::integer(int64_t value) {
  return scalars.make<arith::ConstantOp>(builder.getI64IntegerAttr(value));
}

void named::require(Scalars &s, arith::CmpIPredicate predicate, Value lhs,
                    Value rhs, StringRef message) {
  cf::AssertOp::create(s.builder, s.loc,
                       s.make<arith::CmpIOp>(predicate, lhs, rhs), message);
}

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

std::optional<unsigned> OpLowering::asLoop(unsigned axis) const {
  const Axis &described = signature.axes[axis];
  if (described.kind == AxisKind::Parallel && described.size.value == 1)
    return std::nullopt;
  return axis;
}

Axes named::getLoops(const View &view) {
  Axes axes;
  for (std::optional<unsigned> axis : view.axes)
    if (axis)
      axes.push_back(*axis);
  return axes;
}

SmallVector<Index> OpLowering::resultIndices() const {
  return llvm::map_to_vector(signature.results.front(),
                             [](const ResultDim &dim) { return dim.index; });
}

Axes OpLowering::resultAxes() const { return getLoops(resultLayout()); }

Axes OpLowering::allAxes() const {
  return llvm::filter_to_vector<4>(llvm::seq<unsigned>(signature.axes.size()),
                                   [&](unsigned axis) { return asLoop(axis); });
}

Axes OpLowering::innerAxes() const {
  return llvm::filter_to_vector<4>(allAxes(), [&](unsigned axis) {
    return signature.axes[axis].kind != AxisKind::Parallel;
  });
}

Axes OpLowering::outerAxes() const {
  return llvm::filter_to_vector<4>(allAxes(), [&](unsigned axis) {
    return signature.axes[axis].kind == AxisKind::Parallel;
  });
}

unsigned OpLowering::addAxis(Value size) {
  axisSizes.push_back(getAsOpFoldResult(size));
  return axisSizes.size() - 1;
}

void OpLowering::supplySize(unsigned axis, Value size) {
  axisSizes[axis] = size;
  auto type = cast<ShapedType>(op->getResult(0).getType());
  for (auto [dim, result] : llvm::enumerate(resultIndices()))
    if (result.kind == Index::Plain && result.axis == axis &&
        !type.isDynamicDim(dim))
      require(scalars, arith::CmpIPredicate::eq, size,
              index(type.getDimSize(dim)),
              sizes.getPrefix() + " needs dimension " + std::to_string(dim) +
                  " of the result to have the size that the result type gives");
}

Value named::getIndex(Scalars &inner, const Axes &loops, unsigned axis) {
  return inner.make<linalg::IndexOp>(llvm::find(loops, axis) - loops.begin());
}

Value OpLowering::countPoints(const Axes &axes) {
  Value count = arith::ConstantIndexOp::create(builder, loc, 1);
  for (unsigned axis : axes)
    count = builder.createOrFold<arith::MulIOp>(loc, getSizeValue(axis), count);
  return count;
}

Value OpLowering::getPosition(Scalars &inner, const Axes &loops,
                              const Axes &axes) {
  Value position;
  for (unsigned axis : axes) {
    Value index = getIndex(inner, loops, axis);
    if (position)
      index = inner.make<arith::AddIOp>(
          inner.make<arith::MulIOp>(position, getSizeValue(axis)), index);
    position = index;
  }
  if (!position)
    return inner.make<arith::ConstantOp>(builder.getI64IntegerAttr(0));
  return inner.make<arith::IndexCastOp>(builder.getI64Type(), position);
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

View OpLowering::empty(const Axes &axes, Type type) {
  auto shape =
      llvm::map_to_vector(axes, [&](unsigned axis) { return getSize(axis); });
  return {tensor::EmptyOp::create(builder, loc, shape, type),
          {axes.begin(), axes.end()}};
}

View OpLowering::fill(const Axes &axes, Value scalar) {
  View view = empty(axes, scalar.getType());
  view.tensor =
      linalg::FillOp::create(builder, loc, scalar, view.tensor).getResult(0);
  return view;
}

SmallVector<View, 2> OpLowering::generic(ArrayRef<View> inputs,
                                         ArrayRef<View> outputs,
                                         const Axes &loops, MultiBody body) {
  AffineExpr zero = builder.getAffineConstantExpr(0);
  SmallVector<AffineExpr> loopOf(axisSizes.size(), zero);
  for (auto [loop, axis] : llvm::enumerate(loops))
    loopOf[axis] = builder.getAffineDimExpr(loop);
  SmallVector<AffineMap> maps;
  for (const View &view : llvm::concat<const View>(inputs, outputs)) {
    auto exprs = llvm::map_to_vector(
        view.axes, [&](auto axis) { return axis ? loopOf[*axis] : zero; });
    for (AffineExpr position : view.positions)
      exprs.push_back(position.replaceDims(loopOf));
    maps.push_back(AffineMap::get(loops.size(), 0, exprs, op->getContext()));
  }
  auto iterators = llvm::map_to_vector(loops, [&](unsigned axis) {
    return llvm::is_contained(outputs.front().axes, axis)
               ? utils::IteratorType::parallel
               : utils::IteratorType::reduction;
  });

  auto getTensor = [](const View &view) { return view.tensor; };
  SmallVector<Value> inits = llvm::map_to_vector(outputs, getTensor);
  auto kernel = linalg::GenericOp::create(
      builder, loc, TypeRange(inits), llvm::map_to_vector(inputs, getTensor),
      inits, maps, iterators,
      [&](OpBuilder &nested, Location, ValueRange arguments) {
        Scalars inner(nested, loc, scalars.element);
        SmallVector<Value> loaded(arguments);
        for (Value &value : MutableArrayRef(loaded).take_front(inputs.size()))
          value = inner.load(value);
        SmallVector<Value, 2> results = body(inner, loaded);
        for (auto [value, init] : llvm::zip_equal(results, inits))
          value = inner.store(value, getElementTypeOrSelf(init));
        linalg::YieldOp::create(nested, loc, results);
      });

  SmallVector<View, 2> results(outputs);
  for (auto [view, value] : llvm::zip_equal(results, kernel.getResults()))
    view.tensor = value;
  return results;
}

View OpLowering::map(ArrayRef<View> inputs, const Axes &axes, Type type,
                     Body body) {
  return generic(inputs, empty(axes, type), axes,
                 [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                   return {body(s, x.drop_back())};
                 })
      .front();
}

View OpLowering::mapToResult(ArrayRef<View> inputs, Body body) {
  return map(inputs, resultAxes(), getElementTypeOrSelf(op->getResult(0)),
             body);
}

SmallVector<View, 2> OpLowering::reduce(ArrayRef<View> inputs, ValueRange inits,
                                        MultiBody body) {
  auto outputs = llvm::map_to_vector<2>(
      inits, [&](Value init) { return fill(outerAxes(), init); });
  return generic(inputs, outputs, allAxes(), body);
}

View OpLowering::fold(ArrayRef<View> inputs, const Axes &kept,
                      const Axes &loops, Value init, Combine combine,
                      Body term) {
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    return {(s.*combine)(x.back(), term(s, x.drop_back()))};
  };
  return generic(inputs, fill(kept, init), loops, step).front();
}

View OpLowering::sum(ArrayRef<View> inputs, const Axes &kept, const Axes &loops,
                     Body term) {
  return fold(inputs, kept, loops, scalars.constant(0.0), &Scalars::add, term);
}

void OpLowering::requireOfAll(ArrayRef<View> views, StringRef complaint,
                              Body holds) {
  Scalars &s = scalars;
  auto read = [&](const View &scalar) {
    return s.load(s.make<tensor::ExtractOp>(scalar.tensor, ValueRange()));
  };
  Value yes = s.make<arith::ConstantOp>(builder.getBoolAttr(true)), isValid;
  if (llvm::all_of(views, [](const View &view) { return view.axes.empty(); })) {
    // Scalars need no kernel, and the check of constants folds away. The `and`
    // keeps the operands of a comparison out of the message.
    isValid = s.both(holds(s, llvm::map_to_vector(views, read)), yes);
  } else {
    Axes loops = llvm::filter_to_vector<4>(allAxes(), [&](unsigned axis) {
      return llvm::any_of(views, [&](const View &view) {
        return llvm::is_contained(view.axes, axis);
      });
    });
    isValid = read(fold(views, {}, loops, yes, &Scalars::both, holds));
  }
  cf::AssertOp::create(builder, loc, isValid,
                       sizes.getPrefix() + " " + complaint.str());
}

//===----------------------------------------------------------------------===//
// Operands and results
//===----------------------------------------------------------------------===//

Value OpLowering::castTo(Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(builder, loc, type, tensor);
}

Value OpLowering::refinedOperand(unsigned index) {
  Value tensor = op->getOperand(index);
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  for (auto [size, dim] : llvm::zip_equal(shape, signature.operands[index]))
    if (dim.kind == Index::Plain || dim.kind == Index::Product)
      size = signature.getSize(dim);
  return castTo(tensor, RankedTensorType::get(shape, type.getElementType()));
}

/// Groups each dimension of size 1 with the next other one, or else the last.
static SmallVector<ReassociationIndices> groupUnits(const View &view) {
  SmallVector<ReassociationIndices> groups;
  ReassociationIndices pending;
  for (auto [dim, axis] : llvm::enumerate(view.axes)) {
    pending.push_back(int64_t(dim));
    if (axis)
      groups.push_back(std::exchange(pending, {}));
  }
  if (!groups.empty())
    llvm::append_range(groups.back(), pending);
  return groups;
}

/// The dimensions that each of `indices` is spread into, one for each axis.
static SmallVector<ReassociationIndices>
groupProducts(ArrayRef<Index> indices) {
  SmallVector<ReassociationIndices> groups;
  int64_t next = 0;
  for (const Index &index : indices) {
    llvm::append_range(groups.emplace_back(),
                       llvm::seq<int64_t>(next, next + index.count));
    next += index.count;
  }
  return groups;
}

View OpLowering::spread(ArrayRef<Index> indices) const {
  View view;
  for (const Index &index : indices)
    for (unsigned axis : llvm::seq(index.count))
      view.axes.push_back(index.kind == Index::Unit ||
                                  index.kind == Index::Point
                              ? std::nullopt
                              : asLoop(index.axis + axis));
  return view;
}

Value OpLowering::expand(Value tensor, const View &target,
                         ArrayRef<ReassociationIndices> groups) {
  auto shape = llvm::map_to_vector(target.axes, [&](auto axis) -> OpFoldResult {
    return axis ? getSize(*axis) : builder.getIndexAttr(1);
  });
  auto type = RankedTensorType::get(decomposeMixedValues(shape).first,
                                    getElementTypeOrSelf(tensor));
  return tensor::ExpandShapeOp::create(builder, loc, type, tensor, groups,
                                       shape);
}

Value OpLowering::slice(Value tensor, ArrayRef<Index> indices) {
  // The slice keeps its rank: where several dimensions have size 1, upstream's
  // folds guess wrongly which a rank-reducing one drops.
  OpFoldResult one = builder.getIndexAttr(1);
  SmallVector<OpFoldResult> offsets(indices.size(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> extents(indices.size(), one), steps = extents;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    if (index.kind == Index::Point || index.kind == Index::Windowed)
      offsets[dim] = sizes.getOffset(index.window);
    if (index.kind == Index::Plain || index.kind == Index::Windowed)
      extents[dim] = sizes[index.axis];
    if (index.kind == Index::Windowed && extents[dim] != one)
      steps[dim] = builder.getIndexAttr(signature.windows[index.window].step);
  }
  return tensor::ExtractSliceOp::create(builder, loc, tensor, offsets, extents,
                                        steps);
}

View OpLowering::operand(unsigned index) {
  ArrayRef<Index> indices = signature.operands[index];
  View view = spread(indices);
  view.tensor = refinedOperand(index);
  auto has = [&](Index::Kind kind) {
    return llvm::any_of(indices, [&](Index dim) { return dim.kind == kind; });
  };
  if (has(Index::Windowed) || has(Index::Point))
    view.tensor = slice(view.tensor, indices);
  else if (view.axes.size() != indices.size())
    view.tensor = expand(view.tensor, view, groupProducts(indices));

  // Reading past a reshape that only adds units keeps producers and consumers
  // adjacent, as after `keepdim` or `align_to`.
  auto found = unitInsertions.find(view.tensor);
  if (found == unitInsertions.end())
    return view;
  View compact{found->second.first, {}};
  for (auto [axis, isNew] : llvm::zip_equal(view.axes, found->second.second)) {
    if (axis && isNew)
      return view;
    if (!isNew)
      compact.axes.push_back(axis);
  }
  return compact;
}

SmallVector<View, 3> OpLowering::operands() {
  SmallVector<View, 3> views;
  for (OpOperand &use : op->getOpOperands())
    if (isa<TensorType>(use.get().getType()))
      views.push_back(operand(use.getOperandNumber()));
  return views;
}

Value OpLowering::reorder(const View &view, const Axes &order, Type element) {
  Axes have = getLoops(view);
  if (getElementTypeOrSelf(view.tensor) != element ||
      !std::is_permutation(have.begin(), have.end(), order.begin(),
                           order.end()))
    return map(view, order, element, identity).tensor;

  Value tensor = view.tensor;
  if (have.size() != view.axes.size())
    tensor =
        tensor::CollapseShapeOp::create(builder, loc, tensor, groupUnits(view));
  if (have == order)
    return tensor;
  auto permutation = llvm::map_to_vector(order, [&](unsigned axis) -> int64_t {
    return llvm::find(have, axis) - have.begin();
  });
  return linalg::TransposeOp::create(builder, loc, tensor,
                                     empty(order, element).tensor, permutation)
      ->getResult(0);
}

View OpLowering::merge(const View &view, const Axes &kept, const Axes &merged,
                       unsigned into) {
  Type element = getElementTypeOrSelf(view.tensor);
  Axes order = kept;
  order.append(merged);
  View result{reorder(view, order, element), {kept.begin(), kept.end()}};
  if (merged.empty()) {
    result.axes.push_back(std::nullopt);
    result.tensor = expand(result.tensor, result, groupUnits(result));
    result.axes.pop_back();
  } else if (merged.size() > 1) {
    SmallVector<Index> indices(kept.size());
    indices.push_back({Index::Product, 0, unsigned(merged.size())});
    result.tensor = tensor::CollapseShapeOp::create(builder, loc, result.tensor,
                                                    groupProducts(indices));
  }
  result.axes.push_back(into);
  auto shape = llvm::map_to_vector(result.axes,
                                   [&](auto axis) { return getSize(*axis); });
  result.tensor =
      castTo(result.tensor,
             RankedTensorType::get(decomposeMixedValues(shape).first, element));
  return result;
}

Value OpLowering::toResult(const View &view, unsigned index) {
  SmallVector<Index> indices = resultIndices();
  View target = spread(indices);
  Type element = getElementTypeOrSelf(op->getResult(index));

  Value tensor = view.tensor;
  if (view.axes != target.axes || getElementTypeOrSelf(tensor) != element) {
    Axes order = getLoops(target);
    tensor = reorder(view, order, element);
    if (order.size() != target.axes.size()) {
      Value compact =
          std::exchange(tensor, expand(tensor, target, groupUnits(target)));
      unitInsertions[tensor] = {
          compact,
          llvm::map_to_vector(target.axes, [](auto axis) { return !axis; })};
    }
  }
  if (target.axes.size() == indices.size())
    return tensor;
  return tensor::CollapseShapeOp::create(builder, loc, tensor,
                                         groupProducts(indices));
}
