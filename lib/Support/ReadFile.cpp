// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Support/ReadFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <unistd.h>

using namespace mlir::named;
namespace fs = llvm::sys::fs;

static llvm::Expected<FileContents> readStream(fs::file_t file,
                                               llvm::StringRef name) {
  llvm::SmallVector<char, 0> bytes;
  constexpr size_t kChunkBytes = 1 << 16;
  for (size_t size = 0; size <= kMaxStreamBytes;) {
    bytes.resize_for_overwrite(size + kChunkBytes);
    llvm::Expected<size_t> count =
        fs::readNativeFile(file, {bytes.data() + size, kChunkBytes});
    if (!count)
      return count.takeError();
    bytes.truncate(size += *count);
    if (*count == 0)
      return std::make_unique<llvm::SmallVectorMemoryBuffer>(std::move(bytes),
                                                             name);
  }
  return llvm::createStringError(
      "the input is over the limit of " + llvm::Twine(kMaxStreamBytes >> 20) +
      " MiB for a pipe or a device; save it to a file");
}

llvm::Expected<FileContents> mlir::named::readFile(llvm::StringRef path) {
  bool isStdin = path == "-";
  fs::file_status status;
  if (std::error_code code = isStdin ? fs::status(fs::getStdinHandle(), status)
                                     : fs::status(path, status))
    return llvm::errorCodeToError(code);
  if (fs::is_regular_file(status))
    return llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path));
  if (isStdin)
    return readStream(fs::getStdinHandle(), "<stdin>");

  llvm::Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  llvm::Expected<FileContents> contents = readStream(*file, path);
  ::close(*file);
  return contents;
}
