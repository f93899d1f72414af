// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that reshape, slice, broadcast, join or rearrange tensors.

#ifndef NAMED_RULES_FAMILIES_SHAPE_H
#define NAMED_RULES_FAMILIES_SHAPE_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Merges the adjacent `dims` into one called `name`. `[first, ..., last]`
/// stands for a range.
RuleOr<Signature> flattenRule(ArrayRef<Dims> operands, ArrayRef<DimRef> dims,
                              StringAttr name);

/// Splits `dim` into `names` of `sizes`, one of which may be -1.
RuleOr<Signature> unflattenRule(ArrayRef<Dims> operands, DimRef dim,
                                ArrayRef<StringAttr> names,
                                ArrayRef<int64_t> sizes);

/// Gives an operand with no name the `sizes`, one of which may be -1. The
/// signature `keepsOnlyOrder`.
RuleOr<Signature> reshapeRule(ArrayRef<Dims> operands, ArrayRef<int64_t> sizes);

/// Drops those of `dims`, by default all, that have size 1.
RuleOr<Signature> squeezeRule(ArrayRef<Dims> operands,
                              std::optional<ArrayRef<DimRef>> dims);

/// Broadcasts to `sizes`, adding unnamed dimensions on the left; -1 keeps a
/// size.
RuleOr<Signature> expandRule(ArrayRef<Dims> operands, ArrayRef<int64_t> sizes);

/// Broadcasts operand 0 to the sizes of operand 1, and unifies their names.
RuleOr<Signature> expandAsRule(ArrayRef<Dims> operands);

/// Takes the point `index` of `dim`, which leaves the result.
RuleOr<Signature> selectRule(ArrayRef<Dims> operands, DimRef dim,
                             int64_t index);

/// Takes a `Window` of `dim`, which keeps its name.
RuleOr<Signature> sliceRule(ArrayRef<Dims> operands, DimRef dim, int64_t start,
                            int64_t stop, int64_t step);

/// Takes `length` points of `dim` from `start` on, which must all exist.
RuleOr<Signature> narrowRule(ArrayRef<Dims> operands, DimRef dim, int64_t start,
                             int64_t length);

/// Replaces the two dimensions `dims` by their diagonal, called `name`, at the
/// end.
RuleOr<Signature> diagonalRule(ArrayRef<Dims> operands, ArrayRef<DimRef> dims,
                               int64_t offset, StringAttr name);

/// Queries `dim`; the one result is not a tensor.
RuleOr<Signature> queryRule(ArrayRef<Dims> operands, DimRef dim);

/// Joins the operands along the one dimension in `over`, which any of them may
/// name.
RuleOr<Signature> catRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// Inserts a dimension of size 1, called `name`, at a position of the result or
/// before a named dimension.
RuleOr<Signature> unsqueezeRule(ArrayRef<Dims> operands, DimRef at,
                                StringAttr name);

/// Unifies operands of equal sizes, and inserts a dimension as `unsqueezeRule`
/// does, with a point for each of them.
RuleOr<Signature> stackRule(ArrayRef<Dims> operands, DimRef at,
                            StringAttr name);

/// Moves the dimensions `from` to the positions that `to` have in the operand.
/// The others keep their order.
RuleOr<Signature> moveDimRule(ArrayRef<Dims> operands, ArrayRef<DimRef> from,
                              ArrayRef<DimRef> to);

/// Aligns operand 0 to the order of the first tensor that has every name or,
/// failing that and with `outer`, to the order of first appearance. The tensors
/// are the other operands, with operand 0 inserted at `place`.
RuleOr<Signature> alignTensorsRule(ArrayRef<Dims> operands, uint64_t place,
                                   bool outer);

/// Keeps all dimensions, and needs those in `over` whole, each with a shift.
/// Without `over`, one shift is for all together.
RuleOr<Signature> rollRule(ArrayRef<Dims> operands,
                           std::optional<ArrayRef<DimRef>> over,
                           ArrayRef<int64_t> shifts);

/// Keeps all dimensions, and needs the last two whole.
RuleOr<Signature> triangleRule(ArrayRef<Dims> operands, int64_t diagonal);

/// Makes each dimension in `over` the product of its copies and itself, or with
/// `interleaves` of itself and its copies. All names stay.
RuleOr<Signature> repeatRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                             ArrayRef<int64_t> counts, bool interleaves);

/// Keeps exactly the dimensions of operand 0. Operand 1 is written into a range
/// of the one at `ref`, and matches the others.
RuleOr<Signature> sliceScatterRule(ArrayRef<Dims> operands, DimRef ref,
                                   int64_t start, int64_t step);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_SHAPE_H
