// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that check, write and remove names, and that transform by name.

#ifndef NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_H
#define NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "named/Dialect/Named/Transforms/Passes.h.inc"

} // namespace mlir::named

#endif // NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_H
