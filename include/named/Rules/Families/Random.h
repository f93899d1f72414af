// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that sample from a distribution.

#ifndef NAMED_RULES_FAMILIES_RANDOM_H
#define NAMED_RULES_FAMILIES_RANDOM_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// A new tensor like operand 0. The others of the first `numTensors` operands
/// broadcast over it, and unify their names with it.
RuleOr<Signature> randomRule(ArrayRef<Dims> operands, unsigned numTensors,
                             int64_t seed);

/// Puts `samples`, called `name` if that is not null, in place of the classes,
/// which are the dimension in `over`.
RuleOr<Signature> multinomialRule(ArrayRef<Dims> operands,
                                  ArrayRef<DimRef> over, int64_t samples,
                                  bool replaces, int64_t seed, StringAttr name);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_RANDOM_H
