// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Joins the front end to each target's code generation.

#include "Compiler/Pipelines.h"

#include "Codegen/CPU/Flags.h"
#include "named/Codegen/CPU/Pipeline.h"
#include "named/Conversion/NamedToLinalg/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace {

struct NamedToCPUFlags : PassPipelineOptions<NamedToCPUFlags>, named::CPUFlags {
  Option<bool> optimize{
      *this, "optimize", llvm::cl::init(true),
      llvm::cl::desc("Fuse, vectorise and thread; false gives plain loops")};
  Option<bool> strict{*this, "strict", llvm::cl::init(false),
                      llvm::cl::desc("Check names in strict mode")};
};

} // namespace

void named::buildNamedToCPUPipeline(OpPassManager &pm,
                                    const CompileOptions &options) {
  pm.addPass(createConvertNamedToLinalgPass({options.strict}));
  CPUPipelineOptions cpu;
  cpu.optimize = options.optimize;
  cpu.target = options.target;
  cpu.remarks = options.remarks;
  buildCPUPipeline(pm, cpu);
}

void named::registerPipelines() {
  PassPipelineRegistration<NamedToCPUFlags>(
      "named-to-cpu",
      "Check names and compile to the LLVM dialect for this CPU",
      [](OpPassManager &pm, const NamedToCPUFlags &flags) {
        buildNamedToCPUPipeline(pm, {flags.optimize, flags.strict,
                                     flags.getTarget(), flags.remarks});
      });
  registerCPUTestPipeline();
}
