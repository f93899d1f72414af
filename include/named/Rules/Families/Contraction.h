// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of matmul and other contractions. Einsum.h has that of einsum.

#ifndef NAMED_RULES_FAMILIES_CONTRACTION_H
#define NAMED_RULES_FAMILIES_CONTRACTION_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// With more rows in either operand, Euclidean distances are by default
/// computed from a matmul, as in PyTorch.
constexpr int64_t kMaxRowsByDifferences = 25;

/// A dimension of each operand of a contraction. Without `rhs`, the right
/// operand's is the one that the same reference means.
struct DimPair {
  DimRef lhs;
  std::optional<DimRef> rhs;
};

/// NumPy's `matmul`. The summed dimensions are tied loosely.
RuleOr<Signature> matmulRule(ArrayRef<Dims> operands);

/// The `matmul` of operands 1 and 2, to which operand 0 is broadcast and added.
RuleOr<Signature> addmmRule(ArrayRef<Dims> operands);

/// Combines each row of operand 0 with each row of operand 1.
RuleOr<Signature> cdistRule(ArrayRef<Dims> operands);

/// Gives a vector, called `name` if that is not null, with an element for each
/// pair of rows of a matrix.
RuleOr<Signature> pdistRule(ArrayRef<Dims> operands, StringAttr name);

/// Sums over the pairs `over`, whose names may differ, and batches over
/// the pairs `batch`. The result has the left operand's remaining dimensions,
/// then the right one's.
RuleOr<Signature> tensordotRule(ArrayRef<Dims> operands, ArrayRef<DimPair> over,
                                ArrayRef<DimPair> batch);

/// `tensordotRule` on fully named operands, where the remaining dimensions that
/// share a name are the batch.
RuleOr<Signature> contractRule(ArrayRef<Dims> operands, ArrayRef<DimPair> over);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_CONTRACTION_H
