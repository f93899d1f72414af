// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of the ops of `tensor` and `bufferization`.

#ifndef NAMED_MODELS_TENSOR_TENSORMODELS_H
#define NAMED_MODELS_TENSOR_TENSORMODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::named {

void registerTensorModels(DialectRegistry &registry);

} // namespace mlir::named

#endif // NAMED_MODELS_TENSOR_TENSORMODELS_H
