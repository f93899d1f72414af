// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The state of one call of compiled code: its buffers and its error.

#include "Runtime/Call.h"

#include "Runtime/Memory.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <pthread.h>
#include <sched.h>
#include <unordered_map>
#include <utility>

using namespace mlir::named;

namespace {

/// Room for the frames between two checks, kernels' scratch space included.
constexpr size_t kStackMargin = size_t{1} << 20;
/// Stops runaway recursion also where the stack is unlimited.
constexpr size_t kMaxStackBytes = size_t{256} << 20;

struct CallState {
  /// The live buffers, and whether each has been exported.
  std::unordered_map<void *, bool> buffers;
  std::optional<std::string> error;
  unsigned threads = 1;
};

thread_local CallState *current = nullptr;
std::atomic<size_t> forgottenBuffers = 0;

} // namespace

unsigned runtime::countProcessors() {
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof(processors), &processors) != 0)
    return kMaxThreads;
  return CPU_COUNT(&processors);
}

std::optional<std::string> runtime::call(EntryPoint entry,
                                         const Buffer *arguments,
                                         Buffer *results, unsigned threads) {
  CallState state;
  state.threads = std::clamp(threads, 1U, kMaxThreads);
  CallState *outer = std::exchange(current, &state);
  bool failed = entry(arguments, results) != 0;
  current = outer;
  for (auto [buffer, exported] : state.buffers) {
    if (failed || !exported)
      release(buffer);
    if (!failed && !exported)
      ++forgottenBuffers;
  }
  return std::move(state.error);
}

size_t runtime::countForgottenBuffers() { return forgottenBuffers; }

void *named_rt_allocate(int64_t bytes, const char *where) {
  void *buffer = bytes < 0 ? nullptr : runtime::allocate(bytes);
  if (buffer)
    current->buffers.emplace(buffer, false);
  else if (bytes < 0)
    current->error = std::string(where) +
                     "failed allocation: a size is "
                     "negative, or their product overflows";
  else
    current->error = std::string(where) + "failed allocation of " +
                     std::to_string(bytes) + " bytes: out of memory";
  return buffer;
}

void named_rt_release(void *buffer) {
  if (current->buffers.erase(buffer))
    runtime::release(buffer);
}

void *named_rt_export(void *data, int64_t bytes, const char *where) {
  auto found = current->buffers.find(data);
  if (found != current->buffers.end() && !std::exchange(found->second, true))
    return data;
  void *copy = named_rt_allocate(bytes, where);
  if (!copy)
    return nullptr;
  current->buffers[copy] = true;
  if (bytes > 0)
    std::memcpy(copy, data, bytes);
  return copy;
}

void named_rt_fail(const char *message) { current->error = message; }

void named_rt_fail_comparison(const char *message, int64_t lhs, int64_t rhs) {
  current->error = std::string(message) + " (" + std::to_string(lhs) + " vs " +
                   std::to_string(rhs) + ")";
}

/// The lowest address at which this thread may still make a call.
static uintptr_t findStackLimit() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return 0;
  void *bottom = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  uintptr_t top = reinterpret_cast<uintptr_t>(bottom) + bytes;
  bytes = std::min(bytes, kMaxStackBytes);
  return top - bytes + std::min(kStackMargin, bytes / 2);
}

void named_rt_check_stack(const char *where) {
  thread_local const uintptr_t limit = findStackLimit();
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < limit)
    current->error =
        std::string(where) + "calls are nested too deeply for the stack";
}

int32_t named_rt_failed() { return current->error.has_value(); }

int32_t named_rt_num_threads() {
  return current ? static_cast<int32_t>(current->threads) : 1;
}
