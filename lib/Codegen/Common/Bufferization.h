// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Making, freeing and slicing buffers, in time linear in a function's length.

#ifndef NAMED_LIB_CODEGEN_COMMON_BUFFERIZATION_H
#define NAMED_LIB_CODEGEN_COMMON_BUFFERIZATION_H

#include "mlir/Pass/Pass.h"

namespace mlir::named {

// Bufferize.cpp

/// One-shot bufferization, with identity layouts at function boundaries. The
/// arguments of public functions are never written.
std::unique_ptr<Pass> createBufferizePass();

// Deallocation.cpp

/// Makes functions return copies of their arguments and of globals. Upstream
/// does so in a branch for each, and is slow to fold many of those.
std::unique_ptr<Pass> createCloneBorrowedResultsPass();
/// Takes out of each `bufferization.dealloc` the buffers that are known to be
/// returned or to die, which spares upstream comparing each pair of them.
std::unique_ptr<Pass> createSplitDeallocsPass();
/// Moves each `memref.dealloc` up to the last use of its buffer.
std::unique_ptr<Pass> createFreeEarlyPass();

// SliceChains.cpp

/// Lowers every few slices of a long chain to arithmetic on their offsets.
std::unique_ptr<Pass> createCutSliceChainsPass();

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_COMMON_BUFFERIZATION_H
