// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of shape and naming ops: each is the op's transpose.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

/// The gradient without that of the padding.
static Factor cropPadding(const VJPContext &s) {
  Factor part{s.rawGradient, s.out()};
  for (auto [dim, index] : llvm::enumerate(part.layout)) {
    if (index.kind != Index::Concat)
      continue;
    unsigned own = s.in()[dim].axis;
    Size start = 0;
    for (unsigned axis : llvm::seq(index.axis, own))
      start = start + s.getSize(axis);
    part.tensor = narrow(part.tensor, int64_t(dim), start, s.getSize(own));
    index = Index::plain(own);
  }
  return part;
}

/// Gives each repeat of an axis in `layout` a new one, and `part` a diagonal.
static void embedDiagonals(VJPContext &s, Factor &part, Layout &layout) {
  for (auto [dim, index] : llvm::enumerate(layout)) {
    if (index.kind != Index::Plain || findAxis(layout, index.axis) == dim)
      continue;
    Size size = s.getSize(index.axis);
    int64_t twin = findAxis(part.layout, index.axis).value_or(0);
    int64_t rank = part.tensor.getRank();
    TensorExpr positions = s.e.iota(size);
    part.tensor = where(orient(positions, twin, rank + 1) == positions,
                        unsqueeze(part.tensor, rank), 0.0);
    index = Index::plain(s.addAxis(size));
    part.layout.push_back(index);
  }
}

TensorExpr named::transposeView(VJPContext &s, Factor part, unsigned operand) {
  Layout own = s.in(operand), inner = own;
  for (Index &index : inner) {
    if (index.kind == Index::Windowed)
      index = Index::plain(index.axis);
    else if (index.kind == Index::Point)
      index = {};
  }
  embedDiagonals(s, part, inner);
  TensorExpr x = s.move(part.tensor, part.layout, inner);
  for (auto [dim, index] : llvm::enumerate(own)) {
    if (index.kind != Index::Windowed && index.kind != Index::Point)
      continue;
    const Window &window = s.signature.windows[index.window];
    Size size = s.raw(operand).getSize(int64_t(dim));
    Size start = least(greatest(fromEnd(s.get(window.start), size), 0), size);
    x = spread(x, int64_t(dim), start, window.step, size);
  }
  return x;
}

TensorExprs named::differentiateView(VJPContext &s) {
  TensorExprs parts(s.getNumTensors(), 0.0);
  parts[0] = transposeView(s, cropPadding(s), 0);
  return parts;
}

static TensorExprs cat(VJPContext &s) {
  int64_t dim = s.getInnerDims()[0];
  TensorExprs parts;
  Size start = 0;
  for (unsigned operand : llvm::seq(s.getNumTensors())) {
    Size length = s.raw(operand).getSize(dim);
    parts.push_back(narrow(s.rawGradient, dim, start, length));
    start = start + length;
  }
  return parts;
}

static TensorExprs roll(VJPContext &s) {
  Sizes shifts;
  unsigned next = 1;
  for (int64_t shift : cast<RollOp>(s.op).getShifts())
    shifts.push_back(0 - (ShapedType::isDynamic(shift) ? s.get({shift, next++})
                                                       : Size(shift)));
  OpAttrs clauses = s.getClauses();
  clauses.extents.clear();
  return s.rebuild(s.rawGradient, clauses.sizes("shifts", shifts));
}

void named::addShapeDerivatives(Derivatives &table) {
  table.add<tensor::CastOp>(differentiateView);
  table.addOne<ReshapeOp>([](VJPContext &s) {
    return reshape(s.rawGradient, s.raw(0).getSizes());
  });
  table.add<CatOp>(cat);
  table.add<RollOp>(roll);
  table.symmetric<FlipOp, TrilOp, TriuOp>();
  table.constant<SizeOp>();
}
