// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes of code generation. Passes.td describes each.

#ifndef NAMED_CODEGEN_PASSES_H
#define NAMED_CODEGEN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::named {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "named/Codegen/Passes.h.inc"

} // namespace mlir::named

#endif // NAMED_CODEGEN_PASSES_H
