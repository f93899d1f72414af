// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The lock behind `ForkGuard`.

#include "named/Execution/ForkGuard.h"

#include "named/Runtime/Memory.h"

#include <pthread.h>

using namespace mlir::named;

/// Prefers writers, or threads that compile in turn could starve a `fork`.
constexpr pthread_rwlock_t kUnlocked =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static pthread_rwlock_t lock = kUnlocked;
static thread_local unsigned depth = 0;

static void leave() {
  if (--depth == 0)
    pthread_rwlock_unlock(&lock);
}

ForkGuard::ForkGuard() {
  if (depth++ == 0)
    pthread_rwlock_rdlock(&lock);
}

ForkGuard::~ForkGuard() { leave(); }

void ForkGuard::stopOtherThreads() {
  if (depth++ == 0)
    pthread_rwlock_wrlock(&lock);
}

[[gnu::constructor]] static void waitAtFork() {
  // This sets up the heap, whose handler locks it. Handlers run from the last,
  // and a guarded thread may need the heap to finish.
  runtime::getMemoryLimit();
  pthread_atfork(ForkGuard::stopOtherThreads, leave, [] {
    if (--depth == 0)
      lock = kUnlocked;
  });
}
