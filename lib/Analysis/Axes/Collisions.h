// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The warning `collision`: a factor that a reshape split from an axis is later
// used as a named axis that stood beside it. At equal sizes, only this sees a
// reshape in place of a transpose.

#ifndef NAMED_LIB_ANALYSIS_AXES_COLLISIONS_H
#define NAMED_LIB_ANALYSIS_AXES_COLLISIONS_H

#include "Axes/State.h"

namespace mlir::named::detail {

class AxisInference;
struct Report;

/// The reshape that a part comes from.
struct Split {
  Site site;
  /// The operand, and its factor that was split.
  ArrayRef<Factors> dims;
  const Factor *source;
  /// Of the part.
  int64_t size;
};

/// A reshape that gives another dimension the size of `axis`.
struct SizeCollision {
  Site site;
  ArrayRef<Factors> operand;
  const Factor *axis;
  /// If it merges: the factor before `axis`, which takes its place.
  const Factor *heads;
  unsigned position;
  /// The operand's dimensions, before the mistake has spread names to them.
  std::string shown = {};
};

class Collisions {
public:
  explicit Collisions(AxisInference &inference) : inference(inference) {}

  /// Records that the current op has made `parts` of `source`, one of `dims`.
  void addSplit(ArrayRef<Factors> dims, const Factor *source,
                ArrayRef<AxisId> parts);
  /// Records that `part`, one of `dim`, is about to meet `other`.
  void addMeeting(Factors dim, const Factor &part, const Factor &other);

  /// Records a likely mistake. If `awaited` is not empty, it counts only once a
  /// weight is applied along that dimension.
  void addSizeCollision(SizeCollision collision, Factors awaited);
  /// Records that the current op applies a weight along `dim`.
  void addProjection(Factors dim);

  void finish();

private:
  struct Meeting {
    Site site;
    const Split *split;
    Factors dim;
    const Factor *part, *other;
    /// What `other` was, or was a part of, when they met; perhaps null.
    StringAttr label;
  };

  const Factor *findSibling(const Meeting &meeting) const;
  void explain(ArrayRef<Meeting> found, Report &report) const;

  void check(const SizeCollision &collision);

  AxisInference &inference;
  std::vector<Meeting> meetings;
  std::vector<SizeCollision> sizeCollisions;
  /// By the event that merged the awaited dimension.
  DenseMap<const Event *, SizeCollision> waiting;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_COLLISIONS_H
