// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The CPU's own passes, which run on buffers and in this order.

#ifndef NAMED_CODEGEN_CPU_PASSES_H
#define NAMED_CODEGEN_CPU_PASSES_H

#include "named/Codegen/Common/Passes.h"

#include "named/Codegen/CPU/Pipeline.h"

namespace mlir::named::cpu {

/// Gives a `Schedule` to each linalg op that a kernel can run, and moves the
/// ops of one kernel next to each other. With `remarks`, says why each of the
/// others is left to plain loops.
std::unique_ptr<Pass> createSelectSchedulesPass(const CPUTarget &target,
                                                bool remarks);

/// Replaces scheduled ops by calls of vector kernels, which may be threaded.
/// Fails on a schedule that is not valid.
std::unique_ptr<Pass> createEmitKernelsPass();

/// Gives each `scf.forall` around one scalar loop, as in a scan, a serial copy
/// that runs when there is too little work for threads.
std::unique_ptr<Pass> createSerializeSmallLoopsPass();

/// Replaces the math ops on vectors that `isApproximated` names by arithmetic.
std::unique_ptr<Pass> createApproximateMathPass(const CPUTarget &target);

/// `buildCPUPipeline` in two parts. From the kernels on, the IR is ten times
/// the size, and verifying it after each pass of `back` takes as long as they
/// do.
void buildPipeline(OpPassManager &front, OpPassManager &back,
                   const CPUPipelineOptions &options);

} // namespace mlir::named::cpu

#endif // NAMED_CODEGEN_CPU_PASSES_H
