// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The in-memory cache, in front of the disk cache and the compiler.

#include "named/Execution/Cache.h"

#include "DiskCache.h"
#include "Stop.h"
#include "named/Execution/ForkGuard.h"
#include "named/Support/Stack.h"

#include "mlir/Bytecode/BytecodeReader.h"

#include <list>
#include <mutex>

using namespace mlir;
using namespace mlir::named;

/// MLIR recurses, to the depth of `kMaxNesting`.
constexpr size_t kCompilerStackBytes = size_t{6} << 20;
constexpr size_t kMaxEntries = 512;
constexpr size_t kMaxBytes = size_t{128} << 20;

namespace {

/// Evicts the least recently used functions.
class MemoryCache {
public:
  /// A request, and the ordinal of its device.
  using Key = std::pair<Digest, int32_t>;

  /// Never destroyed, since functions may run during exit.
  static MemoryCache &get() {
    static MemoryCache &cache = *new MemoryCache;
    return cache;
  }

  std::shared_ptr<const Callable> find(const Key &key);
  void insert(const Key &key, std::shared_ptr<const Callable> function,
              size_t bytes, bool wasOnDisk);
  CacheCounts getCounts();

private:
  struct Entry {
    Key key;
    std::shared_ptr<const Callable> function;
    size_t bytes;
  };

  std::mutex mutex;
  /// From the most recent.
  std::list<Entry> entries;
  std::map<Key, std::list<Entry>::iterator> index;
  size_t totalBytes = 0;
  CacheCounts counts;
};

} // namespace

std::shared_ptr<const Callable> MemoryCache::find(const Key &key) {
  std::scoped_lock<std::mutex> lock(mutex);
  auto found = index.find(key);
  if (found == index.end())
    return nullptr;
  ++counts.memoryHits;
  entries.splice(entries.begin(), entries, found->second);
  return found->second->function;
}

void MemoryCache::insert(const Key &key,
                         std::shared_ptr<const Callable> function, size_t bytes,
                         bool wasOnDisk) {
  std::scoped_lock<std::mutex> lock(mutex);
  ++(wasOnDisk ? counts.diskHits : counts.compiled);
  // Another thread may have compiled the same meanwhile.
  if (bytes > kMaxBytes || index.count(key))
    return;
  entries.push_front({key, std::move(function), bytes});
  index[key] = entries.begin();
  totalBytes += bytes;
  while (entries.size() > kMaxEntries || totalBytes > kMaxBytes) {
    totalBytes -= entries.back().bytes;
    index.erase(entries.back().key);
    entries.pop_back();
  }
}

CacheCounts MemoryCache::getCounts() {
  std::scoped_lock<std::mutex> lock(mutex);
  counts.entries = entries.size();
  return counts;
}

static llvm::Expected<Configuration> configure(const Request &request) {
  using Effort = ObjectCompiler::Effort;
  CompileOptions options;
  options.optimize = request.optimize;
  options.strict = request.strict;
  options.gpu.chip.clear();
  if (!request.options.empty())
    if (llvm::Error error =
            parseCompileOptions(request.options, !isHost(request.device),
                                options)
                .moveInto(options))
      return error;
  llvm::Expected<Target> target =
      Target::open(request.device, options.gpu.chip);
  if (!target)
    return target.takeError();
  return Configuration{*target, request.optimize ? Effort::Full : Effort::Least,
                       request.strict, request.options, options};
}

static llvm::Expected<CacheEntry> compile(const Request &request,
                                          const Configuration &configuration,
                                          std::optional<ForkGuard> &guard) {
  if (!request.isTrusted && needsTrial({request.program, kProgramName})) {
    const DialectRegistry &registry = getCompilerRegistry();
    // A fork waits for other threads only outside a guard.
    guard.reset();
    if (llvm::Error error =
            tryReading({request.program, kProgramName}, registry))
      return error;
    guard.emplace();
  }
  CacheEntry entry;
  StopScope stop(request.shouldStop);
  llvm::Error error = ContextPool::borrow([&](ContextPool &pooled) {
                        return pooled.compile(request.program, request.entry,
                                              configuration, entry.warnings);
                      }).moveInto(entry.code);
  if (!error)
    return entry;
  if (!StopScope::isStopped())
    return error;
  consumeError(std::move(error));
  return llvm::createStringError("the compilation was stopped");
}

static llvm::Expected<std::shared_ptr<const Callable>>
findOrCompile(const Request &request) {
  std::optional<ForkGuard> guard(std::in_place);
  llvm::Expected<Configuration> configuration = configure(request);
  if (!configuration)
    return configuration.takeError();
  MemoryCache::Key key(
      hashRequest(request.program, request.entry, *configuration),
      normalize(request.device).device_id);
  std::shared_ptr<const Callable> function;
  CacheFile file;
  if (request.usesCache) {
    function = MemoryCache::get().find(key);
    if (function)
      return function;
    if (llvm::Error error =
            CacheFile::find(key.first, *configuration).moveInto(file))
      return error;
  }
  std::optional<CacheEntry> entry = file.read();
  bool wasOnDisk = entry.has_value();
  if (!wasOnDisk) {
    if (llvm::Error error =
            compile(request, *configuration, guard).moveInto(entry))
      return error;
    file.write(*entry);
  }
  size_t bytes = entry->code.object.size() + entry->code.kernels.size();
  if (llvm::Error error =
          Executable::link(std::move(entry->code), configuration->target,
                           std::move(entry->warnings))
              .moveInto(function))
    return error;
  if (request.usesCache)
    MemoryCache::get().insert(key, function, bytes, wasOnDisk);
  return function;
}

llvm::Expected<std::shared_ptr<const Callable>>
named::compileWithCache(const Request &request) {
  std::shared_ptr<const Callable> function;
  if (llvm::Error error = withStack(kCompilerStackBytes, [&] {
        return findOrCompile(request).moveInto(function);
      }))
    return error;
  return function;
}

CacheCounts named::getCacheCounts() {
  ForkGuard guard;
  return MemoryCache::get().getCounts();
}
