// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the linalg ops on buffers that can be made adjacent, to share a kernel.

#ifndef NAMED_CODEGEN_LOOPS_REORDERABLERUNS_H
#define NAMED_CODEGEN_LOOPS_REORDERABLERUNS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::named::codegen {

/// Makes a `linalg.copy` of each `memref.copy` that is not a `memcpy`. Slices
/// and concatenations bufferize to such copies.
void convertStridedCopies(Operation *root);

/// Splits the `accepted` ops of `block` into reorderable runs: sequences whose
/// ops can all sink past whatever lies between them.
SmallVector<SmallVector<linalg::LinalgOp>>
findReorderableRuns(Block &block,
                    function_ref<bool(linalg::LinalgOp)> accepted);

/// Moves `ops`, which are in order and from one run, next to the last one.
void gather(ArrayRef<linalg::LinalgOp> ops);

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_LOOPS_REORDERABLERUNS_H
