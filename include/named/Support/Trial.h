// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tests in a child process whether code would crash.

#ifndef NAMED_SUPPORT_TRIAL_H
#define NAMED_SUPPORT_TRIAL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

/// Runs `body` silently in a forked child. Returns whether it finished there,
/// within `seconds` of processor time and `bytes` of further memory.
llvm::Expected<bool> survives(unsigned seconds, size_t bytes,
                              llvm::function_ref<void()> body);

} // namespace mlir::named

#endif // NAMED_SUPPORT_TRIAL_H
