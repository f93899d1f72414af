// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Calls from Python into the C API.

#ifndef NAMED_PYTHON_NATIVE_CALLS_H
#define NAMED_PYTHON_NATIVE_CALLS_H

#include "Bindings.h"

#include <unistd.h>

namespace mlir::named::python {

/// Runs C code that may take the GIL. If the interpreter is shutting down, that
/// ends a daemon thread by unwinding it, which is unsafe in our frames. So the
/// thread hangs instead, as it does from Python 3.14 on.
template <typename Body>
auto hangIfEnded(const Body &body) noexcept {
  try {
    return body();
  } catch (...) {
    while (true)
      pause();
  }
}

/// Runs `body`, which must not throw, with the GIL released.
template <typename Body>
auto withoutGIL(const Body &body) noexcept {
  PyThreadState *state = PyEval_SaveThread();
  auto result = body();
  hangIfEnded([&] { PyEval_RestoreThread(state); });
  return result;
}

/// Calls a function of the C API, less its last two parameters. Throws what it
/// reports.
template <typename Function, typename... Arguments>
auto check(Function *function, Arguments... arguments) {
  std::string message;
  auto result = function(arguments..., appendTo, &message);
  if (!message.empty())
    throw Error(message);
  return result;
}

/// Likewise, with the GIL released.
template <typename Function, typename... Arguments>
auto checkWithoutGIL(Function *function, Arguments... arguments) {
  std::string message;
  auto result =
      withoutGIL([&] { return function(arguments..., appendTo, &message); });
  if (!message.empty())
    throw Error(message);
  return result;
}

/// A tuple of `make(0)` to `make(size - 1)`.
template <typename Make>
nanobind::tuple makeTuple(size_t size, const Make &make) {
  auto tuple = nanobind::steal<nanobind::tuple>(PyTuple_New(size));
  if (!tuple.is_valid())
    throw nanobind::python_error();
  for (size_t index = 0; index < size; ++index)
    PyTuple_SET_ITEM(tuple.ptr(), index,
                     nanobind::cast(make(index)).release().ptr());
  return tuple;
}

} // namespace mlir::named::python

#endif // NAMED_PYTHON_NATIVE_CALLS_H
