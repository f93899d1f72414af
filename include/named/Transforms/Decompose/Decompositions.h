// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops in terms of simpler ones, for a transformation that has no rule for them.

#ifndef NAMED_TRANSFORMS_DECOMPOSE_DECOMPOSITIONS_H
#define NAMED_TRANSFORMS_DECOMPOSE_DECOMPOSITIONS_H

#include "named/Builder/OpView.h"

namespace mlir::named {

bool hasDecomposition(OperationName name);

/// Computes the one result of the op, in its type. The new ops may include the
/// op itself, but then with fewer operands or clauses, or on constants.
TensorExpr decompose(OpView &view);

/// The index of a `named.lookup` as a vector, with no negative entry in range.
TensorExpr getFlatIndex(const OpView &view);

/// For a `named.lookup` by its flat `index`: where `padding_idx` is read, and
/// for `scale_grad_by_freq` how often each entry occurs. Both broadcast over
/// the rows that are read, and are empty without their clause.
TensorExpr findPadding(const OpView &view, TensorExpr index);
TensorExpr countUses(const OpView &view, TensorExpr index);

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_DECOMPOSE_DECOMPOSITIONS_H
