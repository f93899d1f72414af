// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loops over single elements, for what linalg cannot express: scans, merges
// and scatters.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_ELEMENTLOOPS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_ELEMENTLOOPS_H

#include "OpLowering.h"

namespace mlir::named {

/// The `index` along each of some axes.
using Point = llvm::SmallDenseMap<unsigned, Value, 4>;

/// In a kernel's body: the point that its `loops` are at.
Point getPoint(Scalars &s, const Axes &loops);

/// `point`, moved to `index` along `axis`.
Point moveTo(Point point, unsigned axis, Value index);

/// The element of `view` at `point`, which must lie inside it, in its compute
/// type.
Value read(const OpLowering &l, Scalars &s, const View &view,
           const Point &point);

/// The tensor of `view`, with `value`, of its compute type, at `point`.
Value write(const OpLowering &l, Scalars &s, const View &view,
            const Point &point, Value value);

/// The row-major position of `point` along `axes`.
Value ravel(const OpLowering &l, Scalars &s, const Point &point,
            const Axes &axes);

/// `point`, moved along `axes`, of which there are some, to the row-major
/// `position`.
Point unravel(const OpLowering &l, Scalars &s, Point point, const Axes &axes,
              Value position);

/// An `scf.forall` over `axes`, in which each iteration writes a range of one
/// line of each output. The outputs have the same axes, among them `along`. An
/// iteration has all of any other that is not the loop's.
class LineLoop {
public:
  LineLoop(OpLowering &l, const Axes &axes, ArrayRef<View> outputs,
           unsigned along);

  /// The range that this iteration owns in each output. Ranges may overlap only
  /// where they get the same elements.
  SmallVector<Value, 2> take(OpFoldResult offset, OpFoldResult size);

  /// `range`, with the element `index` from its start set to `value`, which is
  /// of the compute type.
  Value write(Scalars &s, Value range, Value index, Value value) const;

  /// Puts `ranges` where they were taken from, and returns the outputs.
  SmallVector<View, 2> finish(ValueRange ranges);

  /// Builds in the loop's body.
  OpBuilder builder;
  /// Arithmetic on `index` values there.
  Scalars indices;
  Point point;

private:
  OpLowering &l;
  SmallVector<View, 2> outputs;
  unsigned along;
  Operation *loop;
  SmallVector<OpFoldResult> offsets, extents, steps;
};

/// Gives the total after the element at a point, from the total before it.
using ScanStep = function_ref<Value(Scalars &, const Point &, Value)>;

/// The tensor of `element` over `axes` that holds the running totals along
/// `along`, starting from `init`, which may be a wider float. The GPU spreads a
/// line over threads if `step` ends in an associative op, which alone uses the
/// total.
View scan(OpLowering &l, const Axes &axes, unsigned along, Type element,
          Value init, ScanStep step);

/// For each point of `axes`: the last index up to it along `along` at which
/// `holds`, or else 0, as an i64.
View findLast(OpLowering &l, const Axes &axes, unsigned along,
              function_ref<Value(Scalars &, const Point &)> holds);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_ELEMENTLOOPS_H
