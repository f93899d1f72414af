// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Sorts the lines of a tensor.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SORT_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SORT_H

#include "OpLowering.h"

namespace mlir::named {

/// Whether its first element must come before its second: a strict weak order.
using Order = function_ref<Value(Scalars &, Value, Value)>;

/// From least to greatest, with NaN last and both zeros equal.
Value isAscending(Scalars &s, Value first, Value second);

/// Sorts the first of `views` along `along`, and moves the elements of the
/// others with its own. All have the same axes, one for each dimension. The
/// sort is stable, takes O(n log n) steps a line, and is parallel within lines.
SmallVector<View, 2> sortAlong(OpLowering &l, ArrayRef<View> views,
                               unsigned along, Order precedes);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SORT_H
