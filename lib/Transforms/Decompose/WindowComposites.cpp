// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The definitions of padding by edges, transposed convolution and fold.

#include "Table.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"
#include "named/Transforms/Decompose/Windows.h"

using namespace mlir;
using namespace mlir::named;

/// Padding that runs out of points gives an index out of range.
static TensorExpr padEdges(OpView &s) {
  auto op = cast<PadEdgesOp>(s.op);
  Sizes amounts = getExtents(s, {op.getBefore(), op.getAfter()});
  Positions dims = getListedDims(s);
  Type integer = s.e.builder.getI64Type();
  TensorExpr x = rename(s.raw(0));
  for (auto [entry, dim] : llvm::enumerate(dims)) {
    Size before = least(amounts[entry], kTooMany);
    Size after = least(amounts[dims.size() + entry], kTooMany);
    if (op.getMode() == "circular") {
      // It wraps around what is left after the cuts.
      Size front = greatest(0 - before, 0), back = greatest(0 - after, 0);
      x = narrow(x, dim, front, x.getSize(dim) - front - back);
      before = before + front;
      after = after + back;
    }
    TensorExpr size = s.e.number(x.getSize(dim), integer), last = size - 1.0;
    TensorExpr place =
        s.e.iota(before + x.getSize(dim) + after) - s.e.number(before, integer);
    if (op.getMode() == "replicate")
      place = clampTo(place, last);
    else if (op.getMode() == "reflect")
      place = where(place > last, last + last - place, apply<AbsOp>(place));
    else
      place = place + where(place > last, -size, where(place < 0.0, size, 0.0));
    x = take(x, dim, place);
  }
  return x;
}

static int64_t getEntry(std::optional<ArrayRef<int64_t>> list, size_t entry,
                        int64_t otherwise) {
  return list ? (*list)[entry] : otherwise;
}

template <typename Op>
static Slide getSlide(Op op, size_t entry) {
  return {getEntry(op.getStride(), entry, 1),
          getEntry(op.getDilation(), entry, 1),
          getEntry(op.getPadding(), entry, 0)};
}

/// A convolution of the input, spread out by zeros, with the weight reversed.
static TensorExpr convTranspose(OpView &s) {
  auto op = cast<ConvTransposeOp>(s.op);
  Positions dims = getListedDims(s);
  TensorExprs operands;
  for (unsigned index : llvm::seq(s.getNumTensors()))
    operands.push_back(rename(s.raw(index)));
  TensorExpr &x = operands[0], &weight = operands[1];
  for (auto [entry, dim] : llvm::enumerate(dims)) {
    auto [stride, dilation, padding, ceil] = getSlide(op, entry);
    Size margin = (weight.getSize(int64_t(entry) + 2) - 1) * dilation;
    Size size = (x.getSize(dim) - 1) * stride + 1 + margin * 2 +
                getEntry(op.getOutputPadding(), entry, 0);
    // If the padding leaves too little, the convolution says so.
    x = narrow(spread(x, dim, margin, stride, size), dim, least(padding, size),
               greatest(size - 2 * padding, 0));
  }
  auto groups = int64_t(op.getGroups());
  weight = transposeWeight(weight, groups);
  return applyWith<ConvOp>(s.e.clauses()
                               .dims(dims, "over")
                               .dims(getListedDims(s, "channel"), "channel")
                               .set("dilation", op.getDilationAttr())
                               .size("groups", groups),
                           operands);
}

/// Adds each tap of each window at its row-major position. Those in the padding
/// go to one further point, which is dropped.
static TensorExpr fold(OpView &s) {
  auto op = cast<FoldOp>(s.op);
  Emitter &e = s.e;
  Type integer = e.builder.getI64Type();
  TensorExpr x = rename(s.raw(0));
  int64_t dim = x.getRank() - 1;
  Sizes sizes = getExtents(s, op.getSizes()), counts;
  Sizes window(op.getWindow().begin(), op.getWindow().end());
  for (auto [entry, size] : llvm::enumerate(sizes)) {
    Slide slide = getSlide(op, entry);
    Size room = size - slide.getMargin(window[entry].known);
    counts.push_back(greatest(room + slide.stride, 0) / slide.stride);
  }
  Size numTaps = product(window), numPoints = product(sizes);
  TensorExpr windows = e.iota(x.getSize(dim));
  if (Size count = product(counts);
      !count.isStatic() || count != x.getSize(dim))
    windows =
        require(s, windows,
                e.number(count, integer) == e.number(x.getSize(dim), integer),
                "needs the last dimension to have a point for each window "
                "that the sizes hold");

  TensorExprs taps = unravel(unsqueeze(e.iota(numTaps), 1), window);
  TensorExprs starts = unravel(windows, counts);
  TensorExpr index, isInside;
  for (size_t entry : llvm::seq(sizes.size())) {
    Slide slide = getSlide(op, entry);
    TensorExpr size = e.number(sizes[entry], integer);
    TensorExpr place =
        starts[entry] * double(slide.stride) +
        (taps[entry] * double(slide.dilation) - double(slide.padding));
    TensorExpr fits = (place >= 0.0) & (place < size);
    index = index ? index * size + place : place;
    isInside = isInside ? isInside & fits : fits;
  }
  index = flattenAll(where(isInside, index, e.number(numPoints, integer)));

  x = unflatten(x, dim - 1, {x.getSize(dim - 1) / numTaps, numTaps});
  x = flatten(x, dim, 2);
  if (e.hasFailed())
    return x;
  Sizes shape = x.getSizes();
  shape.back() = numPoints + 1;
  x = applyWith<IndexAddOp>(e.clauses().dims(dim),
                            {e.full(0, shape, x.getElement()), index, x});
  return unflatten(narrow(x, dim, 0, numPoints), dim, sizes);
}

void named::addWindowComposites(Decompositions &table) {
  table.add<ConvTransposeOp>({convTranspose});
  table.add<FoldOp>({fold});
  table.add<PadEdgesOp>({padEdges});
}
