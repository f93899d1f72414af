// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of ops that move elements: each moves the gradient back.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/NamingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

/// The part of the gradient that is not of padding.
static Factor cutOut(const VJPContext &s) {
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

TensorExpr named::moveBack(VJPContext &s, Factor part, unsigned operand) {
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

static Terms view(VJPContext &s) {
  Terms parts(s.getNumTensors(), 0.0);
  parts[0] = moveBack(s, cutOut(s), 0);
  return parts;
}

static Terms cat(VJPContext &s) {
  int64_t dim = s.getInnerDims()[0];
  Terms parts;
  Size start = 0;
  for (unsigned operand : llvm::seq(s.getNumTensors())) {
    Size length = s.raw(operand).getSize(dim);
    parts.push_back(narrow(s.rawGradient, dim, start, length));
    start = start + length;
  }
  return parts;
}

static Terms stack(VJPContext &s) {
  return llvm::map_to_vector<4>(
      llvm::seq(s.getNumTensors()), [&](int64_t index) {
        return applyWith<SelectOp>(s.getClauses().size("index", index),
                                   s.rawGradient);
      });
}

static Terms roll(VJPContext &s) {
  Sizes shifts;
  unsigned next = 1;
  for (int64_t shift : cast<RollOp>(s.op).getShifts())
    shifts.push_back(0 - (ShapedType::isDynamic(shift) ? s.get({shift, next++})
                                                       : Size(shift)));
  OpAttrs clauses = s.getClauses();
  clauses.extents.clear();
  return s.again(s.rawGradient, clauses.sizes("shifts", shifts));
}

static Terms padding(VJPContext &s) {
  TensorExpr inside = s.e.full(1, s.raw(0).getSizes(), s.e.builder.getI1Type());
  return {moveBack(s, cutOut(s), 0),
          sum(where(s.again({inside, 0.0}), 0.0, s.g))};
}

static Terms lookup(VJPContext &s) {
  int64_t dim = s.getInnerDims()[0];
  TensorExpr index = getFlatIndex(s);
  TensorExpr g = flatten(s.rawGradient, dim, s.raw(1).getRank());
  if (TensorExpr uses = countUses(s, index))
    g = widen(g) / uses;
  if (TensorExpr isPadding = findPadding(s, index))
    g = where(isPadding, 0.0, g);
  return {applyWith<IndexAddOp>(
      s.e.clauses().dims(dim),
      {convert(fullLike(s.raw(0), 0), g.getElement()), index, g})};
}

static Terms gather(VJPContext &s) {
  int64_t dim = s.getInnerDims()[0];
  Layout picked = s.in();
  picked[dim] = s.out().size() == picked.size() ? s.out()[dim] : Index();
  return {applyWith<ScatterAddOp>(s.e.clauses().dims(dim),
                                  {fullLike(s.raw(0), 0),
                                   s.move(s.raw(1), s.in(1), picked),
                                   s.move(s.rawGradient, s.out(), picked)})};
}

template <typename ReadingOp>
static Terms readBack(VJPContext &s) {
  return {s.rawGradient, 0.0,
          applyWith<ReadingOp>(s.getClauses(), {s.rawGradient, s.raw(1)})};
}

void named::addMoveDerivatives(Derivatives &table) {
  table.add<AlignAsOp, AlignTensorsOp, AlignToOp, DiagonalOp, ExpandAsOp,
            ExpandOp, FlattenOp, MoveDimOp, NarrowOp, PermuteOp, RefineNamesOp,
            RenameOp, SelectOp, SliceOp, SqueezeOp, TransposeOp, UnflattenOp,
            UnsqueezeOp, tensor::CastOp>(view);
  table.add<ReshapeOp>([](VJPContext &s) {
    return Terms{reshape(s.rawGradient, s.raw(0).getSizes())};
  });
  table.add<CatOp>(cat);
  table.add<StackOp>(stack);
  table.add<PadOp>(padding);
  table.add<RollOp>(roll);
  table.symmetric<FlipOp, TrilOp, TriuOp>();

  table.add<LookupOp>(lookup);
  table.add<GatherOp>(gather);
  table.add<ScatterAddOp>(readBack<GatherOp>);
  table.add<IndexAddOp>(readBack<IndexSelectOp>);
  table.decomposed<IndexFillOp, IndexSelectOp, MaskedSelectOp>();
  table.constant<JoinOp, OneHotOp, PartOp, SizeOp>();

  table.refused<AllGatherOp, AllReduceOp>(
      "differentiate first, and then shard");
}
