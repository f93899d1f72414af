// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A CUDA driver that runs kernels on the host, and checks what they do.

#ifndef NAMED_EMULATOR_EMULATOR_H
#define NAMED_EMULATOR_EMULATOR_H

#include "named/Runtime/CUDA/Device.h"

#include <string_view>

namespace mlir::named::emulator {

/// Its devices are the chips that it knows, from the oldest.
runtime::Failure getDriver(const runtime::cuda::Driver *&driver);

/// The emulated device of a compute capability: 90 for sm_90.
runtime::Failure openDevice(int capability, runtime::Device *&device);

/// What the emulated driver loads in place of PTX, from the bitcode that LLVM's
/// NVPTX back end would be given.
std::string makeImage(std::string_view bitcode);

} // namespace mlir::named::emulator

#endif // NAMED_EMULATOR_EMULATOR_H
