// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Decompose/Windows.h"

#include "Table.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Rules/Families/Window.h"

using namespace mlir;
using namespace mlir::named;

SmallVector<SlidingDim, 2> named::getSlidingDims(const OpView &view) {
  SmallVector<SlidingDim, 2> dims;
  for (auto [dim, index] : llvm::enumerate(view.signature.operands.front())) {
    if (index.kind != Index::Sliding)
      continue;
    const Slide &slide = view.signature.slides[index.window];
    Size taps = view.getSize(index.axis + 1);
    Size reach = (taps - 1) * slide.dilation + 1;
    bool isSame = slide.padding == kSamePadding;
    Size before = isSame ? (reach - 1) / 2 : slide.padding;
    dims.push_back({int64_t(dim), index.axis, slide,
                    view.raw(0).getSize(int64_t(dim)), taps, reach, before,
                    isSame ? reach - 1 - before : before});
  }
  return dims;
}

static bool isGrouped(const Index &index) {
  return index.kind == Index::Product;
}

static Layout splitLayout(const OpView &view, ArrayRef<Index> layout) {
  ArrayRef<Index> input = view.signature.operands.front();
  Layout split;
  for (const Index &index : layout) {
    if (isGrouped(index))
      split.append({Index::plain(llvm::find_if(input, isGrouped)->axis),
                    Index::plain(index.axis + 1)});
    else
      split.push_back(index);
  }
  return split;
}

/// `x` with plain indices, where the groups of a convolution's input and result
/// are one axis.
static Factor splitGroups(const OpView &view, TensorExpr x,
                          ArrayRef<Index> layout) {
  if (const Index *index = llvm::find_if(layout, isGrouped);
      index != layout.end())
    x = unflatten(x, index - layout.begin(), {view.getSize(index->axis), -1});
  return {x, splitLayout(view, layout)};
}

/// The input of a convolution, with dimensions for its windows and their taps.
static Factor unfoldInput(const OpView &view) {
  Emitter &e = view.e;
  TensorExpr x = view.raw(0);
  Layout layout = view.in();
  SmallVector<SlidingDim, 2> dims = getSlidingDims(view);
  for (const SlidingDim &d : llvm::reverse(dims)) {
    Size count = (d.size + d.before + d.after - d.reach) / d.slide.stride + 1;
    TensorExpr places = unsqueeze(e.iota(count) * double(d.slide.stride), 1) +
                        e.iota(d.taps) * double(d.slide.dilation);
    x = take(pad(x, d.dim, d.before, d.after), d.dim, places);
    layout[d.dim] = Index::plain(d.axis + 1);
    layout.insert(layout.begin() + d.dim, Index::plain(d.axis));
  }
  return splitGroups(view, x, layout);
}

TensorExpr named::contractWindows(const OpView &view) {
  const Layout layout = view.out();
  TensorExpr x = view.multiply(
      {unfoldInput(view), splitGroups(view, view.raw(1), view.in(1))},
      splitLayout(view, layout));
  const Index *index = llvm::find_if(layout, isGrouped);
  return index == layout.end() ? x : flatten(x, index - layout.begin(), 2);
}

TensorExpr named::transposeWeight(TensorExpr weight, int64_t groups) {
  weight = along<FlipOp>(weight, listPositions(weight.getRank() - 2, 2));
  if (groups == 1)
    return moveDim(weight, 1, 0);
  weight = unflatten(weight, 0, {groups, weight.getSize(0) / groups});
  return flatten(moveDim(weight, 2, 1), 0, 2);
}
