// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The axes of a program, as classes of a union-find, and how they are related.

#ifndef NAMED_LIB_ANALYSIS_AXES_AXISGRAPH_H
#define NAMED_LIB_ANALYSIS_AXES_AXISGRAPH_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/Support/Allocator.h"

namespace mlir::named::detail {

struct Event;
struct Split;

/// A member of a class of axes. 0 is none.
using AxisId = unsigned;
using AxisList = SmallVector<AxisId, 4>;

/// The most factors that one dimension is followed as.
constexpr unsigned kMaxFactors = 16;
/// The most axes that one query visits. Links may form cycles and long chains.
constexpr unsigned kMaxVisits = 64;

/// What is known of a class of axes. Its size is dynamic or over 1.
struct AxisInfo {
  enum Flag : uint8_t {
    /// It comes from an input or a weight, and not from an index or a fill.
    Feature = 1,
    /// It comes from an unnamed argument.
    Weight = 2,
    Padded = 4,
    /// A reshape has split it, so that its parts become the whole again.
    Reshaped = 8,
    /// It is a part of differently named axes.
    SharedPart = 16,
    /// Its parts are shared with another class.
    Sealed = 32,
    /// It is one of the two that a convolution slid along.
    Spatial = 64,
  };

  int64_t size = 0;
  StringAttr name = {};
  /// Where it got that name.
  const Event *naming = nullptr;
  /// The reshape that made it, or the axis that it comes from.
  const Split *split = nullptr;
  /// Its factors, the slowest first.
  ArrayRef<AxisId> parts = {};
  /// The dimension that it was derived from, whose names it holds weakly.
  ArrayRef<AxisId> parents = {};
  /// An axis that it is a factor of, with its stride and place there.
  int64_t stride = 1;
  AxisId whole = 0;
  uint8_t place = 0;
  uint8_t flags = 0;
  /// How many derivations lie behind it.
  uint8_t depth = 0;
  /// An axis of the same size that it was copied from.
  AxisId original = 0;

  bool isDynamic() const { return ShapedType::isDynamic(size); }
  bool has(Flag flag) const { return flags & flag; }
};

/// Why two dimensions cannot be the same.
struct Mismatch {
  /// Two axes with different names, or one axis in two places.
  AxisId first, second;
  bool isReordering;
  /// Whether both are factors of the dimensions that have their own names.
  bool isCertain;
};

class AxisGraph {
public:
  AxisGraph() { add(1); }

  AxisId add(int64_t size, uint8_t flags = 0);
  /// An axis with the weak names of `parents`.
  AxisId derive(ArrayRef<AxisId> parents, int64_t size);
  /// An unnamed axis that is otherwise like `axis`, and may meet other names.
  AxisId copy(AxisId axis);
  /// An unnamed axis that is the product of `parts`.
  AxisId wrap(ArrayRef<AxisId> parts);

  AxisId find(AxisId axis) const;
  /// References stay valid, but after `unify` may no longer be the class's.
  AxisInfo &operator[](AxisId axis) { return *infos[find(axis)]; }
  const AxisInfo &operator[](AxisId axis) const { return *infos[find(axis)]; }
  size_t size() const { return links.size(); }

  /// The product of the sizes; dynamic if one is, or if it overflows.
  int64_t getSize(ArrayRef<AxisId> axes) const;
  /// Whether two axes are known to have one size when the program runs.
  bool haveSameSize(AxisId a, AxisId b) const;

  /// Whether two axes have one size, and are or come from the same axis.
  bool areRelated(AxisId a, AxisId b) const;

  /// Its own name, or the weak one of the one axis that it is derived from.
  StringAttr getLabel(AxisId axis) const;
  /// The label of the nearest axis that has one, among it and its wholes.
  StringAttr getWholeLabel(AxisId axis) const;
  /// Adds its name, or else the names of its parents, or else of its parts.
  void addNames(AxisId axis, SmallVectorImpl<StringAttr> &names) const;
  /// Calls `visit` for `axis`, and for its parts while that returns true.
  void forEachPart(AxisId axis, function_ref<bool(AxisId)> visit) const;

  /// Makes `parts` factors of `whole`. They become its parts if it has none.
  void link(AxisId whole, ArrayRef<AxisId> parts);
  /// The parts of `axis`. A named axis may be split in several ways, as into
  /// heads and into groups, so it gives copies that hold their names weakly.
  ArrayRef<AxisId> open(AxisId axis);
  /// The axis that a reshape split into a run of `axes` from `first` on, if
  /// that is unambiguous.
  AxisId findWhole(ArrayRef<AxisId> axes, size_t first) const;

  /// Finds an axis that the two dimensions have in different places.
  std::optional<Mismatch> findReordering(ArrayRef<AxisId> x,
                                         ArrayRef<AxisId> y) const;
  /// Unifies two dimensions factor by factor, as far as their sizes allow.
  std::optional<Mismatch> unify(ArrayRef<AxisId> x, ArrayRef<AxisId> y);

  ArrayRef<AxisId> keep(ArrayRef<AxisId> axes) { return axes.copy(allocator); }

private:
  std::optional<Mismatch> join(AxisId a, AxisId b, unsigned depth);
  std::optional<Mismatch> walk(ArrayRef<AxisId> x, ArrayRef<AxisId> y,
                               unsigned depth);
  std::optional<Mismatch> walkStatic(ArrayRef<AxisId> x, ArrayRef<AxisId> y,
                                     unsigned depth);

  mutable std::vector<AxisId> links;
  std::vector<uint8_t> ranks;
  std::vector<AxisInfo *> infos;
  llvm::BumpPtrAllocator allocator;
};

/// `a * b`, which is dynamic if one of them is, or if it overflows.
int64_t multiplyOrDynamic(int64_t a, int64_t b);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_AXISGRAPH_H
