// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Small buffers come from malloc, large ones from a cache of mapped pages.

#include "named/Runtime/Memory.h"

#include "ControlGroup.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <pthread.h>
#include <string_view>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>
#include <vector>

using namespace mlir::named;
using runtime::kAlignment;

namespace {

/// Below this, malloc reuses memory well by itself.
constexpr size_t kMappedBytes = size_t{64} << 10;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kMaxCachedBytes = size_t{1} << 30;
constexpr size_t kMaxCachedBlocks = 256;
/// NaN as any float type.
constexpr char kPoison = '\xff';

struct Block {
  char *start = nullptr;
  size_t bytes = 0;
};

/// Freed blocks, kept because touching fresh pages costs more than most kernels
/// that fill them.
class BlockCache {
public:
  /// The most recently freed block that holds `bytes` with little to spare.
  Block take(size_t bytes) {
    return takeIf([&](size_t held) { return suits(held, bytes); });
  }

  /// Unmaps one block that a new one of `bytes` could stand in for, if any.
  bool dropOutgrown(size_t bytes) {
    Block block = takeIf([&](size_t held) { return suits(bytes, held); });
    if (block.start)
      munmap(block.start, block.bytes);
    return block.start != nullptr;
  }

  /// Keeps `block`, and unmaps the oldest blocks that exceed `capacity`.
  void put(Block block, size_t capacity) {
    if (block.bytes > capacity) {
      munmap(block.start, block.bytes);
      return;
    }
    std::scoped_lock<std::mutex> lock(mutex);
    evict(capacity - block.bytes);
    blocks.push_back(block);
    total += block.bytes;
  }

  void shrinkTo(size_t capacity) {
    std::scoped_lock<std::mutex> lock(mutex);
    evict(capacity);
  }

  void lock() { mutex.lock(); }
  void unlock() { mutex.unlock(); }

private:
  static bool suits(size_t held, size_t needed) {
    return held >= needed && held - needed <= needed / 4;
  }

  template <typename Predicate>
  Block takeIf(Predicate accepts) {
    std::scoped_lock<std::mutex> lock(mutex);
    auto found = std::find_if(blocks.rbegin(), blocks.rend(), [&](Block block) {
      return accepts(block.bytes);
    });
    if (found == blocks.rend())
      return {};
    Block block = *found;
    blocks.erase(std::next(found).base());
    total -= block.bytes;
    return block;
  }

  void evict(size_t capacity) {
    while (total > capacity || blocks.size() >= kMaxCachedBlocks) {
      munmap(blocks.front().start, blocks.front().bytes);
      total -= blocks.front().bytes;
      blocks.erase(blocks.begin());
    }
  }

  std::mutex mutex;
  std::vector<Block> blocks;
  size_t total = 0;
};

enum class Guard : uint8_t { None, Before, After };

/// The kernel grants more than it has and kills the process on first touch, so
/// requests are held against what it has.
size_t readMemoryLimit() {
  struct sysinfo info = {};
  sysinfo(&info);
  return std::min<uint64_t>((info.totalram + info.totalswap) * info.mem_unit,
                            runtime::readGroupMemoryLimit());
}

Guard readGuard() {
  const char *value = std::getenv("NAMED_GUARD_PAGES");
  std::string_view text = value ? value : "";
  if (text.empty() || text == "0")
    return Guard::None;
  return text == "before" ? Guard::Before : Guard::After;
}

struct Heap {
  const size_t limit = readMemoryLimit();
  const size_t pageBytes = sysconf(_SC_PAGESIZE);
  const Guard guard = readGuard();
  std::atomic<size_t> liveBytes = 0;
  std::atomic<size_t> liveBuffers = 0;
  BlockCache cache;
};

/// Never destroyed, since buffers may be released during exit.
Heap &getHeap() {
  static Heap &heap = []() -> Heap & {
    // Or the child of a fork could inherit a lock that nobody will release.
    auto unlock = [] { getHeap().cache.unlock(); };
    pthread_atfork([] { getHeap().cache.lock(); }, unlock, unlock);
    return *new Heap;
  }();
  return heap;
}

/// Lies just before each buffer, or before its guard page.
struct Header {
  Block block;
  size_t requested = 0;
};
static_assert(sizeof(Header) <= kAlignment);

} // namespace

static size_t roundUp(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

static char *mapPages(size_t bytes) {
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char *>(start);
}

/// What is left after the last whole huge page gets small ones.
static Block mapHugePages(size_t bytes) {
  char *start = mapPages(bytes + kHugePageBytes);
  if (!start)
    return {};
  size_t skipped = -reinterpret_cast<uintptr_t>(start) % kHugePageBytes;
  if (skipped)
    munmap(start, skipped);
  munmap(start + skipped + bytes, kHugePageBytes - skipped);
  madvise(start + skipped, bytes, MADV_HUGEPAGE);
  return {start + skipped, bytes};
}

static Block obtainBlock(Heap &heap, size_t bytes) {
  bytes = roundUp(bytes, kAlignment);
  if (bytes < kMappedBytes)
    return {static_cast<char *>(std::aligned_alloc(kAlignment, bytes)), bytes};

  bytes = roundUp(bytes, heap.pageBytes);
  if (Block block = heap.cache.take(bytes); block.start)
    return block;
  // A tensor that grows from call to call, such as a cache of keys, would
  // otherwise touch fresh pages each time and leave all its old ones behind.
  if (heap.cache.dropOutgrown(bytes))
    bytes = roundUp(bytes + bytes / 8, heap.pageBytes);
  auto map = [&] {
    return bytes >= kHugePageBytes ? mapHugePages(bytes)
                                   : Block{mapPages(bytes), bytes};
  };
  heap.cache.shrinkTo(heap.limit -
                      std::min<size_t>(heap.limit, heap.liveBytes));
  if (Block block = map(); block.start)
    return block;
  heap.cache.shrinkTo(0);
  return map();
}

static char *findHeader(const Heap &heap, char *buffer) {
  if (heap.guard == Guard::None)
    return buffer - kAlignment;
  return buffer - reinterpret_cast<uintptr_t>(buffer) % heap.pageBytes -
         2 * heap.pageBytes;
}

/// Maps a header page, a guard page, poisoned data pages and a guard page.
static char *mapGuarded(const Heap &heap, Header &header, size_t alignment) {
  size_t page = heap.pageBytes;
  size_t dataBytes = roundUp(header.requested, page);
  header.block = {mapPages(dataBytes + 3 * page), dataBytes + 3 * page};
  if (!header.block.start)
    return nullptr;
  char *data = header.block.start + 2 * page;
  std::memset(data, kPoison, dataBytes);
  mprotect(data - page, page, PROT_NONE);
  mprotect(data + dataBytes, page, PROT_NONE);
  if (heap.guard == Guard::Before)
    return data;
  return data + dataBytes - roundUp(header.requested, alignment);
}

/// Alignment leaves a gap before the guard page, where only writes can be seen.
static void unmapGuarded(const Heap &heap, const Header &header, char *buffer) {
  char *guardPage = header.block.start + header.block.bytes - heap.pageBytes;
  if (std::any_of(buffer + header.requested, guardPage,
                  [](char byte) { return byte != kPoison; })) {
    std::fputs("NAMED_GUARD_PAGES: write past the end of a buffer\n", stderr);
    std::abort();
  }
  munmap(header.block.start, header.block.bytes);
}

static void *allocateBuffer(size_t bytes, size_t guardedAlignment) {
  Heap &heap = getHeap();
  if (bytes > heap.limit)
    return nullptr;
  Header header{{}, bytes};
  char *buffer = nullptr;
  if (heap.liveBytes.fetch_add(bytes) + bytes <= heap.limit) {
    if (heap.guard != Guard::None) {
      buffer = mapGuarded(heap, header, guardedAlignment);
    } else {
      header.block = obtainBlock(heap, kAlignment + std::max<size_t>(bytes, 1));
      buffer = header.block.start ? header.block.start + kAlignment : nullptr;
    }
  }
  if (!buffer) {
    heap.liveBytes -= bytes;
    return nullptr;
  }
  std::memcpy(findHeader(heap, buffer), &header, sizeof(header));
  ++heap.liveBuffers;
  return buffer;
}

void *runtime::allocate(size_t bytes) {
  return allocateBuffer(bytes, kAlignment);
}

void *runtime::allocateArgument(size_t bytes) {
  return allocateBuffer(bytes, 1);
}

std::string runtime::describeFailedAllocation(size_t bytes) {
  return "failed allocation of " + std::to_string(bytes) +
         " bytes: out of memory";
}

void runtime::release(void *buffer) {
  if (!buffer)
    return;
  Heap &heap = getHeap();
  Header header;
  std::memcpy(&header, findHeader(heap, static_cast<char *>(buffer)),
              sizeof(header));
  heap.liveBytes -= header.requested;
  --heap.liveBuffers;
  if (heap.guard != Guard::None)
    unmapGuarded(heap, header, static_cast<char *>(buffer));
  else if (header.block.bytes < kMappedBytes)
    std::free(header.block.start);
  else
    heap.cache.put(header.block, std::min(kMaxCachedBytes, heap.limit / 8));
}

void runtime::releaseCached() { getHeap().cache.shrinkTo(0); }

size_t runtime::countLiveBuffers() { return getHeap().liveBuffers; }

size_t runtime::getMemoryLimit() { return getHeap().limit; }
