// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The attributes that only axis inference reads. None changes what a program
// means. docs/checker/inference.md describes them.

#ifndef NAMED_DIALECT_NAMED_IR_HINTS_H
#define NAMED_DIALECT_NAMED_IR_HINTS_H

#include "named/Rules/Wording.h"

#include "mlir/IR/Operation.h"

namespace mlir::named::hint {

/// Specs, on a function's argument or result, or on an op with one result.
constexpr StringLiteral kExpect = "named.expect", kRelabel = "named.relabel",
                        kAnnotation = "named.annotation";
/// An integer. Annotations with the same one share their names.
constexpr StringLiteral kScope = "named.scope";
/// On an argument: "weight" or "constant".
constexpr StringLiteral kRole = "named.role";
/// On an op without a rule: its operands broadcast to its results.
constexpr StringLiteral kPointwise = "named.pointwise";
/// On a module: the lines that are not reported, as `loc("RULE"(LINE))`.
constexpr StringLiteral kIgnore = "named.ignore";

constexpr StringLiteral kSpecs[] = {kExpect, kRelabel, kAnnotation};
constexpr StringLiteral kAll[] = {
    kExpect, kRelabel,   kAnnotation, kScope,
    kRole,   kPointwise, kIgnore,     kFrameworkAttrName};

inline bool isHint(StringRef name) { return llvm::is_contained(kAll, name); }

/// Checks a hint on `op` itself.
LogicalResult verify(Operation *op, NamedAttribute attr);
/// Checks a hint on a value of `type`.
LogicalResult verify(Type type, bool isArgument, NamedAttribute attr,
                     function_ref<InFlightDiagnostic()> emitError);

} // namespace mlir::named::hint

#endif // NAMED_DIALECT_NAMED_IR_HINTS_H
