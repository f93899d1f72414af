// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A progress message for a slow compilation.

#ifndef NAMED_SUPPORT_NOTICE_H
#define NAMED_SUPPORT_NOTICE_H

#include <future>

namespace mlir::named {

/// If this lives for 5 seconds and standard error is a terminal, it says once
/// that `tool` is still compiling.
class SlowCompilationNotice {
public:
  explicit SlowCompilationNotice(const char *tool);
  ~SlowCompilationNotice() { finished.set_value(); }

private:
  std::promise<void> finished;
  std::future<void> waiter;
};

} // namespace mlir::named

#endif // NAMED_SUPPORT_NOTICE_H
