// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A CUDA driver that runs kernels on the host, and checks what they do.

#ifndef NAMED_EMULATOR_EMULATOR_H
#define NAMED_EMULATOR_EMULATOR_H

#include "named/Runtime/CUDA/Device.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string_view>

namespace mlir::named::emulator {

/// The default device is an sm_90, under DLPack's `kDLExtDev`. The id of any
/// other is its compute capability.
constexpr NamedDevice kDefaultDevice = {12, 0};
constexpr int kDefaultCapability = 90;

/// Links an object into this process. The address of `symbol` keeps it mapped.
using LinkFunction = llvm::Expected<std::shared_ptr<void>> (*)(
    llvm::StringRef object, llvm::StringRef symbol);

/// Opens the emulated device of a compute capability: 90 for sm_90. LLVM's back
/// end for this processor must be registered.
runtime::Failure openDevice(int capability, LinkFunction link,
                            runtime::Device *&device);

/// What the emulated driver loads in place of PTX, from the bitcode that LLVM's
/// NVPTX back end would be given.
std::string makeImage(std::string_view bitcode);

} // namespace mlir::named::emulator

#endif // NAMED_EMULATOR_EMULATOR_H
