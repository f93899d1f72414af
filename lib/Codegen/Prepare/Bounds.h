// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Marks the ops that need run-time bounds checks.

#ifndef NAMED_LIB_CODEGEN_PREPARE_BOUNDS_H
#define NAMED_LIB_CODEGEN_PREPARE_BOUNDS_H

#include "mlir/IR/Operation.h"

namespace mlir::named {

/// Requests checks of `op`, whose messages call it `writtenName`. If that is
/// not its name, the sizes that it needs to be equal are compared too.
void markForBoundsChecks(Operation *op, StringAttr writtenName);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_PREPARE_BOUNDS_H
