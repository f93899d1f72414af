// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Total.h"

#include "named/Builder/TensorExpr.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"

using namespace mlir;
using namespace mlir::named;

/// Slices that wait to be concatenated hold memory when the program runs.
constexpr double kMaxCovered = 4;

void Total::add(TensorExpr gradient) {
  gradient = conform(gradient, type);
  sum = sum ? conform(sum + gradient, type) : gradient;
}

void Total::addOfView(TensorExpr gradient) {
  auto padding = gradient.value.getDefiningOp<PadOp>();
  if (!padding || padding.getDims().size() != 1 || padding.getBefore()[0] < 0 ||
      padding.getAfter()[0] < 0)
    return add(gradient);
  int64_t dim = getWrittenDims(padding.getInput().getType())
                    .resolve(DimRef::from(padding.getDims()[0]))
                    .value_or(0);
  int64_t size = cast<ShapedType>(type).getDimSize(dim);
  if (size <= 0 || gradient.getType().getDimSize(dim) != size)
    return add(gradient);
  int64_t start = padding.getBefore()[0], end = size - padding.getAfter()[0];
  slices.push_back(
      {dim, start, end, gradient.emitter->expr(padding.getInput())});
  covered += static_cast<double>(end - start) / static_cast<double>(size);
  if (covered >= kMaxCovered)
    addSlices();
}

void Total::addSlices() {
  SmallVector<size_t> order = llvm::to_vector(llvm::seq(slices.size()));
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::tie(slices[a].start, a) < std::tie(slices[b].start, b);
  });
  // Each layer holds slices of one dim that follow each other.
  SmallVector<SmallVector<Slice, 0>> layers;
  for (size_t index : order) {
    const Slice &slice = slices[index];
    auto *layer = llvm::find_if(layers, [&](ArrayRef<Slice> each) {
      return each.back().dim == slice.dim && each.back().end <= slice.start;
    });
    (layer == layers.end() ? layers.emplace_back() : *layer).push_back(slice);
  }
  for (ArrayRef<Slice> layer : layers) {
    int64_t dim = layer.front().dim, reached = 0;
    int64_t rest = cast<ShapedType>(type).getDimSize(dim) - layer.back().end;
    TensorExprs parts;
    for (const Slice &slice : layer)
      parts.push_back(pad(slice.part, dim,
                          slice.start - std::exchange(reached, slice.end),
                          &slice == &layer.back() ? rest : 0));
    add(parts.size() == 1
            ? parts.front()
            : applyWith<CatOp>(parts.front().emitter->clauses().dims(dim),
                               parts));
  }
  slices.clear();
  covered = 0;
}

TensorExpr Total::get() {
  addSlices();
  return sum;
}
