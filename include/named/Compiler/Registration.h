// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Registration of all passes and pipelines.

#ifndef NAMED_COMPILER_REGISTRATION_H
#define NAMED_COMPILER_REGISTRATION_H

#include "named/Dialect/Named/Transforms/Passes.h"

namespace mlir::named {

/// Registers every pass and pipeline of this project by name. Call it before
/// MLIR's `registerAllPasses`; see `registerCheckPasses`.
void registerPassesAndPipelines();

} // namespace mlir::named

#endif // NAMED_COMPILER_REGISTRATION_H
