// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rewrites a kernel's LLVM IR into host code.

#ifndef NAMED_LIB_EMULATOR_RETARGET_H
#define NAMED_LIB_EMULATOR_RETARGET_H

#include "Grid.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace mlir::named::emulator {

/// A module for `layout` with `kernel` and what it uses, in which the emulator
/// checks each access and performs each NVVM intrinsic. Its only symbol is
/// `entryName`, for `code.entry`; the rest of `code` is filled in.
llvm::Expected<std::unique_ptr<llvm::Module>>
retarget(const llvm::Function &kernel, const llvm::DataLayout &layout,
         llvm::StringRef entryName, KernelCode &code);

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_RETARGET_H
