// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Detects the host's CPU, and completes and verifies targets.

#include "named/Codegen/CPU/Host.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::named;

constexpr int64_t kKiB = 1024;
constexpr int64_t kGiB = kKiB * kKiB * kKiB;

static bool isX86() {
  return llvm::Triple(llvm::sys::getProcessTriple()).isX86();
}

/// The C library does not know the caches of every processor.
static int64_t getCacheBytes(int name, int64_t typical) {
  int64_t bytes = sysconf(name);
  return bytes > 0 ? bytes : typical;
}

CPUTarget cpu::getTargetWith(const llvm::StringMap<bool> &features) {
  CPUTarget target;
  target.vectorBits = 128;
  target.vectorRegisters = isX86() ? 16 : 32;
  if (features.lookup("avx512f")) {
    target.vectorBits = 512;
    target.vectorRegisters = 32;
  } else if (features.lookup("avx")) {
    target.vectorBits = 256;
  }
  target.l1Bytes = 32 * kKiB;
  target.l2Bytes = 512 * kKiB;
  target.hasFMA = !isX86() || features.lookup("fma");
  target.hasBF16Dot = features.lookup("avx512bf16");
  return target;
}

CPUTarget cpu::getHostTarget() {
  CPUTarget host = getTargetWith(llvm::sys::getHostCPUFeatures());
  host.l1Bytes = getCacheBytes(_SC_LEVEL1_DCACHE_SIZE, host.l1Bytes);
  host.l2Bytes = getCacheBytes(_SC_LEVEL2_CACHE_SIZE, host.l2Bytes);
  return host;
}

namespace {
/// A size of a target, with the name of its option and its range.
struct Limit {
  int64_t CPUTarget::*field;
  StringLiteral name;
  int64_t low, high;
};
} // namespace

constexpr Limit kLimits[] = {
    {&CPUTarget::vectorBits, "vector-bits", 64, 2048},
    {&CPUTarget::vectorRegisters, "vector-registers", 8, 64},
    {&CPUTarget::l1Bytes, "l1-bytes", 4 * kKiB, kGiB},
    {&CPUTarget::l2Bytes, "l2-bytes", 4 * kKiB, kGiB}};

CPUTarget cpu::completeTarget(CPUTarget target) {
  static const CPUTarget host = getHostTarget();
  for (auto [field, name, low, high] : kLimits)
    if (target.*field == 0)
      target.*field = std::clamp(host.*field, low, high);
  if (!target.hasFMA)
    target.hasFMA = host.hasFMA;
  return target;
}

LogicalResult cpu::verifyTarget(const CPUTarget &target, Location loc) {
  for (auto [field, name, low, high] : kLimits)
    if (target.*field < low || target.*field > high)
      return emitError(loc) << name << " must be from " << low << " to " << high
                            << ", but is " << target.*field;
  if (!llvm::isPowerOf2_64(target.vectorBits))
    return emitError(loc) << "vector-bits must be a power of two, but is "
                          << target.vectorBits;
  return success();
}
