// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parts of the module `named_mlir._native`, and what they share.

#ifndef NAMED_PYTHON_NATIVE_BINDINGS_H
#define NAMED_PYTHON_NATIVE_BINDINGS_H

#include "mlir-c/IR.h"

#include <nanobind/nanobind.h>

#include <stdexcept>
#include <string>
#include <string_view>

namespace mlir::named::python {

/// Reaches Python as `_native.Error`.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline MlirStringRef toRef(std::string_view text) {
  return {text.data(), text.size()};
}

inline std::string_view toView(MlirStringRef text) {
  return {text.data, text.length};
}

inline MlirBlock getEntryBlock(MlirOperation function) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0));
}

/// An `MlirStringCallback` for the `std::string` at `string`.
inline void appendTo(MlirStringRef text, void *string) {
  static_cast<std::string *>(string)->append(text.data, text.length);
}

/// Bytes that are not UTF-8, as a message may quote, become escapes.
nanobind::str toPython(std::string_view text);
inline nanobind::str toPython(MlirStringRef text) {
  return toPython(toView(text));
}

/// `namedJobRefuseCall`.
void refuseCall(const nanobind::str &reason);

/// The first of `guards` that does not hold, or None.
nanobind::object findFailedGuard(const nanobind::tuple &guards);

void bindExecution(nanobind::module_ &module);
void bindGraph(nanobind::module_ &module);
void bindGuards(nanobind::module_ &module);
void bindJob(nanobind::module_ &module);
void bindSchema(nanobind::module_ &module);

} // namespace mlir::named::python

#endif // NAMED_PYTHON_NATIVE_BINDINGS_H
