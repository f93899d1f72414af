// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes from `named` ops to `named` ops. The library Named::Check defines
// verify, infer and erase; Named::Transforms defines the others.

#ifndef NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_H
#define NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "named/Dialect/Named/Transforms/Passes.h.inc"

/// Adds the `named` dialect and the rules of other dialects' ops to `registry`.
void registerDialects(DialectRegistry &registry);

/// Registers verify, infer and erase, and a `canonicalize` and an `inline` that
/// preserve names. Those replace upstream's if this precedes their
/// registration.
void registerCheckPasses();

} // namespace mlir::named

#endif // NAMED_DIALECT_NAMED_TRANSFORMS_PASSES_H
