// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds libdevice, NVIDIA's math library for kernels.

#ifndef NAMED_CODEGEN_NVPTX_TOOLKIT_H
#define NAMED_CODEGEN_NVPTX_TOOLKIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::named::nvptx {

/// The path of libdevice within a toolkit.
constexpr llvm::StringLiteral kLibdevicePath = "nvvm/libdevice/libdevice.10.bc";

/// A folder that holds `kLibdevicePath`: `requested` unless that is empty, or
/// else the first of CUDA_HOME, pip's, the build's own and the usual places.
/// The error says what to do.
llvm::Expected<std::string> findToolkit(llvm::StringRef requested);

} // namespace mlir::named::nvptx

#endif // NAMED_CODEGEN_NVPTX_TOOLKIT_H
