// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a program to LLVM IR with a C interface, and on to machine code.

#include "named/AOT/AheadOfTime.h"

#include "Linker.h"
#include "named/AOT/CHeader.h"
#include "named/Execution/Executable.h"
#include "named/Execution/Translation.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::named;
using Format = OutputOptions::Format;

static llvm::Expected<std::string>
emitHostCode(ModuleOp module, const LibraryInterface &interface,
             const OutputOptions &output) {
  auto machine = output.processor.createMachine();
  if (!machine)
    return machine.takeError();
  llvm::LLVMContext context;
  auto code =
      translateToLLVM(module, **machine, context, output.processor.name);
  if (!code)
    return code.takeError();
  (*code)->setPICLevel(llvm::PICLevel::BigPIC);
  interface.define(**code);

  if (output.format == Format::LLVM)
    return llvm::to_string(**code);
  llvm::Expected<std::string> object = emitObject(**code, **machine);
  if (!object)
    return object.takeError();
  return linkWithRuntime(*object, interface.getSymbols(),
                         output.format == Format::Shared);
}

static FailureOr<CompiledOutput> compile(ModuleOp module, StringRef entry,
                                         const CompileOptions &options,
                                         const OutputOptions &output) {
  FailureOr<FunctionInfo> info = isolateEntry(module, entry);
  if (failed(info))
    return failure();
  PassManager pm(module->getName());
  if (output.forCUDA)
    buildNamedToNVPTXPipeline(pm, options);
  else
    buildNamedToCPUPipeline(pm, options);
  if (failed(pm.run(module)))
    return failure();

  LibraryInterface interface{std::move(*info), output.prefix,
                             output.processor.name, output.processor.features,
                             std::nullopt};
  if (output.forCUDA) {
    interface.processor = options.gpu.chip;
    interface.kernels = takeKernels(module);
  }
  if (output.format == Format::PTX)
    return CompiledOutput{*interface.kernels, ""};
  llvm::Expected<std::string> contents =
      emitHostCode(module, interface, output);
  if (!contents)
    return emitError(module.getLoc()) << llvm::toString(contents.takeError());
  return CompiledOutput{std::move(*contents), interface.writeHeader()};
}

FailureOr<CompiledOutput> named::compileAheadOfTime(Source source,
                                                    StringRef entry,
                                                    CompileOptions options,
                                                    const OutputOptions &output,
                                                    raw_ostream &diagnostics) {
  options.target = output.processor.target;
  options.gpu.format = NVPTXPipelineOptions::Format::PTX;
  FailureOr<CompiledOutput> result = failure();
  withParsedSource(std::move(source), diagnostics, [&](ModuleOp module) {
    result = compile(module, entry, options, output);
  });
  return result;
}
