// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reuses the memory of one device, since the driver's own allocation is slow
// and its release waits for the device.

#ifndef NAMED_RUNTIME_CUDA_DEVICEPOOL_H
#define NAMED_RUNTIME_CUDA_DEVICEPOOL_H

#include "named/Runtime/CUDA/CudaDriver.h"

#include <map>
#include <mutex>

namespace mlir::named::runtime {

/// A block belongs to the stream that it was allocated for, and only that
/// stream gets it again. Its order of work then makes reuse safe with no wait.
/// All members may be called from several threads.
class DevicePool {
public:
  /// From `cuStreamGetId`: unlike a handle, it never stands for two streams.
  using StreamID = unsigned long long;

  DevicePool(const cuda::Driver &driver, cuda::Context context,
             size_t maxCachedBytes)
      : driver(driver), context(context), maxCachedBytes(maxCachedBytes) {}

  /// Needs the context to be current.
  Failure allocate(size_t bytes, StreamID stream, void *&buffer);

  /// Memory that is the caller's to give to `memFree`. Empties the cache if it
  /// must. Needs the context to be current.
  Failure allocateUnpooled(size_t bytes, void *&buffer);

  /// If `data` lies in a buffer of another stream, makes its release wait.
  void noteUse(const void *data, StreamID stream);

  Failure release(void *buffer);

  /// Gives all cached blocks back to the driver.
  Failure releaseCached() { return shrinkTo(0, 0); }

  size_t countLiveBuffers();

  /// Needs the context to be current.
  Failure waitForDevice() const;

private:
  struct LiveBlock {
    size_t bytes;
    StreamID stream;
    bool usedElsewhere;
  };
  struct CachedBlock {
    void *start;
    uint64_t releasedAt;
  };

  /// Frees the oldest cached blocks until so much is left.
  Failure shrinkTo(size_t bytes, size_t blocks);

  const cuda::Driver &driver;
  const cuda::Context context;
  const size_t maxCachedBytes;

  std::mutex mutex;
  std::map<uintptr_t, LiveBlock> live;
  /// By stream and size.
  std::multimap<std::pair<StreamID, size_t>, CachedBlock> cached;
  size_t cachedBytes = 0;
  uint64_t releases = 0;
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_CUDA_DEVICEPOOL_H
