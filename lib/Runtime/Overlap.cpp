// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds out exactly whether strided tensors share memory.

#include "named/Runtime/DLPack.h"
#include "named/Runtime/Strides.h"

#include <numeric>

using namespace mlir::named;
using namespace mlir::named::runtime;
using Loop = CopyPlan::Loop;

/// Whether `holds` is true of the address at any point of the loops.
template <typename Test>
static bool isAnyAddress(const Loop *first, const Loop *end, uintptr_t address,
                         const Test &holds) {
  if (first == end)
    return holds(address);
  for (int64_t index = 0; index < (first->toStep ? first->size : 1); ++index)
    if (isAnyAddress(first + 1, end, address + index * first->toStep, holds))
      return true;
  return false;
}

bool runtime::overlapsItself(const NamedTensor &tensor) {
  if (isContiguous(tensor))
    return false;
  CopyPlan plan(tensor, tensor);
  // Only the loops up to the last that fails to step over those inside it can
  // meet. Slices and permutations have none.
  const Loop *end = plan.loops.data() + plan.loops.size(), *interleaved = end;
  int64_t span = plan.elementBytes, interleavedSpan = 0;
  for (const Loop *loop = end; loop != plan.loops.data();) {
    if ((--loop)->toStep == 0)
      return true;
    bool stepsOver = loop->toStep >= span;
    span += (loop->size - 1) * loop->toStep;
    if (!stepsOver) {
      interleaved = loop;
      interleavedSpan = span;
    }
  }
  if (interleaved == end)
    return false;
  std::vector<bool> isTaken(interleavedSpan / plan.elementBytes);
  return isAnyAddress(interleaved, end, 0, [&](uintptr_t offset) -> bool {
    std::vector<bool>::reference bit = isTaken[offset / plan.elementBytes];
    bit.flip();
    return !bit;
  });
}

/// Whether `holds` is true of any run of adjacent elements. Each comes with its
/// first address and its end.
template <typename Test>
static bool isAnyRun(const NamedTensor &tensor, const Test &holds) {
  CopyPlan plan(tensor, tensor);
  int64_t bytes = plan.elementBytes;
  if (plan.loops.back().toStep == bytes) {
    bytes *= plan.loops.back().size;
    plan.loops.pop_back();
  }
  return isAnyAddress(
      plan.loops.data(), plan.loops.data() + plan.loops.size(),
      reinterpret_cast<uintptr_t>(plan.to),
      [&](uintptr_t begin) { return holds(Extent{begin, begin + bytes}); });
}

bool runtime::overlap(const NamedTensor &first, const NamedTensor &second) {
  Extent a = *findExtent(first), b = *findExtent(second);
  Extent both{std::max(a.begin, b.begin), std::min(a.end, b.end)};
  if (both.begin >= both.end)
    return false;
  if (isContiguous(first) && isContiguous(second))
    return true;
  // No element starts or ends inside a unit.
  uintptr_t unit =
      std::gcd(std::max(a.begin, b.begin) - std::min(a.begin, b.begin),
               std::min(first.dtype.bits, second.dtype.bits) / 8);
  std::vector<bool> isTaken((both.end - both.begin) / unit);
  auto locate = [&](uintptr_t address) {
    return isTaken.begin() +
           static_cast<ptrdiff_t>(
               (std::clamp(address, both.begin, both.end) - both.begin) / unit);
  };
  isAnyRun(first, [&](Extent run) {
    std::fill(locate(run.begin), locate(run.end), true);
    return false;
  });
  return isAnyRun(second, [&](Extent run) {
    auto end = locate(run.end);
    return std::find(locate(run.begin), end, true) != end;
  });
}
