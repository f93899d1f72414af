// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ends a call from a signal's handler. Generated code holds no lock, and the
// call knows all its memory, so a thread may jump out of it at any instruction.

#include "named/Runtime/CallState.h"
#include "named/Runtime/Threads.h"

#include <csignal>
#include <dlfcn.h>
#include <ucontext.h>

using namespace mlir::named;

/// The JIT's code lies in no file that the dynamic linker has loaded.
static bool isInGeneratedCode(const ucontext_t &context) {
#ifdef __x86_64__
  auto address = context.uc_mcontext.gregs[REG_RIP];
#else
  auto address = context.uc_mcontext.pc;
#endif
  dl_find_object file;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return _dl_find_object(reinterpret_cast<void *>(address), &file) != 0;
}

void runtime::interruptCall(void *context) {
  CallState *call = CallState::findCurrent();
  if (!call || !call->interrupt)
    return;
  if (pthread_equal(call->interrupt->caller, pthread_self())) {
    call->interrupt->isRaised = true;
    signalWorkers(SIGURG);
  }
  if (isInGeneratedCode(*static_cast<ucontext_t *>(context)))
    call->leaveIfInterrupted();
}
