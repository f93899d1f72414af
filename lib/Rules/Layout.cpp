// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Layout.h"

using namespace mlir;
using namespace mlir::named;

static bool isStatic(const Signature &signature, const Dims &input) {
  return llvm::none_of(input, std::mem_fn(&Dim::isDynamic)) &&
         llvm::none_of(signature.getResultDims(0),
                       std::mem_fn(&Dim::isDynamic)) &&
         llvm::none_of(signature.windows, [](const Window &window) {
           return window.start.operand.has_value();
         });
}

/// The axes of `index` that have several points, the fastest first.
static SmallVector<unsigned, 4> getMovingAxes(const Signature &signature,
                                              const Index &index) {
  if (index.kind == Index::Unit || index.kind == Index::Point)
    return {};
  return llvm::filter_to_vector<4>(
      llvm::reverse(llvm::seq(index.axis, index.axis + index.count)),
      [&](unsigned axis) { return signature.axes[axis].size.value > 1; });
}

bool named::keepsOnlyOrder(const Signature &signature) {
  unsigned next = 0;
  auto isNext = [&](const Index &index) {
    return index.kind == Index::Plain && index.axis == next++ &&
           signature.axes[index.axis].kind == AxisKind::Whole;
  };
  return llvm::all_of(signature.operands.front(), isNext) &&
         llvm::all_of(signature.results.front(),
                      [&](const ResultDim &dim) { return isNext(dim.index); });
}

/// The layout of `result` over the elements of `input`, in row-major order.
/// Each dimension must fall within a run of elements that one stride covers.
static std::optional<Layout>
keepOrder(const Dims &input, ArrayRef<int64_t> strides, const Dims &result) {
  Layout layout{SmallVector<int64_t, 4>(result.size())};
  // The points that are left of the current run, and the step between them.
  int64_t left = 1, step = 1;
  size_t unread = input.size();
  for (size_t dim = result.size(); dim-- > 0;) {
    while (left % result[dim].size != 0) {
      int64_t size = input[--unread].size;
      if (size == 1)
        continue;
      if (left == 1)
        step = strides[unread];
      if (strides[unread] != step * left)
        return std::nullopt;
      left *= size;
    }
    layout.strides[dim] = step;
    step *= result[dim].size;
    left /= result[dim].size;
  }
  return layout;
}

std::optional<Layout> named::getViewLayout(const Signature &signature,
                                           const Dims &input,
                                           ArrayRef<int64_t> strides) {
  if (!isStatic(signature, input))
    return std::nullopt;
  Dims result = signature.getResultDims(0);
  if (llvm::any_of(result, [](const Dim &dim) { return dim.size == 0; }))
    return Layout{SmallVector<int64_t, 4>(result.size(), 1)};
  if (keepsOnlyOrder(signature))
    return keepOrder(input, strides, result);

  Layout layout;
  SmallVector<int64_t, 8> axisStrides(signature.axes.size());
  for (auto [dim, stride, index] :
       llvm::zip_equal(input, strides, signature.operands.front())) {
    int64_t step = 1;
    if (index.kind == Index::Windowed || index.kind == Index::Point) {
      const Window &window = signature.windows[index.window];
      layout.offset += Window::place(window.start.value, dim.size) * stride;
      step = window.step;
    }
    int64_t inner = 1;
    for (unsigned axis : getMovingAxes(signature, index)) {
      axisStrides[axis] += inner * step * stride;
      inner *= signature.axes[axis].size.value;
    }
  }

  for (const ResultDim &dim : signature.results.front()) {
    SmallVector<unsigned, 4> axes = getMovingAxes(signature, dim.index);
    int64_t next = axes.empty() ? 1 : axisStrides[axes.front()];
    layout.strides.push_back(next);
    for (unsigned axis : axes) {
      if (axisStrides[axis] != next)
        return std::nullopt;
      next *= signature.axes[axis].size.value;
    }
  }
  return layout;
}
