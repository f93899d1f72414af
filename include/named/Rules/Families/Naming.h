// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that set names or reorder dimensions.

#ifndef NAMED_RULES_FAMILIES_NAMING_H
#define NAMED_RULES_FAMILIES_NAMING_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Sets the names to `names`, where an ellipsis keeps those that it covers.
RuleOr<Signature> renameRule(ArrayRef<Dims> operands,
                             ArrayRef<StringAttr> names);

/// Sets the names of the dimensions `from` to `to`, simultaneously.
RuleOr<Signature> renameRule(ArrayRef<Dims> operands, ArrayRef<DimRef> from,
                             ArrayRef<StringAttr> to);

/// As `renameRule`, but a name that is there must stay.
RuleOr<Signature> refineRule(ArrayRef<Dims> operands,
                             ArrayRef<StringAttr> names);

/// Permutes into `order`, with a size-1 dimension for each new name. An
/// ellipsis stands for the unlisted dimensions.
RuleOr<Signature> alignToRule(ArrayRef<Dims> operands,
                              ArrayRef<StringAttr> order);

/// Aligns operand 0 to the names of operand 1.
RuleOr<Signature> alignAsRule(ArrayRef<Dims> operands);

/// Permutes into `order`, which lists each dimension once. The name `kWildcard`
/// inserts a dimension of size 1.
RuleOr<Signature> permuteRule(ArrayRef<Dims> operands, ArrayRef<DimRef> order);

/// Swaps the two dimensions `dims`.
RuleOr<Signature> transposeRule(ArrayRef<Dims> operands, ArrayRef<DimRef> dims);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_NAMING_H
