// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ORC, used directly: MLIR's ExecutionEngine adds a wrapper to every function,
// which keeps inlined ones alive, and aborts on some link errors.

#include "Compiler/HostJIT.h"

#include "Compiler/Translation.h"
#include "Runtime/BFloat16.h"
#include "Runtime/DeviceCall.h"
#include "Runtime/Threads.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"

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
  define("named_rt_shared_bytes", named_rt_shared_bytes);
  define("named_rt_copy", named_rt_copy);
  define("named_rt_read", named_rt_read);
  define("named_rt_write", named_rt_write);
  define("named_rt_constant", named_rt_constant);
  define("__truncsfbf2", runtime::roundFloatToBF16);
  define("__truncdfbf2", runtime::roundDoubleToBF16);
  define("named_rt_kmpc_global_thread_num", named_rt_kmpc_global_thread_num);
  define("named_rt_kmpc_push_num_threads", named_rt_kmpc_push_num_threads);
  define("named_rt_kmpc_fork_call", named_rt_kmpc_fork_call);
  define("named_rt_kmpc_for_static_init_8u", named_rt_kmpc_for_static_init_8u);
  define("named_rt_kmpc_for_static_fini", named_rt_kmpc_for_static_fini);
  define("named_rt_kmpc_barrier", named_rt_kmpc_barrier);
  return jit.getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols)));
}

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

llvm::Expected<orc::JITTargetMachineBuilder> named::describeHost() {
  if (llvm::Error error = initializeNativeTarget())
    return error;
  return orc::JITTargetMachineBuilder::detectHost();
}

llvm::Expected<std::unique_ptr<orc::LLJIT>>
named::createJIT(const orc::JITTargetMachineBuilder &host) {
  auto jit = orc::LLJITBuilder().setJITTargetMachineBuilder(host).create();
  if (!jit)
    return jit;
  if (llvm::Error error = defineRuntime(**jit))
    return error;
  for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
    if (llvm::Error error = linkLibrary(**jit, library))
      return error;
  return jit;
}
