// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Files that are embedded in the compiler, so that it is relocatable.

#ifndef NAMED_LIB_AOT_EMBEDDED_H
#define NAMED_LIB_AOT_EMBEDDED_H

#include "llvm/ADT/StringRef.h"

namespace mlir::named {

/// The text of named/Runtime/Library.h.
llvm::StringRef getLibraryHeader();

/// The runtime and what it needs of the C++ library, as one object file.
llvm::StringRef getRuntimeObject();

} // namespace mlir::named

#endif // NAMED_LIB_AOT_EMBEDDED_H
