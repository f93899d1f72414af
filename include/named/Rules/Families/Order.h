// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that sort.

#ifndef NAMED_RULES_FAMILIES_ORDER_H
#define NAMED_RULES_FAMILIES_ORDER_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// The one dimension in `over`, which is needed whole, keeps its name and gets
/// the size `k`. A dynamic `k` is the `index` operand 1. All `numResults`
/// results have the same dimensions.
RuleOr<Signature> topKRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                           int64_t k, unsigned numResults);

/// Gives the dimensions of operand 1, which match those of operand 0 but for
/// the one in `over`.
RuleOr<Signature> searchRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_ORDER_H
