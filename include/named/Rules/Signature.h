// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The one description of an op that verification and lowering both read.

#ifndef NAMED_RULES_SIGNATURE_H
#define NAMED_RULES_SIGNATURE_H

#include "named/Rules/Dims.h"

#include <memory>

namespace mlir::named {

/// An integer that is either known, or the value of an `index` operand.
struct Extent {
  int64_t value = ShapedType::kDynamic;
  std::optional<unsigned> operand = std::nullopt;
};

enum class AxisKind : uint8_t {
  /// Each point is computed independently.
  Parallel,
  /// The points are combined into one.
  Reduced,
  /// The op needs the whole axis, in order, as a scan or a sort does.
  Whole,
  /// A data-dependent size: the axis indexes only results.
  Counted,
};

/// One dimension of an op's iteration space.
struct Axis {
  AxisKind kind = AxisKind::Parallel;
  /// With neither a value nor an operand, the size follows at run time from the
  /// operand dimensions that the axis indexes.
  Extent size;
  /// Whether the op has no result for size 0.
  bool needsElement = false;
};

/// The points `start:stop:step` of a dimension, as Python counts them: negative
/// bounds are from the end, and bounds outside the dimension are clamped.
struct Window {
  Extent start{0};
  Extent stop{std::numeric_limits<int64_t>::max()};
  int64_t step = 1;
  /// Nothing is clamped: the start, and as many points as the axis is given,
  /// must lie inside the dimension.
  bool exact = false;

  /// Where the static `bound` lies in a dimension of the static `size`.
  static int64_t place(int64_t bound, int64_t size) {
    return std::clamp<int64_t>(bound < 0 ? bound + size : bound, 0, size);
  }
};

/// A sliding window, as in pooling and convolution, whose elements are its
/// *taps*. Tap `t` of window `w` is at `w * stride + t * dilation -
/// padding`, which may lie outside the dimension.
struct Slide {
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;
  /// Whether the last window may reach past the padding, if it starts before
  /// it.
  bool ceil = false;

  /// The span of a window, with its dilation.
  int64_t getReach(int64_t taps) const { return (taps - 1) * dilation + 1; }

  /// A dimension has `(size - margin) / stride + 1` windows. Its size must be
  /// at least the margin, and over 0.
  int64_t getMargin(int64_t taps) const {
    int64_t margin = getReach(taps) - 2 * padding;
    return ceil ? std::max(margin - stride, -padding) + 1 : margin;
  }
};

/// How the axes index one dimension of an operand or result.
struct Index {
  enum Kind : uint8_t {
    /// Size 1 and no axis: broadcast in an operand, inserted in a result.
    Unit,
    /// The axis `axis`, at its size.
    Plain,
    /// The row-major product of `count` axes from `axis` on.
    Product,
    /// `count` axes from `axis` on, laid end to end.
    Concat,
    /// The axis `axis` runs over `Signature::windows[window]`. It is as long as
    /// the shortest of its windows.
    Windowed,
    /// No axis: the one point at the start of `Signature::windows[window]`,
    /// which must lie inside the dimension.
    Point,
    /// The axis `axis` runs over the windows of `Signature::slides[window]`,
    /// and the next one over their taps. Those of a convolution may be dynamic,
    /// and its padding `kSamePadding`.
    Sliding,
  };

  Kind kind = Unit;
  unsigned axis = 0;
  unsigned count = 1;
  unsigned window = 0;

  static Index plain(unsigned axis) { return {Plain, axis}; }
};

/// A dimension of a result. Its name and its index flow
/// separately: a dimension that `keepdim` keeps has a source but no axis.
struct ResultDim {
  Index index;
  StringAttr name = {};
  /// The operand dimension whose name this one takes, if that has one. Without
  /// a source, the op itself gives the name.
  std::optional<OperandDim> source = std::nullopt;
  /// Whether the op asks for no name, so that the result type may not add one.
  bool staysUnnamed = false;
  /// Whether alignment inserted it, in place of a dimension that the operand
  /// lacks. It has size 1, and is meant to be broadcast.
  bool isPlaceholder = false;
};

/// Two operand dimensions that an op treats as the same.
struct Tie {
  OperandDim first, second;
  /// Different names on a loose tie are a warning. On any other they are an
  /// error, and there is no signature.
  bool loose = false;
};

/// An operand dimension for which the op itself has a name.
struct Expectation {
  OperandDim dim;
  StringAttr name;
};

/// An operand dimension that is read at the positions in the operand `index`.
struct IndexedDim {
  OperandDim dim;
  unsigned index;
};

/// The terms in which messages refer to an op's operands and results.
struct Roles {
  struct Role {
    /// In place of "operand #0" or, for a result, of "its type".
    std::string title;
    /// For any message that mentions it; may be empty.
    std::string note = {};
  };
  SmallVector<Role, 0> operands, results;
};

/// What an op does with the dimensions of particular operands.
struct Signature {
  SmallVector<Axis, 4> axes;
  SmallVector<Window, 0> windows;
  SmallVector<Slide, 0> slides;
  SmallVector<SmallVector<Index, 4>, 2> operands;
  SmallVector<SmallVector<ResultDim, 4>, 1> results;
  SmallVector<Tie, 4> ties;
  /// Each of these dimensions has the expected name, or none.
  SmallVector<Expectation, 0> expectations;
  SmallVector<IndexedDim, 0> lookups;
  /// A dimension, and one that is written into a range of it.
  std::optional<Tie> update;
  /// For all operands and results, or null.
  std::shared_ptr<const Roles> roles;
  /// Whether naming an unnamed operand dimension could change the results'
  /// sizes or order, rather than only add names to them.
  bool provisional = false;

  /// The size of a result dimension.
  int64_t getSize(const Index &index) const;
  Dims getResultDims(unsigned result) const;
};

} // namespace mlir::named

#endif // NAMED_RULES_SIGNATURE_H
