// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Devices, and the target that the JIT compiles for.

#ifndef NAMED_EXECUTION_TARGET_H
#define NAMED_EXECUTION_TARGET_H

#include "named/Runtime/DLPack.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

inline bool operator==(NamedDevice lhs, NamedDevice rhs) {
  return lhs.device_type == rhs.device_type && lhs.device_id == rhs.device_id;
}

namespace mlir::named {

namespace runtime {
class Device;
} // namespace runtime

using runtime::isHost;
using runtime::kHost;

inline llvm::Error toError(const runtime::Failure &failure) {
  return failure ? llvm::createStringError(llvm::Twine(*failure))
                 : llvm::Error::success();
}

/// Maps pinned memory to the host, and managed memory to its device.
NamedDevice normalize(NamedDevice device);

/// Fails unless `device` is the host, a CUDA device or an emulated one.
llvm::Error checkDevice(NamedDevice device);

/// Parses `cpu`, `cuda`, `cuda:N` or `cuda-emulated`. Empty stands for
/// `NAMED_TARGET`, or if that is empty too, for `cpu`.
llvm::Expected<NamedDevice> parseDevice(llvm::StringRef name);

struct Target {
  /// Opens `location`, unless it is the host. An empty `chip` stands for the
  /// newest that the device can run; any other also chooses the emulated
  /// device.
  static llvm::Expected<Target> open(NamedDevice location,
                                     llvm::StringRef chip = {});

  /// Null on the CPU.
  runtime::Device *device = nullptr;
  /// Of the chip that code is compiled for: 90 for sm_90. 0 on the CPU.
  int capability = 0;
  bool isEmulated = false;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_TARGET_H
