// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds an axis that two dimensions have at different strides.

#include "Axes/AxisGraph.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

constexpr int64_t kDynamic = ShapedType::kDynamic;

namespace {
/// Where an axis, or a range of its strides, lies in a dimension.
struct Occurrence {
  AxisId axis;
  /// Axes with a label are the same if that is, and others if their class is.
  StringAttr label;
  int64_t size;
  /// Its points of the strides `low` up to `high` have the stride `offset` on.
  int64_t low, high, offset;
  /// Whether this is a whole factor of the dimension with its own name.
  bool isCertain;

  bool isWhole() const { return low == 1 && high == size; }
  bool isOf(const Occurrence &other) const {
    return label ? label == other.label : axis == other.axis;
  }
};
using Occurrences = SmallVector<Occurrence, 8>;
} // namespace

static void addWithParts(const AxisGraph &graph, ArrayRef<AxisId> axes,
                         int64_t offset, bool isFactor, Occurrences &found) {
  for (AxisId axis : llvm::reverse(axes)) {
    if (found.size() >= kMaxVisits)
      return;
    const AxisInfo &info = graph[axis];
    found.push_back({graph.find(axis), graph.getLabel(axis), info.size, 1,
                     info.size, offset, isFactor && info.name});
    addWithParts(graph, info.parts, offset, /*isFactor=*/false, found);

    int64_t low = 1;
    for (const AxisInfo *part = &info;
         isFactor && !part->name && part->whole && found.size() < kMaxVisits;
         part = &graph[part->whole]) {
      low = multiplyOrDynamic(low, part->stride);
      if (low == kDynamic || info.isDynamic())
        break;
      found.push_back({graph.find(part->whole), graph.getLabel(part->whole),
                       graph[part->whole].size, low,
                       multiplyOrDynamic(low, info.size), offset, false});
    }
    offset = multiplyOrDynamic(offset, info.size);
  }
}

/// The fastest comes first. An axis that is there twice, as in a flattened
/// table of pairs, could match either way, and is left out.
static Occurrences findOccurrences(const AxisGraph &graph,
                                   ArrayRef<AxisId> axes) {
  Occurrences all;
  addWithParts(graph, axes, 1, /*isFactor=*/true, all);
  return llvm::filter_to_vector<8>(all, [&](const Occurrence &one) {
    return llvm::none_of(all, [&](const Occurrence &other) {
      return &one != &other && one.isOf(other) &&
             (one.size != other.size || one.isWhole() || other.isWhole() ||
              (one.low < other.high && other.low < one.high));
    });
  });
}

static bool haveOtherStrides(const Occurrence &a, const Occurrence &b) {
  if (a.size != b.size || a.size == kDynamic ||
      (!(a.isWhole() && b.isWhole()) && (a.high <= b.low || b.high <= a.low)))
    return false;
  int64_t first = multiplyOrDynamic(a.offset, b.low);
  int64_t second = multiplyOrDynamic(b.offset, a.low);
  return first != kDynamic && second != kDynamic && first != second;
}

std::optional<Mismatch> AxisGraph::findReordering(ArrayRef<AxisId> x,
                                                  ArrayRef<AxisId> y) const {
  auto isPlain = [&](ArrayRef<AxisId> axes) {
    return axes.size() == 1 && (*this)[axes[0]].parts.empty();
  };
  if (isPlain(x) && isPlain(y))
    return std::nullopt;
  int64_t sizeX = getSize(x), sizeY = getSize(y);
  if (sizeX != sizeY && sizeX != kDynamic && sizeY != kDynamic)
    return std::nullopt;

  Occurrences own = findOccurrences(*this, x);
  Occurrences theirs = findOccurrences(*this, y);
  const Occurrence *previous = nullptr;
  for (const Occurrence &a : own) {
    for (const Occurrence &b : theirs) {
      if (!a.isOf(b))
        continue;
      // Dynamic sizes leave only the order of the names.
      bool isOrdered = a.label && a.isWhole() && b.isWhole() &&
                       (*this)[a.axis].parts.empty() &&
                       (*this)[b.axis].parts.empty();
      if (haveOtherStrides(a, b) || (isOrdered && previous && &b < previous))
        return Mismatch{a.axis, b.axis, /*isReordering=*/true,
                        a.isCertain && b.isCertain};
      if (isOrdered)
        previous = &b;
    }
  }
  return std::nullopt;
}
