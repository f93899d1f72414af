// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops in terms of simpler ones.
//
// A *composite* op is defined by its decomposition into *core* ops, which are
// those with a lowering. A few core ops have a decomposition too, for the
// transformations that have no rule for them.

#ifndef NAMED_TRANSFORMS_DECOMPOSE_DECOMPOSITIONS_H
#define NAMED_TRANSFORMS_DECOMPOSE_DECOMPOSITIONS_H

#include "named/Builder/OpView.h"

namespace mlir::named {

bool isComposite(OperationName name);
bool hasDecomposition(OperationName name);

/// Why a core op that has a decomposition is not composite; otherwise empty.
StringRef getReasonForLowering(OperationName name);

/// Computes the one result of the op, in its type. The decomposition of a core
/// op may include that op, but with fewer operands or clauses, or on constants.
TensorExpr decompose(OpView &view);

/// Replaces the uses of the composite `op`, whose types write their names, by
/// core ops ahead of it. Returns the new ops, with each before its users.
FailureOr<SmallVector<Operation *>> replaceComposite(Operation *op);

/// The index of a `named.lookup` as a vector, with no negative entry in range.
TensorExpr getFlatIndex(const OpView &view);

/// For a `named.lookup` by its flat `index`: where `padding_idx` is read, and
/// for `scale_grad_by_freq` how often each entry occurs. Both broadcast over
/// the rows that are read, and are empty without their clause.
TensorExpr findPadding(const OpView &view, TensorExpr index);
TensorExpr countUses(const OpView &view, TensorExpr index);

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_DECOMPOSE_DECOMPOSITIONS_H
