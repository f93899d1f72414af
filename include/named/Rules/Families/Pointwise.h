// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that work element by element.

#ifndef NAMED_RULES_FAMILIES_POINTWISE_H
#define NAMED_RULES_FAMILIES_POINTWISE_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Aligns the operands from the right, and unifies their names and sizes.
/// A static size 1 broadcasts.
RuleOr<Signature> pointwiseRule(ArrayRef<Dims> operands);

/// A change of the one operand's type to that of `result`, which keeps all
/// dimensions if it keeps the rank, and otherwise none.
RuleOr<Signature> retypeRule(ArrayRef<Dims> operands, const Dims &result);

/// Writing operand 1 into operand 0. A target with any name must have exactly
/// the value's names; one with none takes them.
RuleOr<Signature> assignRule(ArrayRef<Dims> operands);

/// `pointwiseRule` for an input, a mask of no greater rank, and a scalar.
RuleOr<Signature> maskedFillRule(ArrayRef<Dims> operands);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_POINTWISE_H
