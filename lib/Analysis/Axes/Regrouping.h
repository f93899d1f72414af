// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reshapes: the same factors in other dimensions.

#ifndef NAMED_LIB_ANALYSIS_AXES_REGROUPING_H
#define NAMED_LIB_ANALYSIS_AXES_REGROUPING_H

#include "Axes/SymbolicSizes.h"

namespace mlir::named::detail {

/// The size of a dimension that a reshape makes; nothing if it is unknown.
using TargetSize = std::optional<SymbolicSize>;

/// Gives the factors of `source`, which are dimensions of `operand`, to
/// dimensions of the sizes `targets`.
SmallVector<Factors, 4> regroup(AxisInference &inference,
                                const Operand &operand,
                                ArrayRef<Factors> source,
                                ArrayRef<TargetSize> targets);

/// One dimension of all of `dims`. Parts that stand in their order again become
/// the whole.
Factors mergeDims(AxisInference &inference, ArrayRef<Factors> dims);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_REGROUPING_H
