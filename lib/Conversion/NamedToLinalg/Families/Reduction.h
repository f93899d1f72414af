// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The steps of softmax, which attention and cross entropy share.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_REDUCTION_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_REDUCTION_H

#include "OpLowering.h"

namespace mlir::named {

/// The maximum over those `loops` that are not `rows`, to subtract before `exp`
/// so that it cannot overflow.
View findMax(OpLowering &l, const View &input, const Axes &rows,
             const Axes &loops);

/// The body that gives exp(x[0] - x[1]).
Value shiftedExp(Scalars &s, ValueRange x);

/// `logsumexp` as two terms: the maximum, and the rest.
std::pair<View, View> findLogSumExp(OpLowering &l, const View &input,
                                    const Axes &rows, const Axes &loops);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_REDUCTION_H
