// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a program only if neither memory nor the disk has its code.

#ifndef NAMED_EXECUTION_CACHE_H
#define NAMED_EXECUTION_CACHE_H

#include "named/Execution/Callable.h"

namespace mlir::named {

/// The file name of a program in diagnostics.
constexpr llvm::StringLiteral kProgramName = "<program>";

struct CacheCounts {
  uint64_t compiled = 0;
  uint64_t memoryHits = 0;
  uint64_t diskHits = 0;
  /// The functions that are now kept in memory.
  uint64_t entries = 0;
};

struct Request {
  /// As for `ContextPool::compile`.
  llvm::StringRef program;
  llvm::StringRef entry;
  NamedDevice device;
  bool optimize;
  bool strict;
  /// As for `parseCompileOptions`.
  llvm::StringRef options;
  bool usesCache;
  /// Whether to do without `tryReading`.
  bool isTrusted;
  /// As for `StopScope`.
  llvm::function_ref<bool()> shouldStop = {};
};

/// Any thread may call this.
llvm::Expected<std::shared_ptr<const Callable>>
compileWithCache(const Request &request);

CacheCounts getCacheCounts();

} // namespace mlir::named

#endif // NAMED_EXECUTION_CACHE_H
