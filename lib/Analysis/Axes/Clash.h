// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The finding for two dimensions that meet, and cannot be the same.

#ifndef NAMED_LIB_ANALYSIS_AXES_CLASH_H
#define NAMED_LIB_ANALYSIS_AXES_CLASH_H

#include "Axes/AxisInference.h"

namespace mlir::named::detail {

struct Clash {
  /// With a flow, the actual tensor and then the expected one.
  SmallVector<Operand, 2> operands;
  OperandDim first, second;
  /// The names that clash, or the one that is in two places.
  std::array<StringAttr, 2> names;
  bool isReordering, isCertain, isSummed;
  std::optional<Flow> flow;
};

/// Adds the finding for `clash`, which is at the current op.
void reportClash(AxisInference &inference, Clash clash);

/// The finest named factors of `dim`, as a list for a message.
std::string listParts(const AxisInference &inference, Factors dim, Site site);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_CLASH_H
