// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Greedy rewriting that is safe on empty tensors.

#ifndef NAMED_CODEGEN_PREPARE_SIMPLIFY_H
#define NAMED_CODEGEN_PREPARE_SIMPLIFY_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::named {

/// Applies `patterns` greedily, after folds for the empty tensors and buffers
/// that upstream's patterns mishandle.
void applySoundPatterns(Operation *op, RewritePatternSet &&patterns);

} // namespace mlir::named

#endif // NAMED_CODEGEN_PREPARE_SIMPLIFY_H
