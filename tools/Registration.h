// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that a tool offers, which depend on how the project was built.

#ifndef NAMED_TOOLS_REGISTRATION_H
#define NAMED_TOOLS_REGISTRATION_H

#include "named/Config.h"

#if NAMED_ENABLE_COMPILER
#include "named/Compiler/Registration.h"
#else
#include "named/Dialect/Named/Transforms/Passes.h"
#endif

namespace mlir::named {

inline void registerAvailablePasses() {
#if NAMED_ENABLE_COMPILER
  registerPassesAndPipelines();
#else
  registerCheckPasses();
#endif
}

} // namespace mlir::named

#endif // NAMED_TOOLS_REGISTRATION_H
