// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that go by the positions of dimensions or of elements. The
// conventions are those of Rules.h.

#ifndef NAMED_RULES_MOVERULES_H
#define NAMED_RULES_MOVERULES_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Moves the dimensions `from` to the positions that `to` have in the operand.
/// The others keep their order.
RuleOr<Signature> moveDimRule(ArrayRef<Dims> operands, ArrayRef<DimRef> from,
                              ArrayRef<DimRef> to);

/// Aligns operand 0 to the order of the first tensor that has every name or,
/// failing that and with `outer`, to the order of first appearance. The tensors
/// are the other operands, with operand 0 inserted at `place`.
RuleOr<Signature> alignTensorsRule(ArrayRef<Dims> operands, uint64_t place,
                                   bool outer);

/// Inserts a dimension of size 1, called `name`, at a position of the result or
/// before a named dimension.
RuleOr<Signature> unsqueezeRule(ArrayRef<Dims> operands, DimRef at,
                                StringAttr name);

/// Unifies operands of equal sizes, and inserts a dimension as `unsqueezeRule`
/// does, with a point for each of them.
RuleOr<Signature> stackRule(ArrayRef<Dims> operands, DimRef at,
                            StringAttr name);

/// Gives an operand with no name the `sizes`, one of which may be -1. The
/// signature `keepsOnlyOrder`.
RuleOr<Signature> reshapeRule(ArrayRef<Dims> operands, ArrayRef<int64_t> sizes);

/// Keeps all dimensions, and needs those in `over` whole, each with a shift.
/// Without `over`, one shift is for all together.
RuleOr<Signature> rollRule(ArrayRef<Dims> operands,
                           std::optional<ArrayRef<DimRef>> over,
                           ArrayRef<int64_t> shifts);

/// Keeps all dimensions, and needs the last two whole.
RuleOr<Signature> triangleRule(ArrayRef<Dims> operands, int64_t diagonal);

/// As `creationRule`, for a result of `rank` whose elements depend on their
/// positions. The first `numScalars` operands are tensors of rank 0.
RuleOr<Signature> rangeRule(ArrayRef<Dims> operands, const Dims &result,
                            unsigned rank, ArrayRef<int64_t> parameters = {},
                            unsigned numScalars = 0);

} // namespace mlir::named

#endif // NAMED_RULES_MOVERULES_H
