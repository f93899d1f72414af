// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The strides and the offset of a view.

#ifndef NAMED_RULES_LAYOUT_H
#define NAMED_RULES_LAYOUT_H

#include "named/Rules/Signature.h"

namespace mlir::named {

/// A strided layout, in elements.
struct Layout {
  SmallVector<int64_t, 4> strides;
  /// From the first element of the viewed tensor.
  int64_t offset = 0;
};

/// Whether a view op keeps nothing but the row-major order of the elements. Its
/// signature says so with a whole axis for each dimension of its first operand,
/// followed by another for each of its result.
bool keepsOnlyOrder(const Signature &signature);

/// The layout of the result of a view op, within the memory of its first
/// operand, which has the dimensions `input` and `strides`. Nothing if a size
/// is dynamic, or if the op merges dimensions that no one stride can cover.
std::optional<Layout> getViewLayout(const Signature &signature,
                                    const Dims &input,
                                    ArrayRef<int64_t> strides);

} // namespace mlir::named

#endif // NAMED_RULES_LAYOUT_H
