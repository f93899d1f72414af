// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The statistics along an op's inner axes that several families need.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_REDUCTIONS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_REDUCTIONS_H

#include "OpLowering.h"

namespace mlir::named {

/// The `index` value `count` in the compute type of `s`, which is a float.
Value toFloat(Scalars &s, Value count);

/// How many elements each sum has, as a float.
Value countTerms(OpLowering &l);

/// Gives `type`, and adds in its compute type.
View findMean(OpLowering &l, const View &input, Type type);

/// The sum of the squares of `input - mean`, in the type of `mean`.
View sumSquares(OpLowering &l, const View &input, const View &mean);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_REDUCTIONS_H
