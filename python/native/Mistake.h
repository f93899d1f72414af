// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A mistake in a schema, on its way to Python.

#ifndef NAMED_PYTHON_NATIVE_MISTAKE_H
#define NAMED_PYTHON_NATIVE_MISTAKE_H

#include "Bindings.h"
#include "named-c/Schema.h"

namespace mlir::named::python {

/// Copies an error, since nothing may throw inside the callback.
struct Mistake {
  static void record(const NamedSchemaError *error, void *self) {
    auto &mistake = *static_cast<Mistake *>(self);
    appendTo(error->message, &mistake.message);
    appendTo(error->problem, &mistake.problem);
    appendTo(error->suggestion, &mistake.suggestion);
    mistake.line = error->line;
    mistake.column = error->column;
  }

  nanobind::tuple toTuple() const {
    return nanobind::make_tuple(toPython(message), toPython(problem),
                                toPython(suggestion), line, column);
  }

  std::string message, problem, suggestion;
  size_t line = 0, column = 0;
};

} // namespace mlir::named::python

#endif // NAMED_PYTHON_NATIVE_MISTAKE_H
