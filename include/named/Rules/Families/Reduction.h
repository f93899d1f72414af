// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of reductions, scans and softmax.

#ifndef NAMED_RULES_FAMILIES_REDUCTION_H
#define NAMED_RULES_FAMILIES_REDUCTION_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// The dimensions `over`, by default all, leave the result. With `keepDim` they
/// stay, at size 1 and under the same name.
RuleOr<Signature> reductionRule(ArrayRef<Dims> operands,
                                std::optional<ArrayRef<DimRef>> over,
                                bool keepDim);

/// A reduction that picks an element, and so needs one. All `numResults`
/// results have the same dimensions.
RuleOr<Signature> extremumRule(ArrayRef<Dims> operands,
                               std::optional<ArrayRef<DimRef>> over,
                               bool keepDim, unsigned numResults);

/// As `extremumRule`, for the `k`th element in order, counted from 1.
RuleOr<Signature> orderRule(ArrayRef<Dims> operands,
                            std::optional<ArrayRef<DimRef>> over, bool keepDim,
                            int64_t k, unsigned numResults);

/// Keeps all dimensions, and needs those in `over` whole.
RuleOr<Signature> normalizationRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> over);

/// As `normalizationRule`, over exactly one dimension.
RuleOr<Signature> scanRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                           unsigned numResults = 1);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_REDUCTION_H
