// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's types and transport for the protocol, in `llvm::lsp`.

#ifndef NAMED_TOOLS_LSP_PROTOCOL_H
#define NAMED_TOOLS_LSP_PROTOCOL_H

#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Support/LSP/Protocol.h"
#include "llvm/Support/LSP/Transport.h"
#else
#include "mlir/Tools/lsp-server-support/Protocol.h"
#include "mlir/Tools/lsp-server-support/Transport.h"

namespace llvm {
namespace lsp = mlir::lsp;
} // namespace llvm
#endif

#endif // NAMED_TOOLS_LSP_PROTOCOL_H
