// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Support/Notice.h"

#include <cstdio>
#include <unistd.h>

using namespace mlir::named;

constexpr int kSeconds = 5;

SlowCompilationNotice::SlowCompilationNotice(const char *tool) {
  if (!isatty(STDERR_FILENO))
    return;
  waiter = std::async(std::launch::async, [tool, done = finished.get_future()] {
    if (done.wait_for(std::chrono::seconds(kSeconds)) ==
        std::future_status::timeout)
      dprintf(STDERR_FILENO, "%s: still compiling after %d s\n", tool,
              kSeconds);
  });
}
