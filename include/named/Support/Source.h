// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reading a program, as text or bytecode, without trusting it.

#ifndef NAMED_SUPPORT_SOURCE_H
#define NAMED_SUPPORT_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::named {

/// MLIR parses, verifies and prints by recursion, and overflows the stack a few
/// thousand levels down.
constexpr unsigned kMaxNesting = 1000;

using Source = std::unique_ptr<llvm::MemoryBuffer>;

/// Reads `path`, or standard input for `-`, and passes it to `checkSource`.
llvm::Expected<Source> readSource(StringRef path,
                                  const DialectRegistry &registry);

/// Returns `source` without a byte-order mark, if it is safe to give to MLIR's
/// parser. The error is a whole diagnostic, starting with its location.
llvm::Expected<Source> checkSource(Source source,
                                   const DialectRegistry &registry);

/// Whether MLIR may crash on `source`, or take all memory: its reader on
/// damaged bytecode, or its verifiers on indexing maps that do not fit their
/// op.
bool needsTrial(llvm::MemoryBufferRef source);

/// The first half of `checkSource`. Reads such a source in a child process.
llvm::Error tryReading(llvm::MemoryBufferRef source,
                       const DialectRegistry &registry);

/// The second half, which reads bytecode in `context`.
llvm::Expected<Source> checkSource(Source source, MLIRContext &context);

} // namespace mlir::named

#endif // NAMED_SUPPORT_SOURCE_H
