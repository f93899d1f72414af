// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns a partial write into a view into a write into the tensor itself.

#ifndef NAMED_LIB_CODEGEN_PREPARE_WRITES_H
#define NAMED_LIB_CODEGEN_PREPARE_WRITES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::named {

/// On tensors, a write through a view takes the view, writes part of that, and
/// puts all of it back. These patterns put it back first, which then cancels
/// against taking it. The view is a slice, a transpose, or a reshape that adds
/// or drops dims of size 1.
void addWriteComposition(RewritePatternSet &patterns);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_PREPARE_WRITES_H
