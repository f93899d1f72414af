// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs a trial in a child process.

#include "named/Support/Trial.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void confine(unsigned seconds, size_t bytes) {
  // Neither the host's handlers nor a core dump are wanted.
  for (int number = 1; number < NSIG; ++number)
    std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_DUMPABLE, 0);
  close(STDERR_FILENO);
  rlimit time = {seconds, seconds};
  setrlimit(RLIMIT_CPU, &time);
  // In case it has inherited a lock that another thread held.
  alarm(60 * seconds);
  if (size_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
    rlim_t limit = pages * sysconf(_SC_PAGESIZE) + bytes;
    rlimit limits = {limit, limit};
    setrlimit(RLIMIT_AS, &limits);
  }
}

llvm::Expected<bool> mlir::named::survives(unsigned seconds, size_t bytes,
                                           llvm::function_ref<void()> body) {
  // Not the exit status, which a host that reaps all children would take.
  void *page = mmap(nullptr, sizeof(bool), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  auto *hasFinished = static_cast<volatile bool *>(page);
  pid_t child = fork();
  if (child == 0) {
    confine(seconds, bytes);
    body();
    *hasFinished = true;
    _exit(0);
  }
  std::error_code code = llvm::errnoAsErrorCode();
  if (child > 0)
    llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  bool result = *hasFinished;
  munmap(page, sizeof(bool));
  if (child < 0)
    return llvm::errorCodeToError(code);
  return result;
}
