// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Detects data races in a block's shared memory.

#ifndef NAMED_LIB_EMULATOR_RACES_H
#define NAMED_LIB_EMULATOR_RACES_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::named::emulator {

constexpr unsigned kWarpSize = 32;

enum class Access : uint8_t {
  Read,
  Write,
  Atomic,
  /// The destination of a `cp.async`, when it is issued and when it is awaited.
  StartCopy,
  FinishCopy,
};

/// Remembers who last read and wrote each byte, and when. Time goes on from
/// block to block, so that nothing has to be cleared.
class RaceDetector {
public:
  void startBlock(size_t bytes);
  void passBarrier() { lastBarrier = ++now; }
  void passWarpBarrier(unsigned warp) { lastWarpBarrier[warp] = ++now; }

  /// Returns what the access conflicts with, as a clause, if anything.
  std::optional<std::string> record(Access access, unsigned thread,
                                    size_t offset, size_t bytes);

private:
  enum Who : uint8_t { OneThread, OneWarp, ManyWarps, PendingCopy };
  struct Stamp {
    uint64_t time : 52;
    uint64_t who : 2;
    uint64_t thread : 10;
  };
  struct History {
    Stamp write, read;
  };

  /// Whether all that `stamp` stands for happens before what `thread` does now.
  bool precedes(Stamp stamp, unsigned thread) const;

  void splitGranules();

  /// One for each granule: the widest run of bytes that no access of this block
  /// has divided.
  std::vector<History> histories;
  size_t sharedBytes = 0;
  unsigned granuleLog = 0;
  uint64_t now = 0, blockStart = 0, lastBarrier = 0;
  std::array<uint64_t, 32> lastWarpBarrier = {};
};

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_RACES_H
