// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ends a call from a signal's handler. Generated code holds no lock, and the
// call knows all its memory, so a thread may jump out of it at any instruction.

#ifndef NAMED_LIB_RUNTIME_INTERRUPT_H
#define NAMED_LIB_RUNTIME_INTERRUPT_H

#include <atomic>
#include <csetjmp>

namespace mlir::named::runtime {

/// Where a thread goes when it is interrupted in generated code.
class Landing {
public:
  /// All threads of a call share `isInterrupted`. It is null if the call cannot
  /// be interrupted.
  Landing(std::atomic<bool> *isInterrupted, bool isCaller);
  Landing(const Landing &) = delete;
  Landing &operator=(const Landing &) = delete;
  ~Landing();

  /// Returns whether `code` has finished. It may own nothing but stack.
  template <typename Code>
  bool run(const Code &code) {
    if (isInterrupted && *isInterrupted)
      return false;
    if (sigsetjmp(buffer, /*savemask=*/0) == 0) {
      code();
      return true;
    }
    return false;
  }

  /// The flag of the call that this thread is in, or null.
  static std::atomic<bool> *getFlag();
  /// For runtime functions that generated code calls: does not return if the
  /// call has been interrupted, since that code would use unfinished results.
  static void leaveIfInterrupted();

private:
  friend void interruptCall(void *context);

  sigjmp_buf buffer;
  std::atomic<bool> *const isInterrupted;
  Landing *const outer;
  const bool isCaller;
};

/// Implements `namedCallInterrupt`.
void interruptCall(void *context);

} // namespace mlir::named::runtime

#endif // NAMED_LIB_RUNTIME_INTERRUPT_H
