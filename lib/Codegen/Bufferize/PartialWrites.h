// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clears the way for writes into part of a tensor to bufferize in place.

#ifndef NAMED_LIB_CODEGEN_BUFFERIZE_PARTIALWRITES_H
#define NAMED_LIB_CODEGEN_BUFFERIZE_PARTIALWRITES_H

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::named {

/// Rewrites what the analysis would resolve by copying a whole tensor. Any fold
/// may undo this, so the analysis must come next.
void keepWritesInPlace(func::FuncOp function,
                       const bufferization::AnalysisState &state);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_BUFFERIZE_PARTIALWRITES_H
