// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the operands that give dynamic sizes.

#ifndef NAMED_LIB_ANALYSIS_AXES_SYMBOLICSIZES_H
#define NAMED_LIB_ANALYSIS_AXES_SYMBOLICSIZES_H

#include "Axes/AxisInference.h"

namespace mlir::named::detail {

/// A number times the sizes of some dynamic axes.
struct SymbolicSize {
  int64_t coefficient = 1;
  AxisList symbols = {};
};

/// Element `element` of `value`, in the current expansion, if it is a product
/// of constants and of the sizes of dimensions.
std::optional<SymbolicSize> evaluateSize(const AxisInference &inference,
                                         Value value, unsigned element);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_SYMBOLICSIZES_H
