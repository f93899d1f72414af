// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where code that is compiled just in time will run.

#ifndef NAMED_EXECUTION_TARGET_H
#define NAMED_EXECUTION_TARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named {
namespace runtime {
class Device;
} // namespace runtime

struct Target {
  enum class Kind : uint8_t { CPU, CUDA, CUDAEmulated };

  /// `cpu`, `cuda` or `cuda-emulated`. Empty stands for `NAMED_TARGET`, or if
  /// that is empty too, for `cpu`.
  static llvm::Expected<Kind> parseKind(llvm::StringRef name);

  /// Opens a device, unless `kind` is the CPU. An empty `chip` stands for the
  /// newest that a real device can run, and for sm_90 when emulating. `ordinal`
  /// chooses among real devices.
  static llvm::Expected<Target> open(Kind kind, llvm::StringRef chip,
                                     int ordinal = 0);

  Kind kind = Kind::CPU;
  /// Null on the CPU.
  runtime::Device *device = nullptr;
  /// Of the chip that code is compiled for: 90 for sm_90.
  int capability = 0;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_TARGET_H
