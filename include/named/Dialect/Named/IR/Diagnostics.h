// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reports of broken rules, shared by the verifiers and the analysis.

#ifndef NAMED_DIALECT_NAMED_IR_DIAGNOSTICS_H
#define NAMED_DIALECT_NAMED_IR_DIAGNOSTICS_H

#include "named/Rules/Errors.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Value.h"

namespace mlir::named {

/// Starts a diagnostic about `op`, prefixed with its name. Unlike
/// `emitOpError`, this never attaches a printout of the op.
InFlightDiagnostic
emitAt(Operation *op, DiagnosticSeverity severity = DiagnosticSeverity::Error);

/// "argument #0 of @f" or "this 'named.rename'".
std::string describeOrigin(Value origin);

/// Attaches a note that `name` was first given to `origin`.
void attachOrigin(InFlightDiagnostic &diag, StringAttr name, Value origin);

/// Reports `error`, which `rule`, that of `op`, gave for `operands`.
/// `getOrigin` finds the value that first had the name of an operand dimension.
InFlightDiagnostic
reportRuleError(Operation *op, const RuleError &error, ArrayRef<Dims> operands,
                Rule rule, function_ref<Value(OperandDim)> getOrigin,
                DiagnosticSeverity severity = DiagnosticSeverity::Error);

} // namespace mlir::named

#endif // NAMED_DIALECT_NAMED_IR_DIAGNOSTICS_H
