// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Run-time bounds checks for the ops that users write. Those that `named` ops
// lower to are safe already, so the users' are marked first.

#ifndef NAMED_LIB_CODEGEN_PREPARE_BOUNDS_H
#define NAMED_LIB_CODEGEN_PREPARE_BOUNDS_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

/// Asks for checks of `op`, whose messages call it `writtenName`. If that is
/// not its name, the sizes that it needs to be equal are compared too.
void markForBoundsChecks(Operation *op, StringAttr writtenName);
/// Marks every op under its own name.
std::unique_ptr<Pass> createMarkBoundsPass();
/// Checks the marked ops, and removes the marks. Fails on an op that may touch
/// memory and has no checks.
std::unique_ptr<Pass> createCheckBoundsPass();

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_PREPARE_BOUNDS_H
