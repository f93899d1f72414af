// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs a target's pipeline, and then LLVM.

#include "ObjectCompiler.h"

#include "HostJIT.h"
#include "Stop.h"
#include "named/Codegen/CPU/Host.h"
#include "named/Emulator/Emulator.h"
#include "named/Execution/Translation.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::named;

ObjectCompiler::ObjectCompiler(MLIRContext *context, const Target &target,
                               CompileOptions options, Effort effort)
    : isEmulated(target.isEmulated), effort(effort),
      passes(
          std::make_unique<PassManager>(context, ModuleOp::getOperationName())),
      latePasses(std::make_unique<PassManager>(context,
                                               ModuleOp::getOperationName())) {
  latePasses->enableVerifier(false);
  StopScope::watch(*passes);
  StopScope::watch(*latePasses);
  if (!target.device) {
    options.target.hasBF16Dot = cpu::getHostTarget().hasBF16Dot;
    buildNamedToCPUPipeline(*passes, options, latePasses.get());
    return;
  }
  using Format = NVPTXPipelineOptions::Format;
  options.gpu.chip = "sm_" + std::to_string(target.capability);
  options.gpu.format = Format::PTX;
  if (isEmulated) {
    options.gpu.format = Format::Bitcode;
    // Beside emulated kernels, the speed of the host code does not matter.
    this->effort = Effort::Least;
  }
  buildNamedToNVPTXPipeline(*passes, options);
}

ObjectCompiler::~ObjectCompiler() = default;

llvm::Expected<std::string> ObjectCompiler::emitHostCode(ModuleOp module) {
  if (!machine) {
    auto host = describeHost();
    if (!host)
      return host.takeError();
    host->setCodeGenOptLevel(effort == Effort::Full
                                 ? llvm::CodeGenOptLevel::Aggressive
                                 : llvm::CodeGenOptLevel::None);
    if (llvm::Error error = host->createTargetMachine().moveInto(machine))
      return error;
  }
  llvm::LLVMContext context;
  auto code = translateToLLVM(module, *machine, context);
  if (!code)
    return code.takeError();
  if (StopScope::isStopped())
    return llvm::createStringError("the compilation was stopped");
  return emitObject(**code, *machine);
}

FailureOr<CompiledCode> ObjectCompiler::run(ModuleOp module,
                                            FunctionInfo info) {
  if (failed(passes->run(module)) ||
      (!latePasses->empty() &&
       (failed(latePasses->run(module)) || failed(verify(module)))))
    return failure();
  std::string kernels = takeKernels(module);
  if (isEmulated)
    kernels = emulator::makeImage(kernels);
  llvm::Expected<std::string> object = emitHostCode(module);
  if (!object)
    return emitError(module.getLoc()) << toString(object.takeError());
  return CompiledCode{std::move(info), std::move(*object), std::move(kernels)};
}
