// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Atomic output files.

#ifndef NAMED_SUPPORT_OUTPUTFILE_H
#define NAMED_SUPPORT_OUTPUTFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <optional>

namespace mlir::named {

/// Writes beside `path` and replaces it on `commit`; until then `path` stays as
/// it was. Devices, pipes and `-` (standard output) are written directly.
/// Unlike `llvm::writeToOutput`, several files can be flushed before any is
/// committed, and links and permissions are kept.
class OutputFile {
public:
  static llvm::Expected<std::unique_ptr<OutputFile>> open(llvm::StringRef path);
  ~OutputFile();

  /// Fails if writing to `path` would change the file that `program` was read
  /// from, under any name. For both, `-` is the standard stream.
  static llvm::Error spareProgram(llvm::StringRef path,
                                  llvm::StringRef program);

  llvm::raw_ostream &getStream() { return *stream; }

  /// The resolved path that `commit` replaces, or empty for direct output.
  llvm::StringRef getTarget() const { return target; }

  /// Reports any failed write. After it, `commit` has only to rename.
  llvm::Error flush();
  llvm::Error commit();

private:
  std::error_code create();
  llvm::Error describe(std::error_code code) const;

  std::string path;
  std::string target;
  std::string temporary;
  std::optional<llvm::raw_fd_ostream> stream;
};

} // namespace mlir::named

#endif // NAMED_SUPPORT_OUTPUTFILE_H
