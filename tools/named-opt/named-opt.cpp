// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// mlir-opt with the `named` dialect, its passes and its pipelines.

#include "named/Compiler/Registration.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  named::registerDialects(registry);
  named::registerPassesAndPipelines();
  return asMainReturnCode(MlirOptMain(argc, argv, "named-opt", registry));
}
