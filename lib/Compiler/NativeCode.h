// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Machine code for this processor, loaded into this process.

#ifndef NAMED_LIB_COMPILER_NATIVECODE_H
#define NAMED_LIB_COMPILER_NATIVECODE_H

#include "Runtime/Call.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

/// Stays valid after the module and its context are gone.
struct NativeCode {
  runtime::EntryPoint entry = nullptr;
  /// Keeps `entry` mapped.
  std::shared_ptr<void> owner;
};

/// Compiles and links a module of the LLVM and OpenMP dialects.
llvm::Expected<NativeCode> loadNativeCode(ModuleOp module, StringRef symbol,
                                          bool optimize);

} // namespace mlir::named

#endif // NAMED_LIB_COMPILER_NATIVECODE_H
