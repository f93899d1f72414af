// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses, compiles and links a function.

#include "named/Execution/Executable.h"

#include "HostJIT.h"
#include "ObjectCompiler.h"
#include "named/Codegen/ToLLVM/EntryPoints.h"
#include "named/Compiler/Registration.h"
#include "named/Runtime/CUDA/DeviceCall.h"
#include "named/Runtime/MPI/Collectives.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::named;

const DialectRegistry &named::getCompilerRegistry() {
  static const DialectRegistry registry = [] {
    DialectRegistry all;
    registerAllDialects(all);
    registerAllExtensions(all);
    registerBuiltinDialectTranslation(all);
    registerLLVMDialectTranslation(all);
    registerOpenMPDialectTranslation(all);
    named::registerDialects(all);
    return all;
  }();
  return registry;
}

void named::withParsedSource(Source source, raw_ostream &diagnostics,
                             function_ref<void(ModuleOp)> body) {
  MLIRContext context(getCompilerRegistry());
  withParsedSource(std::move(source), context, diagnostics, body);
}

void named::withParsedSource(Source source, MLIRContext &context,
                             raw_ostream &diagnostics,
                             function_ref<void(ModuleOp)> body) {
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context, diagnostics);
  if (auto module = parseSourceFile<ModuleOp>(sources, &context))
    body(*module);
}

Executable::Executable(CompiledCode code, std::shared_ptr<void> entry,
                       const Target &target)
    : info(std::move(code.info)), entry(std::move(entry)),
      kernels(std::move(code.kernels)), gpu(target.device) {
  for (const ValueInfo &value :
       llvm::concat<const ValueInfo>(info.arguments, info.results))
    values.push_back(value.describe(names.emplace_back()));
  signature.size = sizeof(signature);
  signature.name = info.name.c_str();
  signature.arguments = values.data();
  signature.num_arguments = info.arguments.size();
  signature.results = values.data() + info.arguments.size();
  signature.num_results = info.results.size();
  signature.writes = info.writes.empty() ? nullptr : info.writes.data();
  description = {&signature,
                 reinterpret_cast<runtime::EntryPoint>(this->entry.get()),
                 info.location.c_str()};
  sharded = info.isSharded;
  if (gpu) {
    device = gpu->location;
    program = std::make_unique<runtime::DeviceProgram>(kernels.c_str(),
                                                       target.capability);
  }
}

Executable::~Executable() = default;

llvm::Expected<std::unique_ptr<Executable>>
Executable::link(CompiledCode code, const Target &target,
                 std::string warnings) {
  llvm::Expected<std::shared_ptr<void>> entry =
      linkObject(code.object, getEntryPointName(code.info.name));
  if (!entry)
    return entry.takeError();
  std::unique_ptr<Executable> result(
      new Executable(std::move(code), std::move(*entry), target));
  result->warnings = std::move(warnings);
  return result;
}

std::unique_ptr<Executable> Executable::compile(Source source, StringRef entry,
                                                const Target &target,
                                                const CompileOptions &options,
                                                raw_ostream &diagnostics) {
  std::unique_ptr<Executable> result;
  withParsedSource(std::move(source), diagnostics, [&](ModuleOp module) {
    FailureOr<FunctionInfo> info = isolateEntry(module, entry);
    if (failed(info))
      return;
    FailureOr<CompiledCode> code =
        ObjectCompiler(module.getContext(), target, options)
            .run(module, std::move(*info));
    if (failed(code))
      return;
    if (llvm::Error error = link(std::move(*code), target).moveInto(result))
      emitError(module.getLoc()) << toString(std::move(error));
  });
  return result;
}

llvm::Error Executable::invoke(runtime::LibraryCall &call,
                               const CallOptions &options) const {
  runtime::Failure failure =
      gpu ? runtime::callOnDevice(call, *program, *gpu, options.stream,
                                  options.resultsOnDevice)
          : call.runOnHost(options.threads);
  if (sharded)
    named_rt_end_sharded_call(failure ? failure->c_str() : nullptr);
  return toError(failure);
}
