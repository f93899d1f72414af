// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The calls by which ranks work together.

#ifndef NAMED_LIB_CODEGEN_COMMON_COLLECTIVES_H
#define NAMED_LIB_CODEGEN_COMMON_COLLECTIVES_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

/// Whether `op` declares a collective, in a form that Collectives.cpp lists.
bool isCollectiveDeclaration(Operation *op);

/// Tells bufferization that collectives only read their operands.
std::unique_ptr<Pass> createMarkCollectivesPass();
/// After bufferization, allocates each collective's result ahead of its call,
/// which takes it as a last operand. It is then freed as any other buffer is.
std::unique_ptr<Pass> createAllocateCollectivesPass();
/// Turns the calls into those of Runtime/Collectives.h. Addresses hide the uses
/// of buffers, so this must follow deallocation and the forming of kernels.
std::unique_ptr<Pass> createLowerCollectivesPass();

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_COMMON_COLLECTIVES_H
