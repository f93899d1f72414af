// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A convolution as im2col and a contraction with its weight.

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

/// `x` with plain indices, where the groups of a convolution's input and result
/// are one axis.
Factor splitGroups(const OpView &view, TensorExpr x, ArrayRef<Index> layout);

/// The input of a convolution, with dimensions for its windows and their taps.
Factor unfoldInput(const OpView &view);

/// The contraction of `factors`, in the `layout` of a convolution's tensor.
TensorExpr multiplyInGroups(const OpView &view, ArrayRef<Factor> factors,
                            ArrayRef<Index> layout);

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_DECOMPOSE_WINDOWS_H
