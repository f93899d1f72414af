// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Joins compiled code to the runtime, through the system's C compiler.

#ifndef NAMED_LIB_AOT_LINKER_H
#define NAMED_LIB_AOT_LINKER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named {

/// The contents of a shared library or else an object file, which holds the
/// object `code` and a private runtime. It defines only the symbols `exported`,
/// and needs only the C library and libm.
llvm::Expected<std::string>
linkWithRuntime(llvm::StringRef code, llvm::ArrayRef<std::string> exported,
                bool shared);

} // namespace mlir::named

#endif // NAMED_LIB_AOT_LINKER_H
