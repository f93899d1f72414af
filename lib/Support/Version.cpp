// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Support/Version.h"

#include "named/Config.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"

void mlir::named::setVersionPrinter(llvm::StringLiteral tool) {
  llvm::cl::SetVersionPrinter([tool](llvm::raw_ostream &stream) {
    stream << tool << " " NAMED_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
  });
}
