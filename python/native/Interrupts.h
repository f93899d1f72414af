// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiling and calling in a way that Ctrl-C can end.

#ifndef NAMED_PYTHON_NATIVE_INTERRUPTS_H
#define NAMED_PYTHON_NATIVE_INTERRUPTS_H

#include "named-c/Execution.h"

#include <string_view>

namespace mlir::named::python {

void setUpCompilation();

/// `namedExecutableCompile`. Throws its error, or that of a signal's handler.
NamedExecutable compileInterruptibly(std::string_view program,
                                     std::string_view entry, NamedDevice device,
                                     uint32_t flags);

void setUpInterrupts();

/// While this lives on the main thread, a second Ctrl-C ends the call of
/// compiled code, or the process if the call does not end. It is made and
/// destroyed with the GIL.
class InterruptibleCall {
public:
  InterruptibleCall();
  InterruptibleCall(const InterruptibleCall &) = delete;
  InterruptibleCall &operator=(const InterruptibleCall &) = delete;
  ~InterruptibleCall();

private:
  bool isWatched;
};

} // namespace mlir::named::python

#endif // NAMED_PYTHON_NATIVE_INTERRUPTS_H
