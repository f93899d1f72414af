// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Temporary files that are renamed into place.

#include "named/Support/OutputFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <cstdio>
#include <filesystem>
#include <unistd.h>

using namespace mlir::named;
namespace fs = llvm::sys::fs;

llvm::Expected<std::unique_ptr<OutputFile>>
OutputFile::open(llvm::StringRef path) {
  auto file = std::make_unique<OutputFile>();
  file->path = path;
  if (std::error_code code = file->create())
    return file->describe(code);
  return file;
}

/// Also passes through folders that do not exist, as in `new/../old`.
static std::filesystem::path resolve(llvm::StringRef path,
                                     std::error_code &code) {
  llvm::SmallString<128> absolute(path);
  code = fs::make_absolute(absolute);
  return code ? "" : std::filesystem::weakly_canonical(absolute.c_str(), code);
}

llvm::Error OutputFile::spareProgram(llvm::StringRef path,
                                     llvm::StringRef program) {
  fs::file_status written, read;
  std::error_code code;
  if ((path == "-" ? fs::status(STDOUT_FILENO, written)
                   : fs::status(resolve(path, code).native(), written)) ||
      (program == "-" ? fs::status(STDIN_FILENO, read)
                      : fs::status(program, read)) ||
      !fs::is_regular_file(written) || !fs::equivalent(written, read))
    return llvm::Error::success();
  return llvm::createStringError(
      path + ": error: the output would replace the program");
}

/// Replacing the file behind an open descriptor would hide it from its holder.
static bool namesDescriptor(llvm::StringRef path) {
  return path == "-" || path.starts_with("/dev/std") ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

std::error_code OutputFile::create() {
  std::error_code code;
  fs::file_status status;
  bool exists = !fs::status(path, status);
  if (path.empty() || namesDescriptor(path) ||
      (exists && !fs::is_regular_file(status))) {
    stream.emplace(path, code);
    return code;
  }
  if (exists && !fs::can_write(path))
    return fs::access(path, fs::AccessMode::Write);
  std::filesystem::path resolved = resolve(path, code);
  if (code)
    return code;
  target = resolved;
  // `fs::TempFile` would replace any `%` in the name of the folder.
  std::string name =
      ".named-" + llvm::utohexstr(llvm::sys::Process::GetRandomNumber());
  resolved.replace_filename(name + ".tmp");
  stream.emplace(resolved.native(), code, fs::CD_CreateNew);
  if (code)
    return code;
  temporary = resolved;
  llvm::sys::RemoveFileOnSignal(temporary);
  return exists ? fs::setPermissions(temporary, status.permissions()) : code;
}

OutputFile::~OutputFile() {
  if (stream)
    llvm::consumeError(flush());
  if (temporary.empty())
    return;
  std::remove(temporary.c_str());
  llvm::sys::DontRemoveFileOnSignal(temporary);
}

llvm::Error OutputFile::describe(std::error_code code) const {
  if (!code)
    return llvm::Error::success();
  return llvm::createStringError(path +
                                 ": error: cannot write: " + code.message());
}

llvm::Error OutputFile::flush() {
  stream->flush();
  std::error_code code = stream->error();
  stream->clear_error();
  return describe(code);
}

llvm::Error OutputFile::commit() {
  if (llvm::Error error = flush())
    return error;
  return describe(temporary.empty() ? std::error_code()
                                    : fs::rename(temporary, target));
}
