// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a tool calls to offer everything in this project.

#ifndef NAMED_COMPILER_REGISTRATION_H
#define NAMED_COMPILER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::named {

/// Adds the `named` dialect, and the interface models that its passes and
/// pipelines need, to `registry`.
void registerDialects(DialectRegistry &registry);

/// Registers every pass and pipeline of this project by name.
void registerPassesAndPipelines();

} // namespace mlir::named

#endif // NAMED_COMPILER_REGISTRATION_H
