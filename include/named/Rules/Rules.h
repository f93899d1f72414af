// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of all op families, and the checks that apply to any signature. A
// rule is a pure function from the operands' dimensions to a signature.
//
// Tensor operands come first. Each `ShapedType::kDynamic` among a rule's
// integers stands for the next of the `index` operands that follow them. Lists
// of names hold valid names, `kWildcard` and `kEllipsis`.

#ifndef NAMED_RULES_RULES_H
#define NAMED_RULES_RULES_H

#include "named/Rules/Families/Collective.h"
#include "named/Rules/Families/Contraction.h"
#include "named/Rules/Families/Creation.h"
#include "named/Rules/Families/Indexing.h"
#include "named/Rules/Families/Layer.h"
#include "named/Rules/Families/Naming.h"
#include "named/Rules/Families/Order.h"
#include "named/Rules/Families/Pointwise.h"
#include "named/Rules/Families/Random.h"
#include "named/Rules/Families/Reduction.h"
#include "named/Rules/Families/Shape.h"
#include "named/Rules/Families/Window.h"

namespace mlir::named {

/// The dimensions of a result whose type has `written`. The type may leave out
/// or add names and static sizes, but not contradict the signature's.
RuleOr<Dims> resolveResult(const Signature &signature, unsigned result,
                           const Dims &written);

/// The first loose tie between different names, as a warning.
std::optional<RuleError> findLooseMismatch(const Signature &signature,
                                           ArrayRef<Dims> operands);

/// The first tie or expectation between a name and an unnamed dimension that
/// does not have the static size 1 and whose operand is not `exempt`.
std::optional<RuleError> findUnnamedMatch(const Signature &signature,
                                          ArrayRef<Dims> operands,
                                          function_ref<bool(unsigned)> exempt);

} // namespace mlir::named

#endif // NAMED_RULES_RULES_H
