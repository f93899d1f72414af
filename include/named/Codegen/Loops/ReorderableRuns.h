// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which linalg ops on buffers can be brought together, to share a kernel.

#ifndef NAMED_CODEGEN_LOOPS_REORDERABLERUNS_H
#define NAMED_CODEGEN_LOOPS_REORDERABLERUNS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::named::codegen {

/// Makes a `linalg.copy` of each `memref.copy` that is not a `memcpy`. Slices
/// and concatenations bufferize to such copies.
void convertStridedCopies(Operation *root);

/// Cuts the `accepted` ops of `block` into sequences with nothing between their
/// ops that those cannot move down past.
SmallVector<SmallVector<linalg::LinalgOp>>
findStretches(Block &block, function_ref<bool(linalg::LinalgOp)> accepted);

/// Moves `ops`, which are in order and from one stretch, next to the last one.
void gather(ArrayRef<linalg::LinalgOp> ops);

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_LOOPS_REORDERABLERUNS_H
