// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Windows.h"

#include "named/Rules/Families/Window.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

/// Operand 0 with each product split into its axes, and the index of each of
/// the dimensions that it then has.
static std::pair<Value, SmallVector<Index>> splitProducts(OpLowering &l) {
  Value tensor = l.refinedOperand(0);
  SmallVector<Index> indices;
  SmallVector<OpFoldResult> sizes;
  SmallVector<ReassociationIndices> groups;
  for (auto [dim, index] : llvm::enumerate(l.signature.operands.front())) {
    if (index.kind != Index::Product) {
      groups.push_back({int64_t(indices.size())});
      indices.push_back(index);
      sizes.push_back(tensor::getMixedSize(l.builder, l.loc, tensor, dim));
      continue;
    }
    groups.emplace_back();
    for (unsigned axis : llvm::seq(index.axis, index.axis + index.count)) {
      groups.back().push_back(indices.size());
      indices.push_back(Index::plain(axis));
      sizes.push_back(l.getSize(axis));
    }
  }
  if (groups.size() != indices.size())
    tensor = l.scalars.make<tensor::ExpandShapeOp>(
        RankedTensorType::get(decomposeMixedValues(sizes).first,
                              getElementTypeOrSelf(tensor)),
        tensor, groups, sizes);
  return {tensor, indices};
}

namespace {
/// The points of a dimension that its windows cover, padding included.
struct Span {
  Value size;
  /// Which of them are in the operand, from its start.
  Value offset, extent;
  /// Whether those may be fewer than the operand has, and fewer than all.
  bool isCut, isPadded;
};
} // namespace

template <typename Op>
static Value compute(OpLowering &l, Value lhs, Value rhs) {
  return l.builder.createOrFold<Op>(l.loc, lhs, rhs);
}

static Span findSpan(OpLowering &l, const Index &index, Value size) {
  using namespace arith;
  const Slide &slide = l.signature.slides[index.window];
  Value zero = l.index(0), one = l.index(1);
  auto getLast = [&](unsigned axis, int64_t step) {
    return compute<MulIOp>(l, compute<SubIOp>(l, l.getSizeValue(axis), one),
                           l.index(step));
  };
  Value lastTap = getLast(index.axis + 1, slide.dilation);
  Value last = compute<AddIOp>(l, getLast(index.axis, slide.stride), lastTap);
  Value span = compute<AddIOp>(l, last, one);
  Value padding = slide.padding == kSamePadding
                      ? compute<DivUIOp>(l, lastTap, l.index(2))
                      : l.index(slide.padding);
  bool isCut = slide.stride != 1;
  if (isZeroInteger(padding) && !slide.ceil && slide.padding != kSamePadding)
    return {span, zero, span, isCut, /*isPadded=*/false};

  // With a long stride, the only window may end within the padding.
  Value extent = size;
  if (isCut)
    extent = compute<MinSIOp>(
        l, size, compute<MaxSIOp>(l, compute<SubIOp>(l, span, padding), zero));
  return {span, isCut ? compute<MinSIOp>(l, padding, last) : padding, extent,
          isCut,
          !isEqualConstantIntOrValue(span, extent) || !isZeroInteger(padding)};
}

View named::slideOver(OpLowering &l, Value filler) {
  OpBuilder &b = l.builder;
  auto [tensor, indices] = splitProducts(l);
  View view{tensor, {}};
  Axes spans;
  SmallVector<OpFoldResult> offsets, extents;
  bool isCut = false, isPadded = false;
  for (auto [dim, index] : llvm::enumerate(indices)) {
    if (index.kind != Index::Sliding) {
      view.positions.push_back(b.getAffineDimExpr(index.axis));
      spans.push_back(index.axis);
      offsets.push_back(b.getIndexAttr(0));
      extents.push_back(l.getSize(index.axis));
      continue;
    }
    const Slide &slide = l.signature.slides[index.window];
    view.positions.push_back(b.getAffineDimExpr(index.axis) * slide.stride +
                             b.getAffineDimExpr(index.axis + 1) *
                                 slide.dilation);
    Span span =
        findSpan(l, index, b.createOrFold<tensor::DimOp>(l.loc, tensor, dim));
    spans.push_back(l.addAxis(span.size));
    offsets.push_back(getAsOpFoldResult(span.offset));
    extents.push_back(getAsOpFoldResult(span.extent));
    isCut |= span.isCut;
    isPadded |= span.isPadded;
  }

  auto fill = [&] {
    return l
        .map({}, spans, l.scalars.element,
             [&](Scalars &, ValueRange) { return filler; })
        .tensor;
  };
  // Upstream allows no slice of an empty dimension.
  if (llvm::any_of(extents, isZeroInteger)) {
    view.tensor = fill();
    return view;
  }
  SmallVector<OpFoldResult> zeros(spans.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(spans.size(), b.getIndexAttr(1));
  if (isCut)
    view.tensor =
        l.scalars.make<tensor::ExtractSliceOp>(tensor, zeros, extents, ones);
  else
    view.tensor = l.castTo(
        tensor, RankedTensorType::get(decomposeMixedValues(extents).first,
                                      getElementTypeOrSelf(tensor)));
  if (isPadded)
    view.tensor = l.scalars.make<tensor::InsertSliceOp>(view.tensor, fill(),
                                                        offsets, extents, ones);
  return view;
}
