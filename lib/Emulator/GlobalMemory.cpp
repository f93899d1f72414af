// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Backs each emulated buffer with one of the host's heap.

#include "GlobalMemory.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemAlloc.h"

#include <cstring>

using namespace mlir::named::emulator;

GlobalMemory::GlobalMemory()
    : buffers(static_cast<Buffer *>(
          llvm::safe_calloc(kMaxBuffers, sizeof(Buffer)))) {}

GlobalMemory &GlobalMemory::get() {
  // Never destroyed, since buffers may be released during exit.
  static GlobalMemory &memory = *new GlobalMemory;
  return memory;
}

uint64_t GlobalMemory::allocate(size_t bytes) {
  // Aligned as on a device, since kernels' accesses go to it as they are.
  void *data = nullptr;
  if (bytes >= kBias || posix_memalign(&data, 256, bytes) != 0)
    return 0;
  std::memset(data, kPoison, bytes);
  std::scoped_lock<std::mutex> lock(mutex);
  size_t number = numUsed;
  if (numUsed < kMaxBuffers) {
    ++numUsed;
  } else if (freed.empty()) {
    std::free(data);
    return 0;
  } else {
    number = freed.front();
    freed.pop_front();
  }
  buffers[number] = {static_cast<char *>(data), bytes, bytes};
  return kTag << kTagShift | number << kOffsetBits | kBias;
}

size_t GlobalMemory::free(uint64_t address) {
  std::scoped_lock<std::mutex> lock(mutex);
  Buffer &buffer = getBuffer(address);
  if (!holds(address) || getOffset(address) != 0 || !buffer.data)
    return 0;
  std::free(buffer.data);
  freed.push_back(&buffer - buffers);
  return std::exchange(buffer, {}).bytes;
}

void GlobalMemory::setUsableBytes(uint64_t address, size_t bytes) {
  Buffer &buffer = getBuffer(address);
  if (bytes < buffer.usable)
    std::memset(buffer.data + bytes, kPoison, buffer.usable - bytes);
  buffer.usable = bytes;
}

std::string GlobalMemory::describe(uint64_t address) const {
  if (!holds(address))
    return llvm::formatv("{0:x}, which is not device memory", address);
  size_t usable = getBuffer(address).usable;
  if (usable == 0)
    return llvm::formatv("{0:x}, offset {1} of a released or empty buffer",
                         address, getOffset(address));
  return llvm::formatv("{0:x}, offset {1} of a buffer of {2} bytes", address,
                       getOffset(address), usable);
}
