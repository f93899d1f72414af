// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that exchange tensors between ranks.

#ifndef NAMED_RULES_FAMILIES_COLLECTIVE_H
#define NAMED_RULES_FAMILIES_COLLECTIVE_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// Keeps all dimensions and names, and gives the one in `over` the size `size`.
RuleOr<Signature> allGatherRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                                int64_t size);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_COLLECTIVE_H
