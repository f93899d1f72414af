// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order of each target's passes, and the pipelines' flags.

#include "named/Pipelines/Pipelines.h"
#include "Stages.h"
#include "named/Codegen/CPU/Host.h"
#include "named/Codegen/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::named;

void named::buildNamedToCPUPipeline(OpPassManager &pm,
                                    const CompileOptions &options,
                                    OpPassManager *back) {
  OpPassManager &late = back ? *back : pm;
  addPreparation(pm, options.strict);
  if (options.optimize)
    addFusion(pm, /*forCPU=*/true);
  addBufferization(pm);
  addDeallocation(pm);
  if (options.optimize) {
    // The printed pipeline then gives the same code on any host.
    CPUTarget target = cpu::completeTarget(options.target);
    bool hasFMA = target.hasFMA == true;
    pm.addPass(createCPUSelectSchedulesPass(
        {target.vectorBits, target.vectorRegisters, target.l1Bytes,
         target.l2Bytes, hasFMA, target.hasBF16Dot, options.remarks}));
    late.addPass(createCPUEmitKernelsPass());
    late.addPass(createCPUSerializeSmallLoopsPass());
    late.addPass(createCPUApproximateMathPass(
        {hasFMA, /*hasLdexp=*/target.vectorBits == 512}));
  }
  addLoweringToLLVM(late, /*threads=*/options.optimize);
}

void named::buildNamedToNVPTXPipeline(OpPassManager &pm,
                                      const CompileOptions &options) {
  const NVPTXPipelineOptions &gpu = options.gpu;
  addPreparation(pm, options.strict);
  if (options.optimize)
    addFusion(pm, /*forCPU=*/false);
  addBufferization(pm);
  pm.addPass(createNVPTXPlaceOnDevicePass());
  addDeallocation(pm);

  // These leave ops that kernels know, or calls of functions that they copy.
  pm.addPass(createLowerAffinePass());
  pm.addPass(memref::createExpandOpsPass());
  pm.addNestedPass<func::FuncOp>(vector::createLowerVectorMaskPass());
  pm.addPass(createForallToParallelLoopPass());
  pm.addPass(createExpandClassTestsPass());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(
      createNVPTXEmitKernelsPass({gpu.chip, gpu.tf32, gpu.multiprocessors,
                                  options.optimize, options.remarks}));
  // Before outlining, so that a kernel takes each value once.
  addCleanup(pm);

  pm.addPass(createNVPTXLowerHostAccessesPass());
  pm.addPass(createLowerDynamicSplitsPass());
  pm.addPass(createNVPTXOutlineKernelsPass());
  pm.addPass(createNVPTXLowerKernelsPass());
  pm.addPass(createNVPTXSerializePass(
      {gpu.chip, gpu.toolkit,
       gpu.format == NVPTXPipelineOptions::Format::Bitcode}));
  addLoweringToLLVM(pm, /*threads=*/false);
}

std::string named::takeKernels(ModuleOp module) {
  auto binaries = module.getOps<gpu::BinaryOp>();
  if (binaries.empty())
    return {};
  gpu::BinaryOp binary = *binaries.begin();
  std::string contents =
      cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject().str();
  binary.erase();
  return contents;
}

namespace {

struct CommonFlags : virtual detail::PassOptions {
  Option<bool> optimize{
      *this, "optimize", llvm::cl::init(true),
      llvm::cl::desc("Fuse, vectorize and thread; false gives plain loops")};
  Option<bool> strict{*this, "strict",
                      llvm::cl::desc("Check names in strict mode")};
};

struct CPUFlags : PassPipelineOptions<CPUFlags>, CommonFlags {
  Option<int64_t> vectorBits{
      *this, "vector-bits",
      llvm::cl::desc("Schedule for vectors of this width, not the host's")};
  Option<int64_t> vectorRegisters{
      *this, "vector-registers",
      llvm::cl::desc("Schedule for this many vector registers")};
  Option<int64_t> l1Bytes{
      *this, "l1-bytes",
      llvm::cl::desc("Schedule for an L1 data cache of this size")};
  Option<int64_t> l2Bytes{
      *this, "l2-bytes",
      llvm::cl::desc("Schedule for an L2 cache of this size")};
  Option<bool> remarks{
      *this, "remarks",
      llvm::cl::desc("Point out each op that is left to plain loops")};

  CompileOptions get() const {
    return {optimize,
            strict,
            {vectorBits, vectorRegisters, l1Bytes, l2Bytes},
            remarks};
  }
};

struct NVPTXFlags : PassPipelineOptions<NVPTXFlags>, CommonFlags {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::init(NVPTXPipelineOptions().chip),
                           llvm::cl::desc("The oldest GPU to run on")};
  Option<bool> tf32{
      *this, "tf32",
      llvm::cl::desc("Round the operands of f32 matmuls to TF32")};
  Option<int64_t> multiprocessors{
      *this, "multiprocessors",
      llvm::cl::desc("Schedule for this many, not the chip's usual number")};
  Option<std::string> toolkit{
      *this, "toolkit",
      llvm::cl::desc("The CUDA toolkit that holds libdevice")};
  Option<bool> remarks{*this, "remarks",
                       llvm::cl::desc("Say which kernel runs each op")};

  CompileOptions get() const {
    return {
        optimize, strict, {}, remarks, {chip, tf32, multiprocessors, toolkit}};
  }
};

} // namespace

template <typename Flags>
static llvm::Expected<CompileOptions>
parseFlags(StringRef text, const CompileOptions &defaults) {
  Flags flags;
  flags.optimize = defaults.optimize;
  flags.strict = defaults.strict;
  if constexpr (std::is_same_v<Flags, NVPTXFlags>)
    flags.chip = defaults.gpu.chip;
  std::string message;
  llvm::raw_string_ostream stream(message);
  if (succeeded(flags.parseFromString(text, stream)))
    return flags.get();
  // LLVM prints the reason for a bad value itself.
  StringRef reason = StringRef(message).split(">: ").second.rtrim();
  return llvm::createStringError("invalid pipeline options '" + text + "'" +
                                 (reason.empty() ? "" : ": ") + reason);
}

llvm::Expected<CompileOptions>
named::parseCompileOptions(StringRef text, bool forGPU,
                           const CompileOptions &defaults) {
  return forGPU ? parseFlags<NVPTXFlags>(text, defaults)
                : parseFlags<CPUFlags>(text, defaults);
}

void named::registerPipelines() {
  PassPipelineRegistration<CPUFlags>(
      "named-to-cpu",
      "Check names and compile to the LLVM dialect for this CPU",
      [](OpPassManager &pm, const CPUFlags &flags) {
        buildNamedToCPUPipeline(pm, flags.get());
      });
  PassPipelineRegistration<NVPTXFlags>(
      "named-to-nvptx",
      "Check names and compile to PTX, with host code in the LLVM dialect",
      [](OpPassManager &pm, const NVPTXFlags &flags) {
        buildNamedToNVPTXPipeline(pm, flags.get());
      });
}
