// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ORC, used directly: MLIR's ExecutionEngine adds a wrapper to every function,
// which keeps inlined ones alive, and aborts on some link errors.

#include "HostJIT.h"

#include "named/Execution/ForkGuard.h"
#include "named/Execution/Translation.h"
#include "named/Runtime/BFloat16.h"
#include "named/Runtime/CUDA/DeviceCall.h"
#include "named/Runtime/MPI/Collectives.h"
#include "named/Runtime/Threads.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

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
#define NAMED_RUNTIME_SYMBOL(constant, function) define(#function, function);
#include "named/Runtime/Symbols.def"
  define("__truncsfbf2", runtime::roundFloatToBF16);
  define("__truncdfbf2", runtime::roundDoubleToBF16);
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
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (host)
    host->setRelocationModel(llvm::Reloc::PIC_)
        .setCodeModel(llvm::CodeModel::Small);
  return host;
}

namespace {

/// One JIT for the process, in which each object has a library to itself.
class Linker {
public:
  /// Never destroyed, since code may run or be released during exit.
  static Linker &get() {
    static Linker &linker = *new Linker;
    return linker;
  }

  llvm::Expected<std::shared_ptr<void>> link(StringRef object,
                                             StringRef symbol);

private:
  llvm::Error start();
  void remove(orc::JITDylib &library);

  std::mutex mutex;
  std::unique_ptr<orc::LLJIT> jit;
  uint64_t numLinked = 0;
  /// Why the current object could not be linked.
  std::string report;
};

} // namespace

llvm::Error Linker::start() {
  auto host = describeHost();
  if (!host)
    return host.takeError();
  auto created = orc::LLJITBuilder()
                     .setJITTargetMachineBuilder(*host)
                     .setPlatformSetUp(orc::setUpInactivePlatform)
                     .create();
  if (!created)
    return created.takeError();
  if (llvm::Error error = defineRuntime(**created))
    return error;
  for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
    if (llvm::Error error = linkLibrary(**created, library))
      return error;
  jit = std::move(*created);
  jit->getExecutionSession().setErrorReporter([this](llvm::Error error) {
    report += toString(std::move(error)) + "\n";
  });
  return llvm::Error::success();
}

void Linker::remove(orc::JITDylib &library) {
  orc::ExecutionSession &session = jit->getExecutionSession();
  // At worst its pages stay mapped.
  llvm::consumeError(session.removeJITDylib(library));
  session.getSymbolStringPool()->clearDeadEntries();
}

llvm::Expected<std::shared_ptr<void>> Linker::link(StringRef object,
                                                   StringRef symbol) {
  ForkGuard guard;
  std::scoped_lock<std::mutex> lock(mutex);
  if (!jit)
    if (llvm::Error error = start())
      return error;
  orc::JITDylib *library = &jit->getExecutionSession().createBareJITDylib(
      std::to_string(numLinked++));
  library->addToLinkOrder(jit->getMainJITDylib());
  library->addToLinkOrder(jit->defaultLinkOrder());
  report.clear();
  llvm::Error error = jit->addObjectFile(
      *library, llvm::MemoryBuffer::getMemBufferCopy(object));
  llvm::Expected<orc::ExecutorAddr> address =
      error ? std::move(error) : jit->lookup(*library, symbol);
  if (!address) {
    report += toString(address.takeError());
    remove(*library);
    return llvm::createStringError(Twine(report));
  }
  return std::shared_ptr<void>(address->toPtr<void *>(), [=](void *) {
    ForkGuard guard;
    std::scoped_lock<std::mutex> lock(mutex);
    remove(*library);
  });
}

llvm::Expected<std::shared_ptr<void>> named::linkObject(StringRef object,
                                                        StringRef symbol) {
  return Linker::get().link(object, symbol);
}
