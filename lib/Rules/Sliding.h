// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the rules of pooling and convolution share.

#ifndef NAMED_LIB_RULES_SLIDING_H
#define NAMED_LIB_RULES_SLIDING_H

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/WindowRules.h"

namespace mlir::named {

/// Checks that the lists of `clauses` have `count` entries in their ranges.
std::optional<RuleError> checkClauses(const SlidingClauses &clauses,
                                      size_t count);

Slide getSlide(const SlidingClauses &clauses, size_t entry);

/// For each dimension of operand 0, its place in `listed`.
SmallVector<std::optional<size_t>> findEntries(SignatureBuilder &builder,
                                               ArrayRef<DimRef> listed);

/// Gives `dim` its two axes, and returns the result dimension of the windows.
ResultDim slideOver(SignatureBuilder &builder, OperandDim dim,
                    const Slide &slide, int64_t taps);

} // namespace mlir::named

#endif // NAMED_LIB_RULES_SLIDING_H
