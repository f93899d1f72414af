// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Recognizes contractions on tensors, and decides what to fuse into them.

#ifndef NAMED_LIB_CODEGEN_FUSION_CONTRACTIONS_H
#define NAMED_LIB_CODEGEN_FUSION_CONTRACTIONS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::named {

/// Whether `op` reduces two inputs, each of which it reads more than once.
bool isContraction(linalg::LinalgOp op);

/// Whether the `linalg.generic` that reads `factor` is a contraction, and gains
/// by fusing the pointwise `linalg.generic` that produces it.
bool isWorthFusingIntoContraction(OpOperand &factor);

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_FUSION_CONTRACTIONS_H
