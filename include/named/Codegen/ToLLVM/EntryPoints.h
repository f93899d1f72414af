// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The symbols through which compiled functions are called.

#ifndef NAMED_CODEGEN_TOLLVM_ENTRYPOINTS_H
#define NAMED_CODEGEN_TOLLVM_ENTRYPOINTS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::named {

/// The symbol of the entry point of the public function named `function`.
std::string getEntryPointName(llvm::StringRef function);

} // namespace mlir::named

#endif // NAMED_CODEGEN_TOLLVM_ENTRYPOINTS_H
