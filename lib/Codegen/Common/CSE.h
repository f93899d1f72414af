// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Common subexpression elimination on tensors.

#ifndef NAMED_LIB_CODEGEN_COMMON_CSE_H
#define NAMED_LIB_CODEGEN_COMMON_CSE_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

/// Upstream's CSE, in linear time also where many ops differ only in the
/// values that their regions capture, as gathers and scans do.
std::unique_ptr<Pass> createTensorCSEPass();

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_COMMON_CSE_H
