// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The GPUs that code is generated for, and the options that choose one.

#ifndef NAMED_CODEGEN_NVPTX_TARGET_H
#define NAMED_CODEGEN_NVPTX_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::named {

struct NVPTXPipelineOptions {
  enum class Format : uint8_t {
    PTX,
    /// What LLVM's NVPTX back end would be given, with libdevice linked in.
    Bitcode,
  };

  /// The PTX also runs on every later chip.
  std::string chip = "sm_80";
  /// Lets f32 matmuls round their operands to TF32, for the tensor cores.
  bool tf32 = false;
  /// Schedules for this many multiprocessors; 0 for the chip's usual number.
  /// The code runs correctly on any number.
  int64_t multiprocessors = 0;
  /// The CUDA toolkit that libdevice is taken from; searched for if empty.
  std::string toolkit;
  /// Emits a remark for each kernel, with its kind and tiles.
  bool remarks = false;
  /// When false, each op is a kernel of one thread for each result: the
  /// reference that the optimized kernels are tested against.
  bool optimize = true;
  Format format = Format::PTX;
};

} // namespace mlir::named

namespace mlir::named::nvptx {

constexpr int64_t kWarpSize = 32;
constexpr int64_t kWarpSizeLog = 5;
/// The widest access, and the alignment of every buffer on the device.
constexpr int64_t kVectorBytes = 16;

struct Chip {
  llvm::StringLiteral name;
  /// The oldest PTX that serves, as ten times its version.
  int ptxVersion;
  /// The number in the best-known GPU with this chip.
  int64_t multiprocessors;
  /// The most shared memory that one block may ask for.
  int64_t sharedBytes;
};

/// Oldest first.
llvm::ArrayRef<Chip> getChips();

struct Target : Chip {
  /// The shared memory that a block may ask for on every later chip too.
  int64_t portableSharedBytes;
  bool tf32;
};

llvm::Expected<Target> findTarget(const NVPTXPipelineOptions &options);

} // namespace mlir::named::nvptx

#endif // NAMED_CODEGEN_NVPTX_TARGET_H
