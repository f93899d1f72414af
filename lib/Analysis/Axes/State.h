// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What axis inference knows of each tensor. All of it is immutable, and lives
// as long as the inference.

#ifndef NAMED_LIB_ANALYSIS_AXES_STATE_H
#define NAMED_LIB_ANALYSIS_AXES_STATE_H

#include "Axes/AxisGraph.h"
#include "Program.h"

namespace mlir::named::detail {

struct Pick;
struct TensorState;

/// One walk through a body: a function has one for each call.
struct Expansion {
  const Instance *instance;
  const Expansion *caller;
  Operation *call;
  /// Numbers the entry function that it belongs to.
  unsigned root;
  /// By `Slot::number`; null for a value that nothing has mentioned.
  MutableArrayRef<const TensorState *> states;
  /// Whether a backward pass has called it.
  bool isBackward = false;
};

/// An op in one expansion.
struct Site {
  Operation *op = nullptr;
  const Expansion *expansion = nullptr;
  /// Its place in the walk.
  unsigned time = 0;
};

/// Something that happened to a dimension, for the notes of a finding.
struct Event {
  enum Kind : uint8_t {
    Named,
    Moved,
    /// A reshape split or merged others, and left it where it was.
    Kept,
    Split,
    Merged,
    Resized,
    Broadcast,
    /// A contraction brought it in from a weight.
    Introduced,
    Masked,
    Normalized,
    /// Alignment inserted it, with size 1.
    Inserted,
  };

  Kind kind;
  Site site;
  const Event *previous = nullptr;
  /// For `Named`. The value is null for a name on a function or a global.
  StringAttr name = {};
  Value value = {};
};

/// An axis in one dimension of one tensor. A tensor may have an axis twice, so
/// these facts are not the class's.
struct Factor {
  enum Flag : uint8_t {
    /// The tensor is constant along it.
    Uniform = 1,
    /// So is that part of the tensor that depends on arguments.
    Flat = 2,
    /// Only constants have it. CSE shares those between unrelated places.
    Loose = 4,
    /// It is an argument's, and has not been used yet.
    Unbound = 8,
    /// A mask varies along it.
    Masked = 16,
    /// Its softmax has been through a contraction that kept it.
    Applied = 32,

    Copy = Uniform | Flat | Loose,
  };

  AxisId axis;
  uint8_t flags = 0;
  /// The latest event.
  const Event *trail = nullptr;
  /// The softmax that normalised it.
  const Event *softmax = nullptr;

  bool has(Flag flag) const { return flags & flag; }
  /// The time of the latest event, or 0 if that only named it.
  unsigned getLastChange() const {
    return trail && trail->kind != Event::Named ? trail->site.time : 0;
  }
};

/// A dimension, as its factors with the slowest first. One of size 0 or 1 has
/// none: it has no order, and may be broadcast to anything.
using Factors = ArrayRef<Factor>;
using FactorList = SmallVector<Factor, 4>;

inline AxisList getAxes(Factors factors) {
  return llvm::map_to_vector<4>(factors, std::mem_fn(&Factor::axis));
}

/// Whether some factor of `dim` lacks `unless`.
inline bool varies(Factors dim, Factor::Flag unless = Factor::Uniform) {
  return llvm::any_of(dim, [&](const Factor &f) { return !f.has(unless); });
}

/// What the warnings about softmax and sums need to know of a tensor's values.
struct ValueFacts {
  /// The exponential that it is, or that it is a sum of.
  const Event *exp = nullptr, *total = nullptr;
  /// For a sum: the dimensions that it ran over. For a product: those that only
  /// its first factor has. Then those that only the second has.
  uint64_t dims = 0, otherDims = 0;
  bool isProduct = false;
};

struct TensorState {
  ArrayRef<Factors> dims;
  /// Whether it depends on no argument, and on nothing with a name.
  bool isConstant = false, isAnonymous = false;
  bool isMaskValue = false;
  /// Whether it is another tensor with a range overwritten.
  bool isUpdated = false;
  /// The weight that it is, or is a view of.
  Value weight = {};
  /// Its node in `Independence`; 0 unless examples may have met in it.
  unsigned mixing = 0;
  /// The one point of a dimension that it was computed from, if it was.
  const Pick *pick = nullptr;
  /// Of all such points the one that the fewest ops lead from, and how many.
  const Pick *nearest = nullptr;
  unsigned distance = 0;
  /// The dimension that a reduction took away, until others are added.
  Factors reduced = {};
  const ValueFacts *facts = nullptr;
  /// The op that applied a mask to it; the mask's own events precede that.
  const Event *mask = nullptr;
  /// Empty, or for each dimension the alignment that inserted it, or null.
  ArrayRef<const Event *> insertions = {};
  /// For index vectors that were concatenated: each coordinate.
  ArrayRef<const TensorState *> coordinates = {};
};

/// A tensor as one op uses it.
struct Operand {
  static constexpr unsigned kNoLoop = ~0U;

  const TensorState *state;
  /// Null for names that are only declared.
  Value value;
  SmallVector<Factors, 4> dims;
  /// For each dimension, the loop on which it meets others.
  SmallVector<unsigned, 4> loops;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_STATE_H
