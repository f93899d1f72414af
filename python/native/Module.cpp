// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The private module `named_mlir._native`, which wraps the C API.

#include "Bindings.h"
#include "named-c/Registration.h"

namespace nb = nanobind;
using namespace mlir::named;

nb::str python::toPython(std::string_view text) {
  PyObject *decoded =
      PyUnicode_DecodeUTF8(text.data(), text.size(), "backslashreplace");
  if (!decoded)
    throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

static void bindError(nb::module_ &module) {
  PyObject *type = PyErr_NewException("named_mlir._native.Error",
                                      PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr &thrown, void *type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const python::Error &error) {
          PyErr_SetObject(static_cast<PyObject *>(type),
                          python::toPython(error.what()).ptr());
        }
      },
      type);
}

// NOLINTNEXTLINE(readability-identifier-naming, performance-*)
NB_MODULE(_native, module) {
  // Other libraries and daemon threads may hold our objects until the end.
  nb::set_leak_warnings(false);
  MlirStringRef version = namedGetVersion();
  module.attr("version") = nb::str(version.data, version.length);
  bindError(module);
  python::bindExecution(module);
  python::bindGraph(module);
  python::bindGuards(module);
  python::bindJob(module);
  python::bindSchema(module);
}
