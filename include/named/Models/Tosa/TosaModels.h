// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of TOSA's ops.

#ifndef NAMED_MODELS_TOSA_TOSAMODELS_H
#define NAMED_MODELS_TOSA_TOSAMODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::named {

void registerTosaModels(DialectRegistry &registry);

} // namespace mlir::named

#endif // NAMED_MODELS_TOSA_TOSAMODELS_H
