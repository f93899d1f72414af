// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef NAMED_SUPPORT_VERSION_H
#define NAMED_SUPPORT_VERSION_H

#include "llvm/ADT/StringRef.h"

namespace mlir::named {

/// Makes `--version` print `tool` with this project's version, not LLVM's.
void setVersionPrinter(llvm::StringLiteral tool);

} // namespace mlir::named

#endif // NAMED_SUPPORT_VERSION_H
