// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs a check without reporting what it finds.

#ifndef NAMED_LIB_DIALECT_NAMED_TRANSFORMS_QUIETDIAGNOSTICS_H
#define NAMED_LIB_DIALECT_NAMED_TRANSFORMS_QUIETDIAGNOSTICS_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Threading.h"

namespace mlir::named {

/// Takes the diagnostics of this thread while it lives. Other threads may be
/// reporting on other ops.
struct QuietDiagnostics : ScopedDiagnosticHandler {
  explicit QuietDiagnostics(MLIRContext *context)
      : ScopedDiagnosticHandler(context) {
    setHandler([this, thread = llvm::get_threadid()](Diagnostic &diag) {
      if (llvm::get_threadid() != thread)
        return failure();
      locations.insert(diag.getLocation());
      return success();
    });
  }

  DenseSet<Location> locations;
};

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_TRANSFORMS_QUIETDIAGNOSTICS_H
