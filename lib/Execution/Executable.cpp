// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a program to native code, and from arrays to the entry ABI.

#include "named/Execution/Executable.h"

#include "named/Codegen/ToLLVM/EntryPoints.h"
#include "named/Compiler/Registration.h"
#include "named/Execution/HostJIT.h"
#include "named/Runtime/Arguments.h"
#include "named/Runtime/CUDA/DeviceCall.h"
#include "named/Runtime/Environment.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::named;
using runtime::DeviceValue;

struct Executable::Kernels {
  Kernels(std::string bytes, const Target &target)
      : image(std::move(bytes)), program(image.c_str(), target.capability),
        device(*target.device) {}

  const std::string image;
  runtime::DeviceProgram program;
  runtime::Device &device;
};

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

llvm::Expected<unsigned> named::getDefaultThreadCount() {
  unsigned threads = 0;
  if (auto message = runtime::readDefaultThreadCount(threads))
    return llvm::createStringError(Twine(*message));
  return threads;
}

llvm::Expected<Executable> Executable::link(CompiledCode code,
                                            const Target &target) {
  llvm::Expected<std::shared_ptr<void>> entry =
      linkObject(code.object, getEntryPointName(code.info.name));
  if (!entry)
    return entry.takeError();
  std::shared_ptr<Kernels> kernels;
  if (target.device)
    kernels = std::make_shared<Kernels>(std::move(code.kernels), target);
  return Executable(std::move(code.info), std::move(*entry),
                    std::move(kernels));
}

FailureOr<Executable> Executable::compile(Source source, StringRef entry,
                                          const Target &target,
                                          const CompileOptions &options,
                                          raw_ostream &diagnostics) {
  FailureOr<Executable> result = failure();
  withParsedSource(std::move(source), diagnostics, [&](ModuleOp module) {
    FailureOr<FunctionInfo> info = isolateEntry(module, entry);
    if (failed(info))
      return;
    FailureOr<CompiledCode> code =
        Lowering(module.getContext(), target, options)
            .run(module, std::move(*info));
    if (failed(code))
      return;
    if (llvm::Expected<Executable> linked = link(std::move(*code), target))
      result = std::move(*linked);
    else
      emitError(module.getLoc()) << toString(linked.takeError());
  });
  return result;
}

llvm::Error Executable::checkArguments(ArrayRef<ArrayView> arguments) const {
  auto makeError = [&](const Twine &message) {
    return llvm::createStringError(
        info.location + (info.location.empty() ? "" : ": ") + message);
  };
  if (runtime::Failure failure = runtime::checkArgumentCount(
          info.name.c_str(), info.arguments.size(), arguments.size()))
    return makeError(*failure);
  for (auto [index, array, expected] :
       llvm::enumerate(arguments, info.arguments)) {
    if (std::optional<std::string> mismatch = expected.findMismatch(array))
      return makeError("argument #" + Twine(index) + " " + *mismatch);
    bool mayBeThere =
        kernels && &kernels->device == array.device && !expected.isScalar;
    if (array.device && !mayBeThere)
      return makeError("argument #" + Twine(index) + " is on the device '" +
                       array.device->getName() + "'; copy it to the host");
  }
  return llvm::Error::success();
}

static runtime::Failure callOnHost(runtime::EntryPoint entry,
                                   ArrayRef<DeviceValue> arguments,
                                   MutableArrayRef<DeviceValue> results,
                                   unsigned threads) {
  SmallVector<runtime::Buffer, 12> buffers;
  for (ArrayRef<DeviceValue> values :
       {arguments, ArrayRef<DeviceValue>(results)})
    for (const DeviceValue &value : values)
      buffers.push_back({value.data, value.sizes});
  runtime::Buffer *outputs = buffers.data() + arguments.size();
  runtime::Failure failure =
      runtime::call(entry, buffers.data(), outputs, threads);
  for (DeviceValue &result : results)
    result.data = outputs++->data;
  return failure;
}

llvm::Expected<std::vector<Array>>
Executable::call(ArrayRef<ArrayView> arguments,
                 const CallOptions &options) const {
  if (llvm::Error error = checkArguments(arguments))
    return error;
  using Place = DeviceValue::Place;
  auto describe = [](const ValueInfo &value, bool onDevice, const void *data,
                     const int64_t *sizes) -> DeviceValue {
    return {value.isScalar ? Place::Scalar
            : onDevice     ? Place::Device
                           : Place::Host,
            const_cast<void *>(data), const_cast<int64_t *>(sizes),
            value.sizes.size(), value.dtype.bytes};
  };
  SmallVector<DeviceValue, 8> inputs;
  for (auto [array, value] : llvm::zip_equal(arguments, info.arguments))
    inputs.push_back(describe(value, array.device != nullptr, array.data,
                              array.sizes.data()));
  SmallVector<SmallVector<int64_t>, 4> sizes(info.results.size());
  SmallVector<DeviceValue, 4> outputs;
  for (auto [room, value] : llvm::zip_equal(sizes, info.results)) {
    room.resize(value.sizes.size());
    outputs.push_back(describe(value, kernels && options.resultsOnDevice,
                               nullptr, room.data()));
  }

  auto code = reinterpret_cast<runtime::EntryPoint>(entry.get());
  runtime::Failure failure =
      kernels
          ? runtime::callOnDevice(code, kernels->program, kernels->device,
                                  options.stream, inputs.data(), inputs.size(),
                                  outputs.data(), outputs.size())
          : callOnHost(code, inputs, outputs, options.threads);
  if (failure)
    return llvm::createStringError(Twine(*failure));

  std::vector<Array> results;
  results.reserve(outputs.size());
  for (auto [value, room, output] :
       llvm::zip_equal(info.results, sizes, outputs))
    results.emplace_back(value.dtype, room, output.data,
                         output.place == Place::Device ? &kernels->device
                                                       : nullptr);
  return results;
}
