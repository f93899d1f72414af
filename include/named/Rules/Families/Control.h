// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of loops and branches.

#ifndef NAMED_RULES_FAMILIES_CONTROL_H
#define NAMED_RULES_FAMILIES_CONTROL_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Checks that the operands from `first` on have the dimensions `along`, one
/// each, of one size and with the name `name` or none. There is no result.
RuleOr<Signature> scanRule(ArrayRef<Dims> operands, unsigned first,
                           ArrayRef<DimRef> along, StringAttr name);

/// One tensor that may be either of two, as where a loop or a branch ends.
/// Nothing is broadcast.
RuleOr<Signature> mergeRule(ArrayRef<Dims> operands);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_CONTROL_H
