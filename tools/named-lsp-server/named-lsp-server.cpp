// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// MLIR's language server, with the errors and the names that the analysis
// finds.

#include "Server.h"
#include "Upstream.h"
#include "named/Dialect/Named/Transforms/Passes.h"
#include "named/Support/ReadFile.h"
#include "named/Support/Version.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/CommandLine.h"

#include <csignal>

using namespace mlir;
namespace cl = llvm::cl;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  named::registerDialects(registry);

  if (argc == 2 && argv[1] == named::kUpstreamFlag) {
    std::string quiet = "--log=error";
    argv[1] = quiet.data();
    return failed(MlirLspServerMain(argc, argv, registry));
  }

  cl::OptionCategory category("Options");
  cl::opt<bool> strict("strict", cl::desc("Check names in strict mode"),
                       cl::cat(category));
  cl::list<std::string> schemas(
      "schemas", cl::desc("Files with operator schemas"),
      cl::value_desc("file"), cl::CommaSeparated, cl::cat(category));
  cl::opt<bool> stdio("stdio", cl::desc("Has no effect; some editors pass it"),
                      cl::cat(category));
  named::setVersionPrinter("named-lsp-server");
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(
      argc, argv, "A language server for MLIR that checks dimension names\n");
  for (const std::string &path : schemas) {
    if (llvm::Error error = named::readFile(path).takeError()) {
      llvm::errs() << path
                   << ": error: cannot read: " << toString(std::move(error))
                   << "\n";
      return EXIT_FAILURE;
    }
  }

  // A child that has crashed must not take this process with it.
  std::signal(SIGPIPE, SIG_IGN);
  return failed(
      named::serve({registry, {strict, {schemas.begin(), schemas.end()}}}));
}
