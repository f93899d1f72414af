// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reading a file, or a pipe or device that may be endless.

#ifndef NAMED_SUPPORT_READFILE_H
#define NAMED_SUPPORT_READFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::named {

/// The most that is read from a pipe or a device.
constexpr size_t kMaxStreamBytes = size_t{256} << 20;

using FileContents = std::unique_ptr<llvm::MemoryBuffer>;

/// Reads a regular file of any size, or a stream within the limit. `-` is
/// standard input.
llvm::Expected<FileContents> readFile(llvm::StringRef path);

} // namespace mlir::named

#endif // NAMED_SUPPORT_READFILE_H
