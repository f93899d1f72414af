// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the rules of pooling, padding and convolution share.

#ifndef NAMED_LIB_RULES_FAMILIES_SLIDING_H
#define NAMED_LIB_RULES_FAMILIES_SLIDING_H

#include "named/Rules/Families/Window.h"
#include "named/Rules/SignatureBuilder.h"

namespace mlir::named {

/// Checks that `list` has `count` entries of `least` or more.
std::optional<RuleError> checkList(StringRef name, ArrayRef<int64_t> list,
                                   size_t count, int64_t least,
                                   bool mayBeDynamic = false);

/// Checks that the lists of `clauses` have `count` entries, each in its range.
std::optional<RuleError> checkClauses(const SlidingClauses &clauses,
                                      size_t count);

Slide getSlide(const SlidingClauses &clauses, size_t entry);

/// Gives `dim` its two axes, and returns the result dimension of the windows.
ResultDim slideOver(SignatureBuilder &builder, OperandDim dim,
                    const Slide &slide, int64_t taps);

} // namespace mlir::named

#endif // NAMED_LIB_RULES_FAMILIES_SLIDING_H
