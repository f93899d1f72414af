// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of linalg's ops.

#ifndef NAMED_MODELS_LINALG_LINALGMODELS_H
#define NAMED_MODELS_LINALG_LINALGMODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::named {

void registerLinalgModels(DialectRegistry &registry);

} // namespace mlir::named

#endif // NAMED_MODELS_LINALG_LINALGMODELS_H
