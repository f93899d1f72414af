// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The p-norm along the reduced axes.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_REDUCTION_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_REDUCTION_H

#include "OpLowering.h"

namespace mlir::named {

/// The op's result: the `p`-norm of `term` along the inner axes. `p` is not 0.
Value lowerNorm(OpLowering &l, ArrayRef<View> inputs, double p, Body term);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_REDUCTION_H
