// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for registering the dialects and passes that this build has.

#include "named-c/Registration.h"
#include "named/Config.h"

#if NAMED_ENABLE_COMPILER
#include "named/Compiler/Registration.h"
#include "named/Execution/Executable.h"
#else
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "named/Dialect/Named/Transforms/Passes.h"
#endif

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

#include <mutex>

using namespace mlir;

MlirStringRef namedGetVersion() { return wrap(StringRef(NAMED_VERSION)); }

void namedRegisterAllDialects(MlirDialectRegistry registry) {
#if NAMED_ENABLE_COMPILER
  named::getCompilerRegistry().appendTo(*unwrap(registry));
#else
  registerAllDialects(*unwrap(registry));
  registerAllExtensions(*unwrap(registry));
  named::registerDialects(*unwrap(registry));
#endif
}

void namedRegisterPassesAndPipelines() {
  static std::once_flag once;
#if NAMED_ENABLE_COMPILER
  std::call_once(once, named::registerPassesAndPipelines);
#else
  std::call_once(once, named::registerCheckPasses);
#endif
}
