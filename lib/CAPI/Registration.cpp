// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for registering dialects and passes.

#include "named-c/Registration.h"

#include "named/Compiler/Registration.h"
#include "named/Execution/Executable.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

#include <mutex>

using namespace mlir;

MlirStringRef namedGetVersion() { return wrap(StringRef(NAMED_VERSION)); }

void namedRegisterAllDialects(MlirDialectRegistry registry) {
  named::getCompilerRegistry().appendTo(*unwrap(registry));
}

void namedRegisterPassesAndPipelines() {
  static std::once_flag once;
  std::call_once(once, named::registerPassesAndPipelines);
}
