// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that read or write through an index tensor or a mask.
//
// The dimension in `over` is needed whole, since any index may point anywhere
// in it. The index or mask is operand 1, unless a rule says otherwise.

#ifndef NAMED_RULES_FAMILIES_INDEXING_H
#define NAMED_RULES_FAMILIES_INDEXING_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Puts the dimensions of the index in place of the one in `over`, of which
/// `padding` must be a position.
RuleOr<Signature> lookupRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                             std::optional<int64_t> padding);

/// The dimension in `over` keeps its name and takes the length of the index,
/// which has rank 0 or 1.
RuleOr<Signature> indexSelectRule(ArrayRef<Dims> operands,
                                  ArrayRef<DimRef> over);

/// An index of the input's rank matches its other dimensions by position. One
/// of lower rank matches those in `batch`, by default those with its names, and
/// the dimension in `over` then leaves the result.
RuleOr<Signature> gatherRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                             std::optional<ArrayRef<DimRef>> batch);

/// Unifies as `pointwiseRule`, then gives one unnamed dimension of
/// data-dependent size.
RuleOr<Signature> maskedSelectRule(ArrayRef<Dims> operands);

/// Keeps exactly the dimensions of operand 0. Along the one in `over`, the
/// index and the source, operand 2, match each other; along the rest, all do.
RuleOr<Signature> scatterRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// As `scatterRule`, for an index of rank 0 or 1 that runs along `over`.
RuleOr<Signature> indexAddRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// Appends a dimension of the size `classes`, called `name` if that is not
/// null.
RuleOr<Signature> oneHotRule(ArrayRef<Dims> operands, int64_t classes,
                             StringAttr name);

/// Keeps all dimensions of operand 0. Operand 1 lists positions along the one
/// in `over`, and operand 2 is a scalar.
RuleOr<Signature> indexFillRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// The other operands are an index for each dimension in `over`. They unify as
/// in `pointwiseRule`, in place of the first of those.
RuleOr<Signature> indexRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// Keeps exactly the dimensions of operand 0. Operand 1 broadcasts to what
/// `indexRule` gives for the operands after it.
RuleOr<Signature> indexPutRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// Operands 0 and 1 unify as in `pointwiseRule`. Operand 2 has any dimensions.
RuleOr<Signature> maskedScatterRule(ArrayRef<Dims> operands);

/// Gives an unnamed matrix with a data-dependent number of rows, and a column
/// for each dimension of the operand.
RuleOr<Signature> nonzeroRule(ArrayRef<Dims> operands);

/// For a matrix, vectors of indices and offsets, and perhaps one that matches
/// the indices, gives a row for each offset, or for all but the last. The rows
/// are called `name` if that is not null. `padding` is as in `lookupRule`.
RuleOr<Signature> embeddingBagRule(ArrayRef<Dims> operands,
                                   std::optional<int64_t> padding,
                                   bool includesLast, StringAttr name);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_INDEXING_H
