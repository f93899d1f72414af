// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The state of one call of compiled code: its buffers and its error.

#include "named/Runtime/Call.h"

#include "named/Runtime/CallState.h"
#include "named/Runtime/Memory.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <pthread.h>
#include <utility>

using namespace mlir::named;
using runtime::CallState;
using runtime::Failure;

namespace {

/// Room for the frames between two checks, kernels' scratch space included.
constexpr size_t kStackMargin = size_t{1} << 20;
/// Stops runaway recursion also where the stack is unlimited.
constexpr size_t kMaxStackBytes = size_t{256} << 20;

thread_local CallState *current = nullptr;
std::atomic<size_t> forgottenBuffers = 0;

} // namespace

Failure runtime::allocateOnHost(size_t bytes, void *&buffer) {
  buffer = allocate(bytes);
  if (buffer)
    return std::nullopt;
  return describeFailedAllocation(bytes);
}

Failure CallState::allocateBuffer(size_t bytes, void *&buffer) {
  return allocateOnHost(bytes, buffer);
}

Failure CallState::releaseBuffer(void *buffer) {
  release(buffer);
  return std::nullopt;
}

Failure CallState::copyBuffer(void *to, const void *from, size_t bytes) {
  if (bytes > 0)
    std::memcpy(to, from, bytes);
  return std::nullopt;
}

CallState *CallState::findCurrent() { return current; }

template <typename Code>
Failure CallState::runAsCurrent(const Code &code) {
  CallState *outer = std::exchange(current, this);
  sigjmp_buf end;
  exit = &end;
  if (sigsetjmp(end, /*savemask=*/0) == 0) {
    leaveIfInterrupted();
    code();
  } else if (!error) {
    error = "the call was interrupted";
  }
  exit = nullptr;
  current = outer;
  return finish();
}

Failure CallState::run(EntryPoint entry, const Buffer *arguments,
                       Buffer *results) {
  // `error` tells more than the status: compiled code does not ask whether a
  // release has failed.
  return runAsCurrent([&] { entry(arguments, results); });
}

Failure CallState::runShare(void (*body)(int32_t *, int32_t *, void *),
                            void *captures) {
  isShare = true;
  int32_t id = 0;
  return runAsCurrent([&] { body(&id, &id, captures); });
}

void CallState::leaveIfInterrupted() {
  if (exit && interrupt && interrupt->isRaised)
    siglongjmp(*exit, 1);
}

/// The caller may own nothing but stack.
static void endShareIfFailed() {
  if (current->isShare && current->error)
    siglongjmp(*current->exit, 1);
}

Failure CallState::finish() {
  if (job)
    leaveJob(*this);
  for (auto [buffer, exported] : buffers) {
    if (exported)
      continue;
    if (!error)
      ++forgottenBuffers;
    report("", releaseBuffer(buffer));
  }
  if (!error)
    return std::nullopt;
  for (auto [buffer, exported] : buffers)
    if (exported)
      report("", releaseBuffer(buffer));
  for (void *scalar : scalars)
    release(scalar);
  return std::move(error);
}

size_t runtime::countForgottenBuffers() { return forgottenBuffers; }

static void *allocateForCall(int64_t bytes, const char *where) {
  CallState &call = *current;
  if (bytes < 0) {
    call.report(where, "failed allocation: a size is negative, or their "
                       "product overflows");
    return nullptr;
  }
  void *buffer = nullptr;
  if (call.report(where, call.allocateBuffer(bytes, buffer)))
    return nullptr;
  call.buffers.emplace(buffer, false);
  return buffer;
}

void *named_rt_allocate(int64_t bytes, const char *where) {
  void *buffer = allocateForCall(bytes, where);
  endShareIfFailed();
  return buffer;
}

void named_rt_release(void *buffer) {
  CallState &call = *current;
  if (call.buffers.erase(buffer))
    call.report("", call.releaseBuffer(buffer));
}

void *named_rt_export(void *data, int64_t bytes, const char *where) {
  CallState &call = *current;
  auto found = call.buffers.find(data);
  if (found != call.buffers.end() && !std::exchange(found->second, true))
    return data;
  void *copy = named_rt_allocate(bytes, where);
  if (!copy || call.report(where, call.copyBuffer(copy, data, bytes)))
    return nullptr;
  call.buffers[copy] = true;
  return copy;
}

void *named_rt_export_scalar(const void *data, int64_t bytes,
                             const char *where) {
  void *copy = nullptr;
  if (current->report(where, runtime::allocateOnHost(bytes, copy)))
    return nullptr;
  current->scalars.push_back(copy);
  return std::memcpy(copy, data, bytes);
}

void named_rt_fail(const char *message) {
  current->error = message;
  endShareIfFailed();
}

void named_rt_fail_comparison(const char *message, int64_t lhs, int64_t rhs) {
  current->error = std::string(message) + " (" + std::to_string(lhs) + " vs " +
                   std::to_string(rhs) + ")";
  endShareIfFailed();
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
  endShareIfFailed();
}

int32_t named_rt_failed() { return current->error.has_value(); }

int32_t named_rt_num_threads() {
  return current ? static_cast<int32_t>(current->threads) : 1;
}
