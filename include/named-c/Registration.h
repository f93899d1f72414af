// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes this project's passes known to MLIR.

#ifndef NAMED_C_REGISTRATION_H
#define NAMED_C_REGISTRATION_H

#include "mlir-c/IR.h"

// NOLINTBEGIN
#ifdef __cplusplus
extern "C" {
#endif

/// The release, such as "0.1.0".
MLIR_CAPI_EXPORTED MlirStringRef namedGetVersion(void);

/// Adds every dialect that a program may use, `named` included, with all that
/// the passes and pipelines need.
MLIR_CAPI_EXPORTED void namedRegisterAllDialects(MlirDialectRegistry registry);

/// Registers every pass and pipeline of this project by name, for
/// `mlirParsePassPipeline`. Further calls do nothing.
MLIR_CAPI_EXPORTED void namedRegisterPassesAndPipelines(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_REGISTRATION_H
