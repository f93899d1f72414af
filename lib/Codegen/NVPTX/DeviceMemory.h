// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks that the GPU can hold the buffers of a program.

#ifndef NAMED_LIB_CODEGEN_NVPTX_DEVICEMEMORY_H
#define NAMED_LIB_CODEGEN_NVPTX_DEVICEMEMORY_H

#include "mlir/IR/Operation.h"

namespace mlir::named::nvptx {

/// Reports the first tensor in `root`, or buffer that the GPU cannot hold. A
/// buffer may be in the device's memory space only if the IR `isPlaced`.
LogicalResult checkBuffers(Operation *root, bool isPlaced);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_DEVICEMEMORY_H
