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

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_DECOMPOSE_TABLE_H
