// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reading a file that may have no end.

#ifndef NAMED_SUPPORT_READFILE_H
#define NAMED_SUPPORT_READFILE_H

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <unistd.h>

namespace mlir::named {

/// The most that is read from a pipe or a device.
constexpr size_t kMaxStreamBytes = size_t{256} << 20;

using FileContents = std::unique_ptr<llvm::MemoryBuffer>;

/// Reads a regular file of any size, or a stream within the limit. `-` is
/// standard input.
inline llvm::Expected<FileContents> readFile(llvm::StringRef path) {
  namespace fs = llvm::sys::fs;
  bool isStdin = path == "-";
  fs::file_status status;
  if (std::error_code code = isStdin ? fs::status(fs::getStdinHandle(), status)
                                     : fs::status(path, status))
    return llvm::errorCodeToError(code);
  if (fs::is_regular_file(status))
    return llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path));

  llvm::Expected<fs::file_t> file =
      isStdin ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  llvm::scope_exit closer([&] {
    if (!isStdin)
      ::close(*file);
  });
  llvm::SmallVector<char, 0> bytes;
  constexpr size_t kChunkBytes = 1 << 16;
  for (size_t size = 0; size <= kMaxStreamBytes;) {
    bytes.resize_for_overwrite(size + kChunkBytes);
    llvm::Expected<size_t> count =
        fs::readNativeFile(*file, {bytes.data() + size, kChunkBytes});
    if (!count)
      return count.takeError();
    bytes.truncate(size += *count);
    if (*count == 0)
      return std::make_unique<llvm::SmallVectorMemoryBuffer>(
          std::move(bytes), isStdin ? "<stdin>" : path);
  }
  return llvm::createStringError(
      "the input is over the limit of " + llvm::Twine(kMaxStreamBytes >> 20) +
      " MiB for a pipe or a device; save it to a file");
}

} // namespace mlir::named

#endif // NAMED_SUPPORT_READFILE_H
