// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a program to native code, and from arrays to the entry ABI.

#include "Compiler/Executable.h"

#include "Runtime/Arguments.h"
#include "Runtime/Threads.h"
#include "named/Codegen/Common/Pipelines.h"
#include "named/Compiler/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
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
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context, diagnostics);
  if (auto module = parseSourceFile<ModuleOp>(sources, &context))
    body(*module);
}

llvm::Expected<unsigned> named::getDefaultThreadCount() {
  unsigned threads = 0;
  if (auto message = runtime::readDefaultThreadCount(threads))
    return llvm::createStringError(Twine(*message));
  return threads;
}

FailureOr<Executable> Executable::compile(ModuleOp module, StringRef entry,
                                          const CompileOptions &options) {
  FailureOr<FunctionInfo> info = isolateEntry(module, entry);
  if (failed(info))
    return failure();
  PassManager pm(module->getName());
  buildNamedToCPUPipeline(pm, options);
  if (failed(pm.run(module)))
    return failure();
  llvm::Expected<NativeCode> code =
      loadNativeCode(module, getEntryPointName(entry));
  if (!code)
    return emitError(module.getLoc()) << llvm::toString(code.takeError());
  return Executable(std::move(*info), std::move(*code));
}

FailureOr<Executable> Executable::compile(Source source, StringRef entry,
                                          const CompileOptions &options,
                                          raw_ostream &diagnostics) {
  FailureOr<Executable> result = failure();
  withParsedSource(std::move(source), diagnostics, [&](ModuleOp module) {
    result = compile(module, entry, options);
  });
  return result;
}

llvm::Expected<std::vector<Array>>
Executable::call(ArrayRef<ArrayView> arguments, unsigned threads) const {
  auto makeError = [&](const Twine &message) {
    return llvm::createStringError(
        info.location + (info.location.empty() ? "" : ": ") + message);
  };
  if (runtime::Failure failure = runtime::checkArgumentCount(
          info.name.c_str(), info.arguments.size(), arguments.size()))
    return makeError(*failure);
  SmallVector<runtime::Buffer, 8> inputs;
  for (auto [index, array, expected] :
       llvm::enumerate(arguments, info.arguments)) {
    if (std::optional<std::string> mismatch = expected.findMismatch(array))
      return makeError("argument #" + Twine(index) + " " + *mismatch);
    inputs.push_back({const_cast<void *>(array.data),
                      const_cast<int64_t *>(array.sizes.data())});
  }

  SmallVector<SmallVector<int64_t>, 4> sizes(info.results.size());
  SmallVector<runtime::Buffer, 4> outputs;
  for (auto [room, result] : llvm::zip_equal(sizes, info.results)) {
    room.resize(result.sizes.size());
    outputs.push_back({nullptr, room.data()});
  }
  if (std::optional<std::string> error =
          runtime::call(code.entry, inputs.data(), outputs.data(), threads))
    return llvm::createStringError(Twine(*error));

  std::vector<Array> results;
  results.reserve(outputs.size());
  for (auto [index, result] : llvm::enumerate(info.results))
    results.emplace_back(result.dtype, sizes[index], outputs[index].data);
  return results;
}
