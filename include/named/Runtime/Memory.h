// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The allocator behind every tensor. All functions are thread-safe.

#ifndef NAMED_RUNTIME_MEMORY_H
#define NAMED_RUNTIME_MEMORY_H

#include <cstddef>
#include <string>

namespace mlir::named::runtime {

/// Of every buffer from `allocate`.
constexpr size_t kAlignment = 64;

/// Returns uninitialised memory, distinct from any other live buffer even when
/// `bytes` is 0, or null if the machine cannot hold it beside the live buffers.
void *allocate(size_t bytes);

/// Like `allocate`, for an argument of compiled code, which relies only on the
/// alignment of its elements. A guard page can thus touch its last byte.
void *allocateArgument(size_t bytes);

/// The message for a null from either function above.
std::string describeFailedAllocation(size_t bytes);

/// Takes back a buffer from `allocate` or `allocateArgument`. Ignores null.
void release(void *buffer);

/// Gives the memory that is kept for reuse back to the system.
void releaseCached();

/// The machine's memory and swap, or the limit of the process's cgroup.
size_t getMemoryLimit();

/// The number of buffers allocated and not yet released.
size_t countLiveBuffers();

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_MEMORY_H
