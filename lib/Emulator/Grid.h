// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs one launch of a kernel on the calling thread, a block at a time.

#ifndef NAMED_LIB_EMULATOR_GRID_H
#define NAMED_LIB_EMULATOR_GRID_H

#include "Fiber.h"
#include "GlobalMemory.h"
#include "Operations.h"
#include "Races.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"

namespace mlir::named::emulator {

/// The address of shared memory. It fits a 32-bit pointer, and is aligned to no
/// more than the 16 bytes that kernels may assume.
constexpr uint64_t kSharedStart = (uint64_t{1} << 20) + 16;

/// A kernel as host code.
struct KernelCode {
  void (*entry)(void **arguments) = nullptr;
  /// Whether its threads wait for each other, and so need a stack each.
  bool waits = false;
  /// Holds a frame of each of its functions.
  size_t frameBytes = 0;
};

struct Launch {
  KernelCode code;
  unsigned blocks, threads, sharedBytes;
  void **arguments;
  /// Runs blocks, warps and lanes from the last to the first.
  bool reverse;
};

enum class Space : uint8_t { Generic, Global, Shared };

/// Kernels pass it as an i32.
struct AccessKind {
  Access access;
  Space space;
  uint16_t alignment;
};

/// Each warp runs until it needs the others, so that warps drift as far apart
/// as the kernel lets them.
class Grid {
public:
  /// Returns the fault that ended the launch, if any.
  static std::optional<std::string> run(const Launch &launch);

  // The rest is for the running kernel.

  static Grid &getCurrent();

  unsigned getThread() const { return thread; }

  /// Ends the launch. Nothing on the thread's stack is destroyed.
  [[noreturn]] void fail(const llvm::Twine &message);

  /// Where the host keeps these bytes. Fails if the access is wrong.
  char *find(uint64_t address, size_t bytes, AccessKind kind);

  void passWarpBarrier() { races.passWarpBarrier(thread / kWarpSize); }

  void startCopy(uint64_t to, uint64_t from, unsigned bytes,
                 unsigned sourceBytes);
  void commitCopies() { ++threads[thread].groups; }
  /// Delivers all but the latest `pendingGroups` committed groups.
  void finishCopies(unsigned pendingGroups);

  // What retargeted code uses.

  /// Where in a `Grid` a special register is, by its name after `%`.
  static std::optional<size_t> findRegister(llvm::StringRef name);

  static char *access(Grid &grid, uint64_t address, size_t bytes,
                      AccessKind kind);
  /// For an address that is derived from a local variable or constant.
  static char *accessObject(char *address, size_t bytes, AccessKind kind,
                            char *object, size_t objectBytes);
  /// `site` tells the kernel's instructions apart.
  static void perform(Grid &grid, const Operation *operation, Slot *slots,
                      unsigned site);
  static void failIf(unsigned condition, const char *message);
  static void checkStack();

  ~Grid();

private:
  struct Copy {
    uint64_t to, group;
    unsigned bytes;
    char data[16];
  };

  struct Thread {
    Fiber fiber = nullptr;
    /// Null once the thread has ended.
    const Operation *operation = nullptr;
    unsigned site = 0;
    Slot *slots = nullptr;
    llvm::SmallVector<Copy, 0> copies;
    uint64_t groups = 0;
  };

  bool reserveStacks(size_t count);
  char *getStackBottom(unsigned index) const;
  Fiber startFiber(unsigned index, void (*body)());
  /// The number that comes `index`th of `count`.
  unsigned order(unsigned index, unsigned count) const {
    return launch.reverse ? count - 1 - index : index;
  }

  void startBlock(unsigned index);
  void runPlainly();
  void runBlock();
  void runWarp(unsigned warp);
  /// Notes a fault unless the two threads wait at the same instruction.
  bool checkTogether(unsigned waiting, unsigned other);
  void suspend(const Operation *operation, Slot *slots, unsigned site);

  void noteFault(const llvm::Twine &message);
  char *findSlowly(uint64_t address, size_t bytes, AccessKind kind);
  [[noreturn]] void failAccess(uint64_t address, size_t bytes, AccessKind kind,
                               const llvm::Twine &problem);

  GlobalMemory *memory = &GlobalMemory::get();
  Launch launch = {};
  unsigned block = 0, thread = 0;
  std::optional<std::string> fault;

  Fiber scheduler = nullptr;
  std::vector<Thread> threads;
  char *stacks = nullptr;
  size_t mappedBytes = 0, stackBytes = 0;

  struct alignas(16) SharedChunk {
    char bytes[16];
  };
  std::vector<SharedChunk> shared;
  RaceDetector races;
};

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_GRID_H
