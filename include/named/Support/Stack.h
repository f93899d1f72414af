// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Guarantees stack space, whichever thread a host calls from.

#ifndef NAMED_SUPPORT_STACK_H
#define NAMED_SUPPORT_STACK_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

/// Runs `body` with at least `bytes` of free stack: here, or else on a thread
/// that this one waits for.
llvm::Error withStack(size_t bytes, llvm::function_ref<llvm::Error()> body);

} // namespace mlir::named

#endif // NAMED_SUPPORT_STACK_H
