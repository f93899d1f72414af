// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The cache in memory, and the functions that it holds.

#include "named/Execution/Cache.h"

#include "DiskCache.h"
#include "Stop.h"
#include "named/Execution/Executable.h"
#include "named/Execution/ForkGuard.h"
#include "named/Execution/Tensors.h"
#include "named/Runtime/CUDA/Device.h"
#include "named/Runtime/MPI/Collectives.h"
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

class CompiledFunction final : public Callable {
public:
  CompiledFunction(Executable linked, std::string warnings, NamedDevice device,
                   runtime::Device *opened);

private:
  llvm::Error invoke(ArrayRef<NamedTensor> tensors,
                     MutableArrayRef<NamedManagedTensor *> outputs,
                     const Options &options) const override;

  const Executable executable;
  runtime::Device *const opened;
  /// What `arguments` and `results` point to.
  std::list<std::pair<SmallVector<int64_t>, SmallVector<const char *>>> dims;
};

/// Drops the functions that were asked for longest ago.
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

CompiledFunction::CompiledFunction(Executable linked, std::string warnings,
                                   NamedDevice device, runtime::Device *opened)
    : executable(std::move(linked)), opened(opened) {
  const FunctionInfo &info = executable.getInfo();
  name = info.name;
  location = info.location.empty() ? "" : info.location + ": ";
  this->warnings = std::move(warnings);
  this->device = device;
  sharded = info.isSharded;
  auto describe = [&](const ValueInfo &value) {
    auto &[sizes, names] = dims.emplace_back();
    for (int64_t size : value.sizes)
      sizes.push_back(std::max<int64_t>(size, -1));
    NamedValue described = value.describe(names);
    described.shape = sizes.data();
    return described;
  };
  llvm::transform(info.arguments, std::back_inserter(arguments), describe);
  llvm::transform(info.results, std::back_inserter(results), describe);
}

llvm::Error
CompiledFunction::invoke(ArrayRef<NamedTensor> tensors,
                         MutableArrayRef<NamedManagedTensor *> outputs,
                         const Options &options) const {
  SmallVector<ArrayView, 8> views;
  for (auto [tensor, value] :
       llvm::zip_equal(tensors, executable.getInfo().arguments))
    views.push_back({value.dtype, getSizes(tensor), runtime::getData(tensor),
                     isHost(tensor.device) ? nullptr : opened});
  llvm::Expected<std::vector<Array>> arrays = executable.call(
      views, {options.threads, /*stream=*/nullptr, options.resultsOnDevice});
  std::string failure = arrays ? "" : toString(arrays.takeError());
  if (sharded)
    named_rt_end_sharded_call(arrays ? nullptr : failure.c_str());
  if (!arrays)
    return llvm::createStringError(llvm::Twine(failure));
  for (auto [array, output] : llvm::zip_equal(*arrays, outputs)) {
    ArrayView view = array.getView();
    output =
        runtime::manage(array.takeData(), view.device, toDLPack(view.dtype),
                        view.sizes.data(), view.sizes.size());
    output->dl_tensor.device = view.device ? device : kHost;
  }
  return llvm::Error::success();
}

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

static llvm::Expected<std::shared_ptr<const Callable>>
findOrCompile(const Request &request) {
  NamedDevice device = normalize(request.device);
  std::optional<ForkGuard> busy(std::in_place);
  llvm::Expected<Target> target = openTarget(device);
  if (!target)
    return target.takeError();
  Configuration configuration{*target, request.optimize, request.strict};
  MemoryCache::Key key(
      hashRequest(request.program, request.entry, configuration),
      device.device_id);
  if (std::shared_ptr<const Callable> function = MemoryCache::get().find(key))
    return function;

  llvm::Expected<CacheFile> file = CacheFile::find(key.first, *target);
  if (!file)
    return file.takeError();
  std::optional<CacheEntry> found = file->read();
  bool wasOnDisk = found.has_value();
  if (!wasOnDisk) {
    if (!request.isTrusted && needsTrial({request.program, kProgramName})) {
      const DialectRegistry &registry = getCompilerRegistry();
      // Only outside a scope does a fork wait for other threads.
      busy.reset();
      if (llvm::Error error =
              tryReading({request.program, kProgramName}, registry))
        return error;
      busy.emplace();
    }
    found.emplace();
    auto compile = [&](ContextPool &bench) {
      return bench.compile(request.program, request.entry, configuration,
                           found->warnings);
    };
    StopScope stop(request.shouldStop);
    if (llvm::Error error =
            ContextPool::borrow(compile).moveInto(found->code)) {
      if (!StopScope::isStopped())
        return error;
      consumeError(std::move(error));
      return llvm::createStringError("the compilation was stopped");
    }
    file->write(*found);
  }
  size_t bytes = found->code.object.size() + found->code.kernels.size();
  llvm::Expected<Executable> executable =
      Executable::link(std::move(found->code), *target);
  if (!executable)
    return executable.takeError();
  std::shared_ptr<const Callable> function = std::make_shared<CompiledFunction>(
      std::move(*executable), std::move(found->warnings), device,
      target->device);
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
  ForkGuard busy;
  return MemoryCache::get().getCounts();
}
