// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Only barriers order accesses: the PTX manual promises no order for shuffles,
// `ldmatrix` or `mma`.

#include "Races.h"

using namespace mlir::named::emulator;

void RaceDetector::startBlock(size_t bytes) {
  if (histories.size() < bytes)
    histories.resize(bytes);
  sharedBytes = bytes;
  granuleLog = 4;
  passBarrier();
  blockStart = now;
}

void RaceDetector::splitGranules() {
  --granuleLog;
  for (size_t i = ((sharedBytes - 1) >> granuleLog) + 1; i-- > 0;)
    histories[i] = histories[i / 2];
}

bool RaceDetector::precedes(Stamp stamp, unsigned thread) const {
  if (stamp.time < lastBarrier ||
      (stamp.who == OneThread && stamp.thread == thread))
    return true;
  unsigned warp = thread / kWarpSize;
  return stamp.who != ManyWarps && stamp.thread / kWarpSize == warp &&
         stamp.time < lastWarpBarrier[warp];
}

std::optional<std::string> RaceDetector::record(Access access, unsigned thread,
                                                size_t offset, size_t bytes) {
  if (access == Access::Atomic)
    return std::nullopt;
  auto describe = [&](Stamp stamp, const char *verb) {
    std::string other = stamp.thread == thread
                            ? "another thread"
                            : "thread " + std::to_string(stamp.thread);
    return "a race: " + other + " " + verb + " there, with no barrier since";
  };
  while ((offset | bytes) % (size_t{1} << granuleLog) != 0)
    splitGranules();
  for (size_t i = offset >> granuleLog; i < (offset + bytes) >> granuleLog;
       ++i) {
    History &history = histories[i];
    auto [write, read] = history;
    if (access != Access::FinishCopy) {
      if (write.who == PendingCopy && write.time >= blockStart)
        return "thread " + std::to_string(write.thread) +
               " has not yet waited for its cp.async to there";
      if (!precedes(write, thread))
        return describe(write, "wrote");
    }
    if (access != Access::Read) {
      if (!precedes(read, thread))
        return describe(read, "read");
      Who who = access == Access::StartCopy ? PendingCopy : OneThread;
      history.write = {now, who, thread};
    } else if (precedes(read, thread)) {
      history.read = {now, OneThread, thread};
    } else {
      bool oneWarp = read.who != ManyWarps &&
                     read.thread / kWarpSize == thread / kWarpSize;
      history.read = {now, oneWarp ? OneWarp : ManyWarps, read.thread};
    }
  }
  return std::nullopt;
}
