// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that slide a window along some dimensions.

#include "OpLowering.h"
#include "named/Dialect/Named/IR/WindowOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

/// Operand 0 as its windows see it: cut or padded with `filler` to exactly the
/// points that they span, and indexed by windows and taps.
static View slideOver(OpLowering &l, Value filler) {
  OpBuilder &b = l.builder;
  Axes spans;
  View view{l.refinedOperand(0), {}};
  SmallVector<OpFoldResult> offsets, extents;
  bool isPadded = false;
  for (auto [dim, index] : llvm::enumerate(l.signature.operands.front())) {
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
    int64_t reach = slide.getReach(l.signature.axes[index.axis + 1].size.value);
    Value span = b.createOrFold<arith::AddIOp>(
        l.loc,
        b.createOrFold<arith::MulIOp>(l.loc, l.getSizeValue(index.axis),
                                      l.index(slide.stride)),
        l.index(reach - slide.stride));
    spans.push_back(l.addAxis(span));
    offsets.push_back(b.getIndexAttr(slide.padding));
    extents.push_back(getAsOpFoldResult(b.createOrFold<arith::MinSIOp>(
        l.loc,
        b.createOrFold<arith::SubIOp>(l.loc, span, l.index(slide.padding)),
        b.createOrFold<tensor::DimOp>(l.loc, view.tensor, dim))));
    if (slide.padding == 0 && !slide.ceil)
      extents.back() = l.getSize(spans.back());
    isPadded |= slide.padding != 0 || extents.back() != l.getSize(spans.back());
  }

  SmallVector<OpFoldResult> zeros(spans.size(), b.getIndexAttr(0));
  SmallVector<OpFoldResult> ones(spans.size(), b.getIndexAttr(1));
  view.tensor =
      l.scalars.make<tensor::ExtractSliceOp>(view.tensor, zeros, extents, ones);
  if (isPadded) {
    View padded = l.map({}, spans, l.scalars.element,
                        [&](Scalars &, ValueRange) { return filler; });
    view.tensor = l.scalars.make<tensor::InsertSliceOp>(
        view.tensor, padded.tensor, offsets, extents, ones);
  }
  return view;
}

/// In a body whose loops are `loops`: the row-major position, over the pooled
/// dimensions of the operand, of the current tap. Without loops for the taps,
/// it is that of the first one past the padding.
static Value locateTap(OpLowering &l, Scalars &inner, const Axes &loops) {
  Scalars s(inner.builder, inner.loc, inner.builder.getIndexType());
  Value zero = l.index(0), position = zero;
  for (auto [dim, index] : llvm::enumerate(l.signature.operands.front())) {
    if (index.kind != Index::Sliding)
      continue;
    const Slide &slide = l.signature.slides[index.window];
    Value window = llvm::is_contained(loops, index.axis)
                       ? getIndex(s, loops, index.axis)
                       : zero;
    Value start =
        s.sub(s.mul(window, l.index(slide.stride)), l.index(slide.padding));
    Value dilation = l.index(slide.dilation), tap;
    if (llvm::is_contained(loops, index.axis + 1))
      tap = getIndex(s, loops, index.axis + 1);
    else
      tap = s.make<arith::DivUIOp>(
          s.sub(l.index(slide.dilation - 1), s.min(start, zero)), dilation);
    Value size = l.sizes.toValue(l.sizes.getSize(OperandDim{0, unsigned(dim)}));
    position = s.add(s.mul(position, size), s.add(start, s.mul(tap, dilation)));
  }
  return s.make<arith::IndexCastOp>(s.builder.getI64Type(), position);
}

static LoweringTable::Results lowerMaxPool(OpLowering &l, MaxPoolOp op) {
  Value least = l.scalars.extreme(/*greatest=*/false);
  // The second input only gives linalg the number of taps.
  View inputs[] = {slideOver(l, least),
                   l.empty(l.innerAxes(), l.builder.getI1Type())};
  if (!op.getIndices())
    return {l.toResult(
        l.reduce(inputs, least,
                 [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                   return {s.max(x[2], x[0])};
                 })
            .front())};

  Axes outer = l.outerAxes(), loops = l.allAxes();
  View firsts =
      l.map({}, outer, l.builder.getI64Type(),
            [&](Scalars &s, ValueRange) { return locateTap(l, s, outer); });
  SmallVector<View, 2> best =
      l.generic(inputs, {l.fill(outer, least), firsts}, loops,
                [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
                  Value wins = s.compare(Relation::Gt, x[0], x[2]);
                  if (s.isFloat())
                    wins = s.either(wins, s.isNan(x[0]));
                  return {s.select(wins, x[0], x[2]),
                          s.select(wins, locateTap(l, s, loops), x[3])};
                });
  return {l.toResult(best[0], 0), l.toResult(best[1], 1)};
}

void named::addWindowLowerings(LoweringTable &table) {
  table.add<MaxPoolOp>(lowerMaxPool);
}
