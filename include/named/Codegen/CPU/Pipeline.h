// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From linalg on tensors to the LLVM dialect, for the CPU.

#ifndef NAMED_CODEGEN_CPU_PIPELINE_H
#define NAMED_CODEGEN_CPU_PIPELINE_H

#include "named/Codegen/CPU/Target.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::named {

struct CPUPipelineOptions {
  /// When false, the result is plain loops on one thread with libm's math: the
  /// reference that the optimised code is tested against.
  bool optimize = true;
  CPUTarget target;
  /// Emits a remark at each op that optimised code leaves to plain loops.
  bool remarks = false;
};

/// Expects a module of upstream dialects with no names left in it.
void buildCPUPipeline(OpPassManager &pm, const CPUPipelineOptions &options);

} // namespace mlir::named

#endif // NAMED_CODEGEN_CPU_PIPELINE_H
