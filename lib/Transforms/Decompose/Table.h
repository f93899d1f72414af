// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The table of decompositions.

#ifndef NAMED_LIB_TRANSFORMS_DECOMPOSE_TABLE_H
#define NAMED_LIB_TRANSFORMS_DECOMPOSE_TABLE_H

#include "named/Builder/OpView.h"

namespace mlir::named {

struct Decomposition {
  /// Gives the result, with any names and element type.
  std::function<TensorExpr(OpView &)> build;
  /// Why the op keeps a lowering of its own; empty for a composite op.
  StringRef reason = {};
};
using Decompositions = OpTable<Decomposition>;

void addComposites(Decompositions &table);
void addEmbeddingBag(Decompositions &table);
void addIndexingComposites(Decompositions &table);
void addInterpolations(Decompositions &table);
void addRandomComposites(Decompositions &table);
void addWindowComposites(Decompositions &table);

/// The positions that the attribute `name` of the op lists.
Positions getListedDims(const OpView &s, StringRef name = "dims");

/// The entries of `lists`, with the op's `index` operands for the dynamic ones.
Sizes getExtents(const OpView &s, ArrayRef<ArrayRef<int64_t>> lists);

/// The points `index` of `dim`. One out of range fails the call.
TensorExpr take(TensorExpr x, int64_t dim, TensorExpr index);

inline TensorExpr flattenAll(TensorExpr x) {
  return flatten(x, 0, x.getRank());
}

/// How often the vector `index` holds each position up to `size`.
TensorExpr countPositions(TensorExpr index, Size size);

/// Splits the row-major positions `flat` into one along each of `sizes`.
TensorExprs unravel(TensorExpr flat, ArrayRef<Size> sizes);

/// More points than any memory holds, yet a few such sizes have a sum.
constexpr int64_t kTooMany = int64_t(1) << 59;

/// The nearest number to `place` from 0 to `last`.
TensorExpr clampTo(TensorExpr place, TensorExpr last);

/// `x`, but the call fails unless all of `condition` holds. The message is the
/// name of the op and then `complaint`.
TensorExpr require(const OpView &s, TensorExpr x, TensorExpr condition,
                   StringRef complaint);

/// `x`, checked against the static sizes of the op's result. This is for sizes
/// that the signature cannot give, and which the conversion so leaves
/// unchecked.
TensorExpr checkResult(const OpView &s, TensorExpr x);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_DECOMPOSE_TABLE_H
