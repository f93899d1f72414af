// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ABI of compiled code: its entry point, and the functions that it calls.

#ifndef NAMED_RUNTIME_CALL_H
#define NAMED_RUNTIME_CALL_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace mlir::named::runtime {

/// The message of what went wrong, or nothing after a success.
using Failure = std::optional<std::string>;

/// A contiguous row-major tensor. A scalar is a tensor of rank 0.
struct Buffer {
  void *data;
  /// One for each dim. For a result the caller provides the room.
  int64_t *sizes;
};

/// What a public function compiles to. Returns 0 on success.
using EntryPoint = int32_t (*)(const Buffer *arguments, Buffer *results);

constexpr unsigned kMaxThreads = 1024;

/// Implements `namedCallInterrupt`.
void interruptCall(void *context);

/// Buffers that successful calls left for the runtime to release. They are not
/// leaked, but any shows a fault in the placing of deallocations.
size_t countForgottenBuffers();

} // namespace mlir::named::runtime

// After a failure, compiled code returns from every function immediately. In a
// parallel region, each thread's share is a call of its own, which a failure
// ends without returning. That becomes the caller's when the region ends.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// Fails, giving null, if memory is short or `bytes` is negative, which stands
/// for a negative size or an overflow. `where` starts the message.
void *named_rt_allocate(int64_t bytes, const char *where);
void named_rt_release(void *buffer);

/// Returns a buffer with these contents for the host to own: `data` itself if
/// the call allocated it and has not yet exported it, or else a copy. May fail.
void *named_rt_export(void *data, int64_t bytes, const char *where);

/// Returns a copy in host memory for the host to own. May fail.
void *named_rt_export_scalar(const void *data, int64_t bytes,
                             const char *where);

void named_rt_fail(const char *message);
void named_rt_fail_comparison(const char *message, int64_t lhs, int64_t rhs);

/// Fails if the stack is too nearly full for another call.
void named_rt_check_stack(const char *where);

/// Whether the current call has failed.
int32_t named_rt_failed();

/// The size of the team for a parallel region.
int32_t named_rt_num_threads();
}
// NOLINTEND(readability-identifier-naming)

#endif // NAMED_RUNTIME_CALL_H
