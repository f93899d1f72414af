// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads and writes at the places that index tensors give, at a cost that does
// not depend on the size of the indexed tensor.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_INDEXEDACCESS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_INDEXEDACCESS_H

#include "ElementLoops.h"

namespace mlir::named {

/// Operand 0 of an op, and an index into each of some of its axes. The indices
/// must have been checked.
class IndexedAccess {
public:
  /// With `wraps`, a negative index counts from the end.
  IndexedAccess(OpLowering &l, const Axes &indexed, ArrayRef<View> indices,
                bool wraps);

  /// `point`, moved along each indexed axis to where its index points.
  Point locate(Scalars &s, Point point) const;

  /// `point`, moved to the point of the listed axes whose row-major position is
  /// `place`.
  Point enumerate(Scalars &s, const Point &point, Value place) const;

  /// The indexed elements, with the axes of the result.
  View gather() const;

  /// The tensor after each element of `source` has replaced the one that it
  /// points to, or has been combined with it. They go in row-major order.
  View scatter(const View &source, Combine combine = nullptr) const;

  OpLowering &l;
  const View whole;
  const Axes indexed;
  /// The axes of a write along which only the indices and the source vary.
  Axes listed;

private:
  struct Window {
    SmallVector<OpFoldResult> offsets, sizes, steps;
    /// Without a tensor.
    View view;
  };

  Value toPosition(Scalars &s, Value index, unsigned axis) const;
  /// The slice that the indices select, if they are a single point.
  std::optional<Window> findWindow() const;

  SmallVector<View, 2> indices;
  bool wraps;
};

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_INDEXEDACCESS_H
