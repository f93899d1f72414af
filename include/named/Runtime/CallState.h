// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the runtime knows about the call that a thread is in.

#ifndef NAMED_RUNTIME_CALLSTATE_H
#define NAMED_RUNTIME_CALLSTATE_H

#include "named/Runtime/Call.h"

#include <atomic>
#include <csetjmp>
#include <pthread.h>
#include <unordered_map>
#include <vector>

namespace mlir::named::runtime {

class Job;

/// The request to end a call, which all of its threads share.
struct Interrupt {
  std::atomic<bool> isRaised = false;
  const pthread_t caller = pthread_self();
};

/// `allocate`, with the message of its failure.
Failure allocateOnHost(size_t bytes, void *&buffer);

/// Owns the memory of one call. Its buffers are in host memory, unless a
/// subclass puts them elsewhere.
struct CallState {
  virtual ~CallState() = default;

  virtual Failure allocateBuffer(size_t bytes, void *&buffer);
  virtual Failure releaseBuffer(void *buffer);
  virtual Failure copyBuffer(void *to, const void *from, size_t bytes);

  /// If so, the host reaches the buffers only through the two below.
  virtual bool isOnDevice() const { return false; }
  virtual Failure readBuffer(void *hostTo, const void *from, size_t bytes) {
    return copyBuffer(hostTo, from, bytes);
  }
  virtual Failure writeBuffer(void *to, const void *hostFrom, size_t bytes) {
    return copyBuffer(to, hostFrom, bytes);
  }

  /// Runs `entry` as the thread's current call. On success the caller owns the
  /// data of each result. On failure all memory of the call has been released.
  Failure run(EntryPoint entry, const Buffer *arguments, Buffer *results);
  /// The same for one thread's share of a parallel region. Compiled code cannot
  /// leave such a loop early, so a failure jumps out of it.
  Failure runShare(void (*body)(int32_t *, int32_t *, void *), void *captures);
  static CallState &getCurrent() { return *findCurrent(); }
  static CallState *findCurrent();

  /// Jumps out of compiled code if the call has been interrupted. The frames
  /// between may own nothing but stack.
  void leaveIfInterrupted();

  /// Keeps the first failure, after `where`. Returns whether this is one.
  bool report(const char *where, const Failure &failure) {
    if (failure && !error)
      error = where + *failure;
    return failure.has_value();
  }

  /// The live buffers, and whether each has been exported.
  std::unordered_map<void *, bool> buffers;
  /// Exported, and in host memory.
  std::vector<void *> scalars;
  Failure error;
  unsigned threads = 1;
  /// Set while other ranks wait to hear how this call ends. `leaveJob` tells
  /// them; as a pointer, it keeps MPI out of libraries that have no use for it.
  Job *job = nullptr;
  void (*leaveJob)(CallState &) = nullptr;
  /// Null if the call cannot be interrupted.
  Interrupt *interrupt = nullptr;
  bool isShare = false;
  /// Where a jump out of compiled code goes, while that runs.
  sigjmp_buf *exit = nullptr;

private:
  template <typename Code>
  Failure runAsCurrent(const Code &code);
  Failure finish();
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_CALLSTATE_H
