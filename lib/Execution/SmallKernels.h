// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Spares a loop the calls of kernels that take only nanoseconds.

#ifndef NAMED_LIB_EXECUTION_SMALLKERNELS_H
#define NAMED_LIB_EXECUTION_SMALLKERNELS_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::named {

/// Inlines the kernels of straight code that host code calls in a loop, so that
/// values can stay in registers from one to the next.
void inlineSmallKernels(llvm::Module &code);

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_SMALLKERNELS_H
