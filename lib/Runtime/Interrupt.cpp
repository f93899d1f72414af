// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Runtime/Interrupt.h"

#include "Runtime/Threads.h"

#include <csignal>
#include <dlfcn.h>
#include <ucontext.h>

using namespace mlir::named;
using runtime::Landing;

static thread_local Landing *current = nullptr;

Landing::Landing(std::atomic<bool> *isInterrupted, bool isCaller)
    : isInterrupted(isInterrupted), outer(current),
      isCaller(isCaller || (outer && outer->isCaller)) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  current = this;
}

Landing::~Landing() {
  current = outer;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

std::atomic<bool> *Landing::getFlag() {
  return current ? current->isInterrupted : nullptr;
}

void Landing::leaveIfInterrupted() {
  if (std::atomic<bool> *flag = getFlag(); flag && *flag)
    siglongjmp(current->buffer, 1); // NOLINT(*-err52-cpp, *-setjmp-longjmp)
}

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
  if (!Landing::getFlag())
    return;
  if (current->isCaller) {
    *current->isInterrupted = true;
  }
  if (isInGeneratedCode(*static_cast<ucontext_t *>(context)))
    Landing::leaveIfInterrupted();
}
