// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of the CPU's passes.

#include "named/Codegen/CPU/Pipeline.h"

#include "named/Codegen/Common/Pipelines.h"

using namespace mlir;

void named::buildCPUPipeline(OpPassManager &pm,
                             const CPUPipelineOptions &options) {
  buildPreparation(pm);
  buildBufferization(pm);
  LoweringOptions lowering;
  lowering.threads = options.optimize;
  buildLoweringToLLVM(pm, lowering);
}
