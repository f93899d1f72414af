// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the definitions and derivatives of convolutions share.

#ifndef NAMED_TRANSFORMS_DECOMPOSE_WINDOWS_H
#define NAMED_TRANSFORMS_DECOMPOSE_WINDOWS_H

#include "named/Builder/OpView.h"

namespace mlir::named {

/// A dimension of operand 0 that a window slides along.
struct SlidingDim {
  int64_t dim;
  /// Of the windows; the next one is that of the taps.
  unsigned axis;
  Slide slide;
  Size size, taps;
  /// How many points a window spans, and the padding at each end.
  Size reach, before, after;
};

/// In the order of the dimensions.
SmallVector<SlidingDim, 2> getSlidingDims(const OpView &view);

/// A convolution without its bias, as a contraction of its windows' copies.
TensorExpr contractWindows(const OpView &view);

/// The weight of the transposed convolution: `[out, in, taps...]` with its taps
/// reversed, and `out` and `in` exchanged within each group.
TensorExpr transposeWeight(TensorExpr weight, int64_t groups);

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_DECOMPOSE_WINDOWS_H
