// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Allocating ahead of a loop or a branch what it needs inside.

#ifndef NAMED_LIB_CODEGEN_LOOPS_ALLOCATIONS_H
#define NAMED_LIB_CODEGEN_LOOPS_ALLOCATIONS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::named::codegen {

/// Whether a region of `op` defines `value`.
bool isInside(Operation *op, Value value);

bool isSequentialLoop(Operation *op);

/// Whether all of `sizes` could be computed ahead of `op`.
bool areKnownAhead(Operation *op, ValueRange sizes);

/// A buffer ahead of `op`, where `areKnownAhead` holds for `sizes`.
memref::AllocOp allocateAhead(Operation *op, MemRefType type, ValueRange sizes,
                              Location loc);

} // namespace mlir::named::codegen

#endif // NAMED_LIB_CODEGEN_LOOPS_ALLOCATIONS_H
