// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The cache of compiled code on disk.

#ifndef NAMED_LIB_EXECUTION_DISKCACHE_H
#define NAMED_LIB_EXECUTION_DISKCACHE_H

#include "ContextPool.h"

#include "llvm/Support/BLAKE3.h"

namespace mlir::named {

using Digest = llvm::BLAKE3Result<>;

/// Hashes all of a request but the ordinal of its device.
Digest hashRequest(StringRef program, StringRef entry,
                   const Configuration &configuration);

struct CacheEntry {
  CompiledCode code;
  std::string warnings;
};

/// The file for one request, as this build compiles it on this machine. Any
/// number of processes may use the folder. If that cannot be done, nothing is
/// read or written, and nothing is reported.
class CacheFile {
public:
  /// Fails only if `NAMED_CACHE_SIZE` is not a number.
  static llvm::Expected<CacheFile> find(const Digest &request,
                                        const Configuration &configuration);

  /// Returns nothing if it is missing, damaged or another user's.
  std::optional<CacheEntry> read() const;

  /// Replaces it in one step, and now and then prunes the folder.
  void write(const CacheEntry &entry) const;

private:
  std::string getPath() const;
  Digest computeChecksum(StringRef contents) const;

  /// Empty if there is no cache.
  std::string folder;
  uint64_t maxBytes = uint64_t{256} << 20;
  Digest key = {};
};

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_DISKCACHE_H
