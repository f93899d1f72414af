// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass that leaves the `named` dialect.

#ifndef NAMED_CONVERSION_NAMEDTOLINALG_PASSES_H
#define NAMED_CONVERSION_NAMEDTOLINALG_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "named/Conversion/NamedToLinalg/Passes.h.inc"

void registerLoweringTestPasses();

} // namespace mlir::named

#endif // NAMED_CONVERSION_NAMEDTOLINALG_PASSES_H
