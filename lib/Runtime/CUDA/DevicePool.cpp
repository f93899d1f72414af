// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Best fit among the blocks of a stream; the oldest leave a full cache first.

#include "named/Runtime/CUDA/DevicePool.h"

#include <algorithm>
#include <vector>

using namespace mlir::named::runtime;

constexpr size_t kGranuleBytes = 512;
constexpr size_t kMaxCachedBlocks = 4096;

Failure DevicePool::waitForDevice() const {
  return driver.check(driver.ctxSynchronize(), "finish the device's work");
}

Failure DevicePool::allocateUnpooled(size_t bytes, void *&buffer) {
  cuda::Result result = driver.memAlloc(&buffer, bytes);
  if (result == cuda::Result::OutOfMemory) {
    if (Failure failure = releaseCached())
      return failure;
    result = driver.memAlloc(&buffer, bytes);
  }
  if (result != cuda::Result::OutOfMemory)
    return driver.check(result, "allocate device memory");
  size_t free = 0;
  size_t total = 0;
  if (Failure failure = driver.check(driver.memGetInfo(&free, &total),
                                     "measure device memory"))
    return failure;
  return "failed allocation of " + std::to_string(bytes) +
         " bytes: out of memory on the device, which has " +
         std::to_string(free >> 20) + " of " + std::to_string(total >> 20) +
         " MiB free; use smaller sizes, or release what earlier results and "
         "other programs hold there";
}

Failure DevicePool::allocate(size_t bytes, StreamID stream, void *&buffer) {
  size_t size = (std::max<size_t>(bytes, 1) + kGranuleBytes - 1) /
                kGranuleBytes * kGranuleBytes;
  std::unique_lock<std::mutex> lock(mutex);
  auto found = cached.lower_bound({stream, size});
  if (found != cached.end() && found->first.first == stream &&
      found->first.second - size <= size / 4) {
    size = found->first.second;
    buffer = found->second.start;
    cachedBytes -= size;
    cached.erase(found);
  } else {
    lock.unlock();
    if (Failure failure = allocateUnpooled(size, buffer))
      return failure;
    lock.lock();
  }
  live.emplace(reinterpret_cast<uintptr_t>(buffer),
               LiveBlock{size, stream, /*usedElsewhere=*/false});
  lock.unlock();
  if (driver.setUsableBytes)
    driver.setUsableBytes(buffer, bytes);
  return std::nullopt;
}

void DevicePool::noteUse(const void *data, StreamID stream) {
  auto address = reinterpret_cast<uintptr_t>(data);
  std::scoped_lock<std::mutex> lock(mutex);
  auto after = live.upper_bound(address);
  if (after == live.begin())
    return;
  auto &[start, block] = *std::prev(after);
  if (address - start < block.bytes && block.stream != stream)
    block.usedElsewhere = true;
}

Failure DevicePool::release(void *buffer) {
  std::unique_lock<std::mutex> lock(mutex);
  auto node = live.extract(reinterpret_cast<uintptr_t>(buffer));
  if (!node)
    return "cannot release memory that is not a live buffer of this device";
  LiveBlock block = node.mapped();
  if (block.usedElsewhere) {
    lock.unlock();
    if (Failure failure =
            driver.inContext(context, [&] { return waitForDevice(); }))
      return failure;
    lock.lock();
  }
  if (driver.setUsableBytes)
    driver.setUsableBytes(buffer, 0);
  // A block that could never stay must not push the others out.
  uint64_t time = block.bytes > maxCachedBytes ? 0 : ++releases;
  cached.emplace(std::pair(block.stream, block.bytes),
                 CachedBlock{buffer, time});
  cachedBytes += block.bytes;
  bool tooMany = cached.size() > kMaxCachedBlocks;
  if (cachedBytes <= maxCachedBytes && !tooMany)
    return std::nullopt;
  lock.unlock();
  return shrinkTo(maxCachedBytes, kMaxCachedBlocks / 2);
}

Failure DevicePool::shrinkTo(size_t bytes, size_t blocks) {
  std::vector<void *> freed;
  {
    std::scoped_lock<std::mutex> lock(mutex);
    std::vector<decltype(cached)::iterator> byAge;
    for (auto entry = cached.begin(); entry != cached.end(); ++entry)
      byAge.push_back(entry);
    std::sort(byAge.begin(), byAge.end(), [](auto lhs, auto rhs) {
      return lhs->second.releasedAt < rhs->second.releasedAt;
    });
    for (auto entry : byAge) {
      if (cachedBytes <= bytes && cached.size() <= blocks)
        break;
      freed.push_back(entry->second.start);
      cachedBytes -= entry->first.second;
      cached.erase(entry);
    }
  }
  if (freed.empty())
    return std::nullopt;
  return driver.inContext(context, [&] {
    // Their streams may be gone, with work still queued.
    Failure first = waitForDevice();
    for (void *block : freed) {
      cuda::Result result = driver.memFree(block);
      if (!first)
        first = driver.check(result, "free device memory");
    }
    return first;
  });
}

size_t DevicePool::countLiveBuffers() {
  std::scoped_lock<std::mutex> lock(mutex);
  return live.size();
}
