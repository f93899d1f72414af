// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that make a tensor from sizes and constants.

#ifndef NAMED_RULES_FAMILIES_CREATION_H
#define NAMED_RULES_FAMILIES_CREATION_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// A new tensor with the dimensions `result`. `parameters` are the op's other
/// integers, which take their operands after the sizes.
RuleOr<Signature> creationRule(ArrayRef<Dims> operands, const Dims &result,
                               ArrayRef<int64_t> parameters = {});

/// As `creationRule`, for a result of `rank` whose elements depend on their
/// positions. The first `numScalars` operands are tensors of rank 0.
RuleOr<Signature> rangeRule(ArrayRef<Dims> operands, const Dims &result,
                            unsigned rank, ArrayRef<int64_t> parameters = {},
                            unsigned numScalars = 0);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_CREATION_H
