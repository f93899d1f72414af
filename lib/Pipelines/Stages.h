// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The stages from linalg on tensors to the LLVM dialect that all targets share.

#ifndef NAMED_LIB_PIPELINES_STAGES_H
#define NAMED_LIB_PIPELINES_STAGES_H

#include "mlir/Pass/PassManager.h"

namespace mlir::named {

/// Checks names and bounds, lowers to linalg on tensors, inlines and
/// canonicalizes.
void addPreparation(OpPassManager &pm, bool strict);

/// Fusion on tensors. Bufferization must follow, with no CSE in between.
void addFusion(OpPassManager &pm, bool forCPU);

/// Turns tensors into buffers, which `addDeallocation` frees.
void addBufferization(OpPassManager &pm);
void addDeallocation(OpPassManager &pm);

/// Canonicalization and CSE on buffers.
void addCleanup(OpPassManager &pm);

/// Lowers linalg to plain loops, math to libm, and the rest to the LLVM dialect
/// and the runtime. With `threads`, parallel loops become OpenMP's.
void addLoweringToLLVM(OpPassManager &pm, bool threads);

} // namespace mlir::named

#endif // NAMED_LIB_PIPELINES_STAGES_H
