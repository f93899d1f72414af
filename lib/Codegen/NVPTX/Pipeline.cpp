// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of the NVPTX passes.

#include "named/Codegen/NVPTX/Pipeline.h"

#include "Passes.h"
#include "named/Codegen/Common/Fusion.h"
#include "named/Codegen/Common/Pipelines.h"
#include "named/Codegen/Common/Summation.h"
#include "named/Codegen/NVPTX/Flags.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::named;

namespace {

enum class Step { Bufferize, Emit, Outline, NVVM, Lower };

struct TestFlags : PassPipelineOptions<TestFlags>, NVPTXFlags {
  Option<Step> to{*this, "to", llvm::cl::init(Step::Lower),
                  llvm::cl::desc("The last step to run"),
                  llvm::cl::values(clEnumValN(Step::Bufferize, "bufferize", ""),
                                   clEnumValN(Step::Emit, "emit", ""),
                                   clEnumValN(Step::Outline, "outline", ""),
                                   clEnumValN(Step::NVVM, "nvvm", ""),
                                   clEnumValN(Step::Lower, "lower", ""))};
};

} // namespace

static void addSteps(OpPassManager &pm, const NVPTXPipelineOptions &options,
                     Step last) {
  buildPreparation(pm);
  if (options.optimize) {
    buildFusion(pm);
    pm.addPass(codegen::createWidenSumsPass(/*kernelsGather=*/true));
  }
  buildBufferizationWithoutFreeing(pm);
  pm.addPass(nvptx::createPlaceOnDevicePass());
  buildFreeing(pm);
  if (last == Step::Bufferize)
    return;

  // These leave ops that kernels know, or calls of functions that they copy.
  pm.addPass(createLowerAffinePass());
  pm.addPass(memref::createExpandOpsPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMaskPass());
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createExpandClassTestsPass());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(nvptx::createEmitKernelsPass(options));
  // Before outlining, so that a kernel takes each value once.
  pm.addPass(createSimplifyPass());
  pm.addPass(createCSEPass());
  if (last == Step::Emit)
    return;

  pm.addPass(nvptx::createLowerHostAccessesPass());
  pm.addPass(createLowerDynamicSplitsPass());
  pm.addPass(nvptx::createOutlineKernelsPass());
  if (last == Step::Outline)
    return;

  pm.addPass(nvptx::createLowerKernelsPass());
  if (last == Step::NVVM)
    return;
  pm.addPass(nvptx::createSerializePass(options));
  buildLoweringToLLVM(pm, {});
}

void named::buildNVPTXPipeline(OpPassManager &pm,
                               const NVPTXPipelineOptions &options) {
  addSteps(pm, options, Step::Lower);
}

void named::registerNVPTXTestPipeline() {
  PassPipelineRegistration<TestFlags>(
      "test-named-nvptx",
      "Run part of the NVPTX pipeline (for tests; not stable)",
      [](OpPassManager &pm, const TestFlags &flags) {
        addSteps(pm, flags.getOptions(), flags.to);
      });
}
