// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Cancels a compilation.

#ifndef NAMED_LIB_EXECUTION_STOP_H
#define NAMED_LIB_EXECUTION_STOP_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::named {

/// While this lives, `shouldStop` decides whether this thread's passes go on.
class StopScope {
public:
  explicit StopScope(llvm::function_ref<bool()> shouldStop);
  StopScope(const StopScope &) = delete;
  StopScope &operator=(const StopScope &) = delete;
  ~StopScope();

  static bool isStopped();
  /// Makes the first pass that starts after a stop fail.
  static void watch(PassManager &passes);

private:
  llvm::function_ref<bool()> outer;
};

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_STOP_H
