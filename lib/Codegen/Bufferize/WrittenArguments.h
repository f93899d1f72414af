// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The results of public functions that are stored in arguments. They stay
// results through bufferization, which may compute them in those arguments.

#ifndef NAMED_LIB_CODEGEN_BUFFERIZE_WRITTENARGUMENTS_H
#define NAMED_LIB_CODEGEN_BUFFERIZE_WRITTENARGUMENTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::named {

/// Which arguments a call of `function` from outside writes.
llvm::BitVector findWrittenArguments(func::FuncOp function);

/// On tensors. Gives the callers of each function that writes a private copy,
/// which does not, and has ops compute the written values in their arguments.
void prepareWrites(ModuleOp module);

/// On buffers. Copies each written value that is not in its argument yet, and
/// drops those results.
void storeWrites(func::FuncOp function);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_BUFFERIZE_WRITTENARGUMENTS_H
