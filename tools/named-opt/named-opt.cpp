// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// mlir-opt with the `named` dialect, its passes and its pipelines.

#include "Registration.h"
#include "named/Support/OutputFile.h"
#include "named/Support/Patterns.h"
#include "named/Support/Source.h"
#include "named/Support/Version.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  named::registerDialects(registry);
  // Upstream's pipelines make canonicalizers of their own.
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    named::skipUnsoundPatterns(context);
  });
  // First, so that `canonicalize` and `inline` are ours.
  named::registerAvailablePasses();
  registerAllPasses();
  named::setVersionPrinter("named-opt");

  auto [inputPath, outputPath] =
      registerAndParseCLIOptions(argc, argv, "named-opt", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  llvm::InitLLVM init(argc, argv);
  llvm::ExitOnError orExit;
  named::Source source = orExit(named::readSource(inputPath, registry));
  std::unique_ptr<named::OutputFile> output =
      orExit(named::OutputFile::open(outputPath));
  if (failed(MlirOptMain(output->getStream(), std::move(source), registry,
                         config)))
    return EXIT_FAILURE;
  llvm::Error error = output->commit();
  output.reset();
  orExit(std::move(error));
  return EXIT_SUCCESS;
}
