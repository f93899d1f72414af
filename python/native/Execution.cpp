// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiling and calling functions from Python.

#include "Bindings.h"

void mlir::named::python::bindExecution(nanobind::module_ &module) {}
