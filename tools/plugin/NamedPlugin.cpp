// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Entry points for mlir-opt's --load-dialect-plugin and --load-pass-plugin.

#include "Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {
      MLIR_PLUGIN_API_VERSION, "Named", LLVM_VERSION_STRING,
      [](DialectRegistry *registry) { named::registerDialects(*registry); }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Named", LLVM_VERSION_STRING,
          named::registerAvailablePasses};
}
