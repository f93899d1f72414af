// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rules from einsum equations: that of `named.einsum`, and one for an op that
// fits no family of `Rules.h`.

#ifndef NAMED_RULES_EINSUM_H
#define NAMED_RULES_EINSUM_H

#include "named/Rules/Errors.h"

namespace mlir::named {

/// The rule of an op that is indexed as `equation` says, in the explicit
/// notation of NumPy's `einsum`: "...mk,kn->...mn". It has a word for each
/// operand, which is empty for one without dimensions.
///
/// Dimensions with the same letter have one size and one name. A letter that
/// the result lacks is reduced, and different names on it are only a warning.
/// The dimensions under `...` align and broadcast as in `pointwiseRule`. No
/// word may repeat a letter. All `numResults` results are alike.
RuleOr<Signature> einsumRule(ArrayRef<Dims> operands, StringRef equation,
                             unsigned numResults = 1);

/// The rule of `named.einsum`, in all of PyTorch's notation. Unlike in
/// `einsumRule`, different names on a summed letter are an error, and a static
/// size 1 broadcasts under any letter. A word may repeat a letter, the result
/// may leave out `...`, and the equation may leave out the result.
RuleOr<Signature> einsumProductRule(ArrayRef<Dims> operands,
                                    StringRef equation);

} // namespace mlir::named

#endif // NAMED_RULES_EINSUM_H
