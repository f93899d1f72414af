// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Plans strided copies, and runs them on the host.

#include "named/Runtime/Strides.h"

#include "named/Runtime/DLPack.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

using namespace mlir::named::runtime;
using Loop = CopyPlan::Loop;

/// The side of a tile of a transposition, in elements.
constexpr int64_t kTile = 32;

CopyPlan::CopyPlan(const NamedTensor &target, const NamedTensor &source)
    : to(getData(target)), from(getData(source)),
      elementBytes(target.dtype.bits / 8) {
  std::vector<Loop> dims;
  int64_t dense = 1;
  for (int32_t dim = target.ndim; dim-- > 0; dense *= target.shape[dim]) {
    if (target.shape[dim] == 1)
      continue;
    auto getStep = [&](const NamedTensor &tensor) {
      return (tensor.strides ? tensor.strides[dim] : dense) * elementBytes;
    };
    Loop loop{target.shape[dim], getStep(target), getStep(source)};
    if (loop.toStep < 0) {
      to += (loop.size - 1) * loop.toStep;
      from += (loop.size - 1) * loop.fromStep;
      loop = {loop.size, -loop.toStep, -loop.fromStep};
    }
    dims.push_back(loop);
  }
  std::sort(dims.begin(), dims.end(),
            [](Loop lhs, Loop rhs) { return lhs.toStep > rhs.toStep; });
  for (Loop loop : dims) {
    if (!loops.empty() && loops.back().toStep == loop.size * loop.toStep &&
        loops.back().fromStep == loop.size * loop.fromStep) {
      loop.size *= loops.back().size;
      loops.pop_back();
    }
    loops.push_back(loop);
  }
  if (loops.empty())
    loops.push_back({1, elementBytes, elementBytes});
}

bool CopyPlan::isOneRun() const {
  return loops.size() == 1 && loops[0].toStep == elementBytes &&
         loops[0].fromStep == elementBytes;
}

/// `Bytes` is `bytes` where that is small, so that each copy is one move.
template <int64_t Bytes>
static void copyPlane(char *__restrict to, const char *__restrict from,
                      Loop rows, Loop columns, int64_t bytes) {
  // Constant steps let the compiler use vectors.
  auto copy = [&](int64_t toStep,
                  int64_t fromStep) __attribute__((always_inline)) {
    for (int64_t row = 0; row < rows.size; ++row)
      for (int64_t column = 0; column < columns.size; ++column)
        std::memcpy(to + row * rows.toStep + column * toStep,
                    from + row * rows.fromStep + column * fromStep,
                    Bytes ? Bytes : bytes);
  };
  if (!Bytes || columns.toStep != Bytes)
    copy(columns.toStep, columns.fromStep);
  else if (columns.fromStep == 0)
    copy(Bytes, 0);
  else if (columns.fromStep == -Bytes)
    copy(Bytes, -Bytes);
  else
    copy(Bytes, columns.fromStep);
}

/// Calls `body(to, from)` at each point of the loops from `first` to `end`.
template <typename Body>
static void forEachPoint(const Loop *first, const Loop *end, char *to,
                         const char *from, const Body &body) {
  if (first == end)
    return body(to, from);
  for (int64_t index = 0; index < first->size; ++index)
    forEachPoint(first + 1, end, to + index * first->toStep,
                 from + index * first->fromStep, body);
}

void CopyPlan::runOnHost() const {
  if (isOneRun()) {
    std::memcpy(to, from, loops[0].size * elementBytes);
    return;
  }
  std::vector<Loop> outer = loops;
  int64_t bytes = elementBytes;
  if (outer.back().toStep == bytes && outer.back().fromStep == bytes) {
    bytes *= outer.back().size;
    outer.pop_back();
  }
  Loop columns = outer.back();
  outer.pop_back();

  // If another loop moves through the source in smaller steps, then tiles of
  // the two use each cache line of both tensors while it is at hand.
  auto getDistance = [](Loop loop) {
    return loop.fromStep ? std::abs(loop.fromStep) : INT64_MAX;
  };
  auto nearest =
      std::min_element(outer.begin(), outer.end(), [&](Loop lhs, Loop rhs) {
        return getDistance(lhs) < getDistance(rhs);
      });
  Loop rows{1, 0, 0};
  bool isTiled = false;
  if (!outer.empty()) {
    isTiled = getDistance(*nearest) < std::abs(columns.fromStep);
    auto chosen = isTiled ? nearest : outer.end() - 1;
    rows = *chosen;
    outer.erase(chosen);
  }
  int64_t height =
      isTiled ? kTile * kTile / std::min(kTile, columns.size) : rows.size;
  int64_t width =
      isTiled ? kTile * kTile / std::min(kTile, rows.size) : columns.size;

  auto *copy = bytes == 1    ? copyPlane<1>
               : bytes == 2  ? copyPlane<2>
               : bytes == 4  ? copyPlane<4>
               : bytes == 8  ? copyPlane<8>
               : bytes == 16 ? copyPlane<16>
                             : copyPlane<0>;
  auto copyTiles = [&](char *to, const char *from) {
    for (int64_t row = 0; row < rows.size; row += height)
      for (int64_t column = 0; column < columns.size; column += width)
        copy(to + row * rows.toStep + column * columns.toStep,
             from + row * rows.fromStep + column * columns.fromStep,
             {std::min(height, rows.size - row), rows.toStep, rows.fromStep},
             {std::min(width, columns.size - column), columns.toStep,
              columns.fromStep},
             bytes);
  };
  forEachPoint(outer.data(), outer.data() + outer.size(), to, from, copyTiles);
}
