// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of the CPU's passes.

#include "named/Codegen/CPU/Pipeline.h"

#include "named/Codegen/CPU/Flags.h"
#include "named/Codegen/CPU/Passes.h"
#include "named/Codegen/Common/Fusion.h"
#include "named/Codegen/Common/Pipelines.h"
#include "named/Codegen/Common/Summation.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::named;

namespace {

enum class Step { Prepare, Fuse, Bufferize, Schedule, Emit, Lower };

struct TestFlags : PassPipelineOptions<TestFlags>, CPUFlags {
  static llvm::cl::ValuesClass getStepNames() {
    return llvm::cl::values(clEnumValN(Step::Prepare, "prepare", ""),
                            clEnumValN(Step::Fuse, "fuse", ""),
                            clEnumValN(Step::Bufferize, "bufferize", ""),
                            clEnumValN(Step::Schedule, "schedule", ""),
                            clEnumValN(Step::Emit, "emit", ""),
                            clEnumValN(Step::Lower, "lower", ""));
  }

  Option<Step> from{*this, "from", llvm::cl::init(Step::Prepare),
                    llvm::cl::desc("The first step to run"), getStepNames()};
  Option<Step> to{*this, "to", llvm::cl::init(Step::Lower),
                  llvm::cl::desc("The last step to run"), getStepNames()};
};

} // namespace

static void addSteps(OpPassManager &pm, const CPUPipelineOptions &options,
                     Step first, Step last) {
  auto runs = [&](Step step) { return first <= step && step <= last; };
  if (runs(Step::Prepare))
    buildPreparation(pm);
  if (runs(Step::Fuse) && options.optimize) {
    buildFusion(pm, {/*generalProducts=*/true, /*runsByRows=*/true});
    pm.addPass(codegen::createWidenSumsPass(/*kernelsGather=*/false));
  }
  if (runs(Step::Bufferize))
    buildBufferization(pm);
  if (runs(Step::Schedule) && options.optimize)
    pm.addPass(cpu::createSelectSchedulesPass(options.target, options.remarks));
  if (runs(Step::Emit) && options.optimize) {
    pm.addPass(cpu::createEmitKernelsPass());
    pm.addPass(cpu::createSerializeSmallLoopsPass());
    pm.addPass(cpu::createApproximateMathPass(options.target));
  }
  if (runs(Step::Lower)) {
    LoweringOptions lowering;
    lowering.threads = options.optimize;
    buildLoweringToLLVM(pm, lowering);
  }
}

void named::buildCPUPipeline(OpPassManager &pm,
                             const CPUPipelineOptions &options) {
  cpu::buildPipeline(pm, pm, options);
}

void cpu::buildPipeline(OpPassManager &front, OpPassManager &back,
                        const CPUPipelineOptions &options) {
  addSteps(front, options, Step::Prepare, Step::Schedule);
  addSteps(back, options, Step::Emit, Step::Lower);
}

void named::registerCPUTestPipeline() {
  PassPipelineRegistration<TestFlags>(
      "test-named-cpu", "Run part of the CPU pipeline (for tests; not stable)",
      [](OpPassManager &pm, const TestFlags &flags) {
        CPUPipelineOptions options;
        options.target = flags.getTarget();
        options.remarks = flags.remarks;
        addSteps(pm, options, flags.from, flags.to);
      });
}
