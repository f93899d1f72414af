// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes of the NVPTX pipeline, in their order.

#ifndef NAMED_LIB_CODEGEN_NVPTX_PASSES_H
#define NAMED_LIB_CODEGEN_NVPTX_PASSES_H

#include "named/Codegen/Common/Passes.h"
#include "named/Codegen/NVPTX/Target.h"

namespace mlir::named::nvptx {

/// Puts every buffer that exists so far into the device's memory space, which
/// tells it from the host's lists that the deallocation adds.
std::unique_ptr<Pass> createPlaceOnDevicePass();

/// Replaces linalg ops, scans and parallel loops by `gpu.launch`. Warns of what
/// is left to one thread.
std::unique_ptr<Pass>
createEmitKernelsPass(const NVPTXPipelineOptions &options);

/// Makes the host reach device memory through the runtime only, and drops the
/// memory space. Warns of loops that do so for one element after another.
std::unique_ptr<Pass> createLowerHostAccessesPass();

/// Moves the bodies of launches into one `gpu.module`, where equal ones are
/// kept once, and launches them through the runtime.
std::unique_ptr<Pass> createOutlineKernelsPass();

/// Lowers that module to the LLVM and NVVM dialects.
std::unique_ptr<Pass> createLowerKernelsPass();

/// Replaces it by a `gpu.binary`.
std::unique_ptr<Pass> createSerializePass(const NVPTXPipelineOptions &options);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_PASSES_H
