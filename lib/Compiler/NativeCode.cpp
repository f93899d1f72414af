// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ORC, used directly: MLIR's ExecutionEngine adds a wrapper to every function,
// which keeps inlined ones alive, and aborts on some link errors.

#include "Compiler/NativeCode.h"

#include "Runtime/BFloat16.h"
#include "Runtime/DeviceCall.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::named;
namespace orc = llvm::orc;

static llvm::Error defineRuntime(orc::LLJIT &jit) {
  orc::SymbolMap symbols;
  auto define = [&](StringRef name, auto *function) {
    symbols[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(function),
                                          llvm::JITSymbolFlags::Exported};
  };
  define("named_rt_allocate", named_rt_allocate);
  define("named_rt_release", named_rt_release);
  define("named_rt_export", named_rt_export);
  define("named_rt_export_scalar", named_rt_export_scalar);
  define("named_rt_fail", named_rt_fail);
  define("named_rt_fail_comparison", named_rt_fail_comparison);
  define("named_rt_check_stack", named_rt_check_stack);
  define("named_rt_failed", named_rt_failed);
  define("named_rt_num_threads", named_rt_num_threads);
  define("named_rt_launch", named_rt_launch);
  define("named_rt_copy", named_rt_copy);
  define("named_rt_read", named_rt_read);
  define("named_rt_write", named_rt_write);
  define("named_rt_constant", named_rt_constant);
  define("__truncsfbf2", runtime::roundFloatToBF16);
  define("__truncdfbf2", runtime::roundDoubleToBF16);
  return jit.getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols)));
}

/// Loads locally, so that libomp does not stand in for the host's own OpenMP.
static llvm::Error linkLibrary(orc::LLJIT &jit, const char *path) {
  void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!handle)
    return llvm::createStringError(Twine(dlerror()));
  jit.getMainJITDylib().addGenerator(
      std::make_unique<orc::DynamicLibrarySearchGenerator>(
          llvm::sys::DynamicLibrary(handle),
          jit.getDataLayout().getGlobalPrefix()));
  return llvm::Error::success();
}

static llvm::Expected<orc::ThreadSafeModule>
translate(ModuleOp module, llvm::TargetMachine &machine) {
  module->setAttr(
      "llvm.target_triple",
      StringAttr::get(module.getContext(), machine.getTargetTriple().str()));
  module->setAttr(
      "llvm.data_layout",
      StringAttr::get(module.getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> code =
      translateModuleToLLVMIR(module, *context);
  if (!code)
    return llvm::createStringError("translation to LLVM IR failed");
  if (llvm::Error error = makeOptimizingTransformer(
          /*optLevel=*/3, /*sizeLevel=*/0, &machine)(code.get()))
    return error;
  return orc::ThreadSafeModule(std::move(code), std::move(context));
}

llvm::Expected<NativeCode> named::loadNativeCode(ModuleOp module,
                                                 StringRef symbol) {
  static const bool hasNoTarget = llvm::InitializeNativeTarget() ||
                                  llvm::InitializeNativeTargetAsmPrinter() ||
                                  llvm::InitializeNativeTargetAsmParser();
  if (hasNoTarget)
    return llvm::createStringError("LLVM has no back end for this processor");
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(llvm::CodeGenOptLevel::Aggressive);
  auto machine = host->createTargetMachine();
  if (!machine)
    return machine.takeError();
  llvm::Expected<orc::ThreadSafeModule> code = translate(module, **machine);
  if (!code)
    return code.takeError();

  auto created = orc::LLJITBuilder().setJITTargetMachineBuilder(*host).create();
  if (!created)
    return created.takeError();
  std::shared_ptr<orc::LLJIT> jit = std::move(*created);
  if (llvm::Error error = defineRuntime(*jit))
    return error;
  for (const char *library : {"libm.so.6", "libgcc_s.so.1", NAMED_LIBOMP})
    if (llvm::Error error = linkLibrary(*jit, library))
      return error;
  if (llvm::Error error = jit->addIRModule(std::move(*code)))
    return error;
  llvm::Expected<orc::ExecutorAddr> address = jit->lookup(symbol);
  if (!address)
    return address.takeError();
  return NativeCode{address->toPtr<runtime::EntryPoint>(), jit};
}
