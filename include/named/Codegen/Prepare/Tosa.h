// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers TOSA to linalg, once the names that it would drop are gone.

#ifndef NAMED_CODEGEN_PREPARE_TOSA_H
#define NAMED_CODEGEN_PREPARE_TOSA_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

/// Costs a program without TOSA only a walk.
std::unique_ptr<Pass> createLowerTosaPass();

} // namespace mlir::named

#endif // NAMED_CODEGEN_PREPARE_TOSA_H
