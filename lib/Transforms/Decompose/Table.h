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
void addIndexingComposites(Decompositions &table);
void addWindowComposites(Decompositions &table);

/// The positions that the attribute `name` of the op lists.
Positions getListedDims(const OpView &s, StringRef name = "dims");

/// The entries of `lists`, with the op's `index` operands for the dynamic ones.
Sizes getExtents(const OpView &s, ArrayRef<ArrayRef<int64_t>> lists);

/// The points `index` of `dim`. One out of range fails the call.
TensorExpr take(TensorExpr x, int64_t dim, TensorExpr index);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_DECOMPOSE_TABLE_H
