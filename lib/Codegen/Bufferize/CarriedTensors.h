// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps the tensors that a loop carries in separate buffers.

#ifndef NAMED_LIB_CODEGEN_BUFFERIZE_CARRIEDTENSORS_H
#define NAMED_LIB_CODEGEN_BUFFERIZE_CARRIEDTENSORS_H

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::named {

/// Copies a new tensor that `loop` passes on twice, be it as a view or through
/// a branch. Upstream takes two carried tensors for two buffers, so a write to
/// one would change the other.
void separateCarried(LoopLikeOpInterface loop,
                     const bufferization::AnalysisState &state);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_BUFFERIZE_CARRIEDTENSORS_H
