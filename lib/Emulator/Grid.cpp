// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Schedules a kernel's threads as fibers, and checks their accesses.

#include "Grid.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <memory>
#include <sys/mman.h>

using namespace mlir::named::emulator;
using llvm::Twine;
using Wait = Operation::Wait;

/// For the emulator's own frames, the math library's and signal handlers'.
constexpr size_t kHostStackBytes = size_t{64} << 10;
/// For recursion.
constexpr size_t kSpareStackBytes = size_t{64} << 10;

static thread_local Grid *current = nullptr;

Grid &Grid::getCurrent() { return *current; }

std::optional<size_t> Grid::findRegister(llvm::StringRef name) {
  static_assert(std::is_standard_layout_v<Grid>);
  return llvm::StringSwitch<std::optional<size_t>>(name)
      .Case("tid.x", offsetof(Grid, thread))
      .Case("ntid.x", offsetof(Grid, launch.threads))
      .Case("ctaid.x", offsetof(Grid, block))
      .Case("nctaid.x", offsetof(Grid, launch.blocks))
      .Default(std::nullopt);
}

//===----------------------------------------------------------------------===//
// Scheduling
//===----------------------------------------------------------------------===//

Grid::~Grid() {
  if (stacks)
    munmap(stacks, mappedBytes);
}

bool Grid::reserveStacks(size_t count) {
  // An odd number of cache lines keeps the stacks' tops in different sets.
  stackBytes = llvm::alignTo(2 * launch.code.frameBytes + kHostStackBytes +
                                 kSpareStackBytes,
                             4096) +
               5 * 64;
  if (count * stackBytes <= mappedBytes)
    return true;
  void *start =
      mmap(nullptr, count * stackBytes, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED)
    return false;
  if (stacks)
    munmap(stacks, mappedBytes);
  stacks = static_cast<char *>(start);
  mappedBytes = count * stackBytes;
  madvise(stacks, mappedBytes, MADV_NOHUGEPAGE);
  return true;
}

char *Grid::getStackBottom(unsigned index) const {
  return stacks + (launch.code.waits ? index : 0) * stackBytes;
}

Fiber Grid::startFiber(unsigned index, void (*body)()) {
  return makeFiber(getStackBottom(index) + stackBytes, body);
}

std::optional<std::string> Grid::run(const Launch &launch) {
  static thread_local const std::unique_ptr<Grid> owner(new Grid);
  Grid &grid = *(current = owner.get());
  grid.launch = launch;
  if (!grid.reserveStacks(launch.code.waits ? launch.threads : 1))
    return "the host has no memory for the threads' stacks";
  if (grid.threads.size() < launch.threads)
    grid.threads.resize(launch.threads);
  grid.shared.resize(launch.sharedBytes / sizeof(SharedChunk) + 1);
  if (!launch.code.waits) {
    // It has a fiber only so that a fault can leave it.
    switchFiber(&grid.scheduler,
                grid.startFiber(0, [] { current->runPlainly(); }));
  } else {
    for (unsigned i = 0; i < launch.blocks && !grid.fault; ++i) {
      grid.startBlock(i);
      grid.runBlock();
    }
  }
  for (Thread &thread : grid.threads)
    thread.copies.clear();
  return std::exchange(grid.fault, std::nullopt);
}

void Grid::startBlock(unsigned index) {
  block = order(index, launch.blocks);
  if (launch.sharedBytes == 0)
    return;
  std::memset(shared.data(), kPoison, launch.sharedBytes);
  races.startBlock(launch.sharedBytes);
  for (unsigned i = 0; i < launch.threads; ++i)
    threads[i].copies.clear();
}

void Grid::runPlainly() {
  for (unsigned i = 0; i < launch.blocks; ++i) {
    startBlock(i);
    for (unsigned j = 0; j < launch.threads; ++j) {
      thread = order(j, launch.threads);
      launch.code.entry(launch.arguments);
    }
  }
  suspend(nullptr, nullptr, 0);
}

void Grid::suspend(const Operation *operation, Slot *slots, unsigned site) {
  Thread &self = threads[thread];
  self.operation = operation;
  self.slots = slots;
  self.site = site;
  switchFiber(&self.fiber, scheduler);
}

bool Grid::checkTogether(unsigned waiting, unsigned other) {
  const Thread &first = threads[waiting];
  const Operation *operation =
      other < launch.threads ? threads[other].operation : nullptr;
  if (operation && threads[other].site == first.site)
    return true;
  thread = waiting;
  std::string lead =
      std::string("divergence: waits at ") + first.operation->name;
  if (other >= launch.threads)
    noteFault(lead + ", but its warp has no thread " + Twine(other));
  else if (!operation)
    noteFault(lead + ", but thread " + Twine(other) + " of its warp has ended");
  else
    noteFault(lead + ", but thread " + Twine(other) + " waits elsewhere, at " +
              operation->name);
  return false;
}

/// Runs until the warp has ended or waits at a barrier, all lanes alike.
void Grid::runWarp(unsigned warp) {
  unsigned first = warp * kWarpSize;
  unsigned count = std::min(kWarpSize, launch.threads - first);
  while (true) {
    const Operation *operation = nullptr;
    unsigned waiting = 0;
    for (unsigned i = 0; i < count; ++i) {
      thread = first + order(i, count);
      switchFiber(&scheduler, threads[thread].fiber);
      if (fault)
        return;
      if (!operation) {
        operation = threads[thread].operation;
        waiting = thread;
      }
    }
    if (!operation)
      return;
    bool isBarrier = operation->wait == Wait::Block;
    Slot *lanes[kWarpSize];
    for (unsigned lane = 0; lane < (isBarrier ? count : kWarpSize); ++lane) {
      if (!checkTogether(waiting, first + lane))
        return;
      lanes[lane] = threads[first + lane].slots;
    }
    if (isBarrier)
      return;
    operation->exchange(lanes);
  }
}

void Grid::runBlock() {
  for (unsigned i = 0; i < launch.threads; ++i)
    threads[i].fiber = startFiber(i, [] {
      current->launch.code.entry(current->launch.arguments);
      current->suspend(nullptr, nullptr, 0);
    });
  unsigned numWarps = llvm::divideCeil(launch.threads, kWarpSize);
  llvm::SmallVector<unsigned, 32> warps;
  for (unsigned i = 0; i < numWarps; ++i)
    warps.push_back(order(i, numWarps));
  while (!warps.empty()) {
    for (unsigned warp : warps) {
      runWarp(warp);
      if (fault)
        return;
    }
    // A barrier does not wait for warps that have ended.
    llvm::erase_if(warps, [&](unsigned warp) {
      return !threads[warp * kWarpSize].operation;
    });
    for (unsigned warp : warps)
      if (!checkTogether(warps.front() * kWarpSize, warp * kWarpSize))
        return;
    races.passBarrier();
  }
}

void Grid::perform(Grid &grid, const Operation *operation, Slot *slots,
                   unsigned site) {
  if (operation->run)
    operation->run(slots);
  if (operation->wait != Wait::None)
    grid.suspend(operation->wait == Wait::ForEver ? nullptr : operation, slots,
                 site);
}

//===----------------------------------------------------------------------===//
// Faults
//===----------------------------------------------------------------------===//

void Grid::noteFault(const Twine &message) {
  fault =
      ("block " + Twine(block) + ", thread " + Twine(thread) + ": " + message)
          .str();
}

void Grid::fail(const Twine &message) {
  noteFault(message);
  suspend(nullptr, nullptr, 0);
  llvm_unreachable("a thread went on after its fault");
}

void Grid::failIf(unsigned condition, const char *message) {
  if (condition)
    current->fail(message);
}

void Grid::checkStack() {
  Grid &grid = *current;
  if (static_cast<char *>(__builtin_frame_address(0)) <
      grid.getStackBottom(grid.thread) + kHostStackBytes +
          grid.launch.code.frameBytes)
    grid.fail("calls are nested too deeply for the stack");
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static bool isNearShared(uint64_t address) {
  return address >= kSharedStart / 2 && address < 2 * kSharedStart;
}

static const char *getVerb(Access access) {
  return access == Access::Read     ? "reads"
         : access == Access::Atomic ? "updates"
                                    : "writes";
}

void Grid::failAccess(uint64_t address, size_t bytes, AccessKind kind,
                      const Twine &problem) {
  std::string place = memory->describe(address);
  if (isNearShared(address) ||
      (kind.space == Space::Shared && !GlobalMemory::holds(address)))
    place = llvm::formatv("offset {0} of {1} bytes of shared memory",
                          static_cast<int64_t>(address - kSharedStart),
                          launch.sharedBytes);
  fail(Twine(getVerb(kind.access)) + " " + Twine(bytes) + " byte(s) at " +
       place + ": " + problem);
}

char *Grid::find(uint64_t address, size_t bytes, AccessKind kind) {
  if (kind.space != Space::Shared && (address & (kind.alignment - 1)) == 0)
    if (char *data = memory->find(address, bytes))
      return data;
  return findSlowly(address, bytes, kind);
}

LLVM_ATTRIBUTE_NOINLINE
char *Grid::findSlowly(uint64_t address, size_t bytes, AccessKind kind) {
  if (bytes == 0)
    return nullptr;
  if (address & (kind.alignment - 1))
    failAccess(address, bytes, kind,
               "not aligned to " + Twine(kind.alignment) + " bytes");
  auto isWithin = [&](uint64_t start, size_t size) {
    return address - start <= size && bytes <= size - (address - start);
  };
  if (kind.space != Space::Global &&
      isWithin(kSharedStart, launch.sharedBytes)) {
    size_t offset = address - kSharedStart;
    if (auto conflict = races.record(kind.access, thread, offset, bytes))
      failAccess(address, bytes, kind, *conflict);
    return reinterpret_cast<char *>(shared.data()) + offset;
  }
  char *stack = getStackBottom(thread);
  auto bottom = reinterpret_cast<uint64_t>(stack);
  if (kind.space == Space::Generic && isWithin(bottom, stackBytes))
    return stack + (address - bottom);
  bool isMisplaced = kind.space == Space::Shared
                         ? GlobalMemory::holds(address)
                         : kind.space == Space::Global && isNearShared(address);
  failAccess(address, bytes, kind,
             isMisplaced ? "the wrong address space" : "out of bounds");
}

char *Grid::access(Grid &grid, uint64_t address, size_t bytes,
                   AccessKind kind) {
  return grid.find(address, bytes, kind);
}

char *Grid::accessObject(char *address, size_t bytes, AccessKind kind,
                         char *object, size_t objectBytes) {
  auto offset = static_cast<size_t>(address - object);
  bool fits = offset <= objectBytes && bytes <= objectBytes - offset;
  if (!fits || reinterpret_cast<uint64_t>(address) & (kind.alignment - 1))
    current->fail(Twine(getVerb(kind.access)) + " " + Twine(bytes) +
                  " byte(s) at offset " + Twine(address - object) +
                  " of a variable of " + Twine(objectBytes) +
                  " bytes: " + (fits ? "not aligned" : "out of bounds"));
  return address;
}

void Grid::startCopy(uint64_t to, uint64_t from, unsigned bytes,
                     unsigned sourceBytes) {
  if (sourceBytes > bytes)
    fail("cp.async of " + Twine(bytes) + " bytes has a source of " +
         Twine(sourceBytes));
  auto alignment = static_cast<uint16_t>(bytes);
  AccessKind read = {Access::Read, Space::Global, alignment};
  if (from % bytes != 0)
    failAccess(from, sourceBytes, read,
               "not aligned to " + Twine(bytes) + " bytes");
  Copy copy = {to, threads[thread].groups, bytes, {}};
  if (sourceBytes > 0)
    std::memcpy(copy.data, find(from, sourceBytes, read), sourceBytes);
  find(to, bytes, {Access::StartCopy, Space::Shared, alignment});
  threads[thread].copies.push_back(copy);
}

void Grid::finishCopies(unsigned pendingGroups) {
  Thread &self = threads[thread];
  Copy *copy = self.copies.begin();
  for (; copy != self.copies.end() && copy->group + pendingGroups < self.groups;
       ++copy)
    std::memcpy(
        find(copy->to, copy->bytes, {Access::FinishCopy, Space::Shared, 1}),
        copy->data, copy->bytes);
  self.copies.erase(self.copies.begin(), copy);
}
