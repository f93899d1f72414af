// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Joins the front end to each target's code generation.

#include "named/Pipelines/Pipelines.h"

#include "named/Codegen/CPU/Flags.h"
#include "named/Codegen/CPU/Passes.h"
#include "named/Codegen/CPU/Pipeline.h"
#include "named/Codegen/NVPTX/Flags.h"
#include "named/Codegen/Prepare/Tosa.h"
#include "named/Conversion/NamedToLinalg/Passes.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace {

template <typename TargetFlags>
struct Flags : PassPipelineOptions<Flags<TargetFlags>>, TargetFlags {
  detail::PassOptions::Option<bool> optimize{
      *this, "optimize", llvm::cl::init(true),
      llvm::cl::desc("Fuse, vectorise and thread; false gives plain loops")};
  detail::PassOptions::Option<bool> strict{
      *this, "strict", llvm::cl::init(false),
      llvm::cl::desc("Check names in strict mode")};
};

} // namespace

static void addFrontEnd(OpPassManager &pm,
                        const named::CompileOptions &options) {
  pm.addPass(named::createMarkBoundsPass());
  pm.addPass(named::createConvertNamedToLinalgPass({options.strict, {}}));
  pm.addPass(named::createLowerTosaPass());
  pm.addPass(named::createCheckBoundsPass());
}

void named::buildNamedToCPUPipeline(OpPassManager &pm,
                                    const CompileOptions &options,
                                    OpPassManager *back) {
  addFrontEnd(pm, options);
  CPUPipelineOptions cpu;
  cpu.optimize = options.optimize;
  cpu.target = options.target;
  cpu.remarks = options.remarks;
  cpu::buildPipeline(pm, back ? *back : pm, cpu);
}

void named::buildNamedToNVPTXPipeline(OpPassManager &pm,
                                      const CompileOptions &options) {
  addFrontEnd(pm, options);
  NVPTXPipelineOptions gpu = options.gpu;
  gpu.optimize = options.optimize;
  gpu.remarks = options.remarks;
  buildNVPTXPipeline(pm, gpu);
}

void named::registerPipelines() {
  PassPipelineRegistration<Flags<CPUFlags>>(
      "named-to-cpu",
      "Check names and compile to the LLVM dialect for this CPU",
      [](OpPassManager &pm, const Flags<CPUFlags> &flags) {
        buildNamedToCPUPipeline(pm, {flags.optimize, flags.strict,
                                     flags.getTarget(), flags.remarks});
      });
  PassPipelineRegistration<Flags<NVPTXFlags>>(
      "named-to-nvptx",
      "Check names and compile to PTX, with host code in the LLVM dialect",
      [](OpPassManager &pm, const Flags<NVPTXFlags> &flags) {
        buildNamedToNVPTXPipeline(pm, {flags.optimize,
                                       flags.strict,
                                       {},
                                       flags.remarks,
                                       flags.getOptions()});
      });
  registerCPUTestPipeline();
  registerNVPTXTestPipeline();
}
