// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The memory of the emulated devices. An address names a buffer and an offset
// from it, so no overrun reaches another buffer, and the host cannot use one.

#ifndef NAMED_LIB_EMULATOR_GLOBALMEMORY_H
#define NAMED_LIB_EMULATOR_GLOBALMEMORY_H

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>

namespace mlir::named::emulator {

/// NaN as any float type.
constexpr int kPoison = 0xff;

/// May be used from several threads, each with its own buffers.
class GlobalMemory {
public:
  static GlobalMemory &get();

  /// Poisoned memory, or 0 if there is none.
  uint64_t allocate(size_t bytes);
  /// Returns the size of the buffer, or 0 if none starts at `address`.
  size_t free(uint64_t address);
  /// Makes only the first `bytes` accessible, and poisons the others.
  void setUsableBytes(uint64_t address, size_t bytes);

  static bool holds(uint64_t address) { return address >> kTagShift == kTag; }

  /// Where the host keeps these bytes, or null unless all are accessible.
  char *find(uint64_t address, size_t bytes) const {
    const Buffer &buffer = getBuffer(address);
    auto offset = static_cast<uint64_t>(getOffset(address));
    if (!holds(address) || offset > buffer.usable ||
        bytes > buffer.usable - offset)
      return nullptr;
    return buffer.data + offset;
  }

  /// The address and what lies there, for a message.
  std::string describe(uint64_t address) const;

private:
  // From the top: a tag that no host address has, the buffer's number, and an
  // offset that is biased, so that underruns too stay with their buffer.
  static constexpr uint64_t kTag = 0xd;
  static constexpr unsigned kTagShift = 60;
  static constexpr unsigned kOffsetBits = 40;
  static constexpr uint64_t kBias = uint64_t{1} << (kOffsetBits - 1);
  static constexpr size_t kMaxBuffers = size_t{1} << (kTagShift - kOffsetBits);

  struct Buffer {
    char *data;
    size_t bytes;
    size_t usable;
  };

  GlobalMemory();

  static int64_t getOffset(uint64_t address) {
    return static_cast<int64_t>(address % (2 * kBias) - kBias);
  }
  Buffer &getBuffer(uint64_t address) const {
    return buffers[(address >> kOffsetBits) % kMaxBuffers];
  }

  Buffer *const buffers;
  std::mutex mutex;
  size_t numUsed = 0;
  /// Taken again as late as possible, so that stale addresses stay invalid.
  std::deque<size_t> freed;
};

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_GLOBALMEMORY_H
