// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The side of the language server that faces the editor.

#ifndef NAMED_TOOLS_LSP_SERVER_H
#define NAMED_TOOLS_LSP_SERVER_H

#include "Inspection.h"

namespace mlir::named {

/// Serves on standard input and output. Succeeds if the editor asks for
/// `shutdown` and then `exit`.
LogicalResult serve(const Inspector &inspector);

} // namespace mlir::named

#endif // NAMED_TOOLS_LSP_SERVER_H
