// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels of one program, each compiled for the host when it is first used.

#ifndef NAMED_LIB_EMULATOR_KERNELMODULE_H
#define NAMED_LIB_EMULATOR_KERNELMODULE_H

#include "Grid.h"
#include "named/Emulator/Emulator.h"

#include "llvm/Support/Error.h"

#include <atomic>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace mlir::named::emulator {

struct Kernel {
  KernelCode code;
  /// Keeps the code mapped.
  std::shared_ptr<void> owner;
  /// From `maxntid`.
  uint64_t maxThreads = runtime::cuda::kMaxBlockThreads;
  std::atomic<int64_t> allowedSharedBytes = runtime::cuda::kDefaultSharedBytes;
};

class KernelModule {
public:
  static llvm::Expected<std::unique_ptr<KernelModule>>
  load(llvm::StringRef bitcode);
  ~KernelModule();

  /// The kernel lives as long as this.
  llvm::Expected<Kernel *> getKernel(llvm::StringRef name, LinkFunction link);

private:
  KernelModule();

  std::mutex mutex;
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  llvm::StringMap<Kernel> kernels;
};

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_KERNELMODULE_H
