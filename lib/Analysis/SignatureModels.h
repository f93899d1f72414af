// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the analysis knows about particular ops.

#ifndef NAMED_LIB_ANALYSIS_SIGNATUREMODELS_H
#define NAMED_LIB_ANALYSIS_SIGNATUREMODELS_H

#include "mlir/IR/Value.h"

namespace mlir::named::detail {

/// Whether `value` is unset or the same everywhere, so that its dimensions
/// cannot be confused.
bool isUniform(Value value);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_SIGNATUREMODELS_H
