// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ends a call from a signal's handler. Generated code holds no lock, and the
// call knows all its memory, so a thread may jump out of it at any instruction.

#ifndef NAMED_RUNTIME_INTERRUPT_H
#define NAMED_RUNTIME_INTERRUPT_H

#include <atomic>
#include <pthread.h>

namespace mlir::named::runtime {

/// What all threads of one call share.
struct Interrupt {
  std::atomic<bool> isRaised = false;
  const pthread_t caller = pthread_self();
};

/// Implements `namedCallInterrupt`.
void interruptCall(void *context);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_INTERRUPT_H
