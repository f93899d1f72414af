// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What schedules are derived from.

#ifndef NAMED_CODEGEN_NVPTX_TARGET_H
#define NAMED_CODEGEN_NVPTX_TARGET_H

#include "named/Codegen/NVPTX/Pipeline.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named::nvptx {

constexpr int64_t kWarpSize = 32;
constexpr int64_t kWarpSizeLog = 5;
/// The widest access, and the alignment of every buffer on the device.
constexpr int64_t kVectorBytes = 16;

struct Chip {
  llvm::StringLiteral name;
  /// The oldest PTX that serves, as ten times its version.
  int ptxVersion;
  /// Of the chip's best-known product.
  int64_t multiprocessors;
  /// The most that one block may ask for.
  int64_t sharedBytes;
};

/// Oldest first.
llvm::ArrayRef<Chip> getChips();

struct Target : Chip {
  /// What a block may ask for on every later chip too.
  int64_t portableSharedBytes;
  bool tf32;
};

llvm::Expected<Target> findTarget(const NVPTXPipelineOptions &options);

} // namespace mlir::named::nvptx

#endif // NAMED_CODEGEN_NVPTX_TARGET_H
