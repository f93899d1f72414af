// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of StableHLO's ops.

#ifndef NAMED_MODELS_STABLEHLO_STABLEHLOMODELS_H
#define NAMED_MODELS_STABLEHLO_STABLEHLOMODELS_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::named {

void registerStableHLOModels(DialectRegistry &registry);

} // namespace mlir::named

#endif // NAMED_MODELS_STABLEHLO_STABLEHLOMODELS_H
