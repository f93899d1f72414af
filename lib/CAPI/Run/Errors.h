// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How the C API reports a failure.

#ifndef NAMED_LIB_CAPI_RUN_ERRORS_H
#define NAMED_LIB_CAPI_RUN_ERRORS_H

#include "mlir/CAPI/Support.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

inline MlirLogicalResult report(llvm::Error error, MlirStringCallback onError,
                                void *userData) {
  if (!error)
    return mlirLogicalResultSuccess();
  std::string message = toString(std::move(error));
  if (onError)
    onError(wrap(llvm::StringRef(message)), userData);
  return mlirLogicalResultFailure();
}

} // namespace mlir::named

#endif // NAMED_LIB_CAPI_RUN_ERRORS_H
