// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/Diagnostics.h"

#include "named/Rules/SourceFrames.h"
#include "named/Rules/Wording.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

InFlightDiagnostic named::emitAt(Operation *op, DiagnosticSeverity severity) {
  InFlightDiagnostic diag = op->getContext()->getDiagEngine().emit(
      getShownLocation(op->getLoc()), severity);
  diag << Wording(op->getLoc(), op->getName().getStringRef()).subject() << " ";
  return diag;
}

std::string named::describeOrigin(Value origin) {
  auto argument = dyn_cast<BlockArgument>(origin);
  if (!argument)
    return llvm::formatv("this '{0}'", origin.getDefiningOp()->getName());
  Block *block = argument.getOwner();
  auto symbol = block->getParentOp()->getAttrOfType<StringAttr>(
      SymbolTable::getSymbolAttrName());
  return llvm::formatv("argument #{0} of {1}", argument.getArgNumber(),
                       symbol && block->isEntryBlock() ? "@" + symbol.str()
                                                       : "this block");
}

void named::attachOrigin(InFlightDiagnostic &diag, StringAttr name,
                         Value origin) {
  std::string text =
      "'" + name.str() + "' comes from " + describeOrigin(origin);
  Location loc = getShownLocation(origin.getLoc());
  auto repeats = [&](const Diagnostic &note) {
    return note.getLocation() == loc && note.str() == text;
  };
  if (llvm::none_of(diag.getUnderlyingDiagnostic()->getNotes(), repeats))
    diag.attachNote(loc) << text;
}

InFlightDiagnostic named::reportRuleError(
    Operation *op, const RuleError &error, ArrayRef<Dims> operands, Rule rule,
    function_ref<Value(OperandDim)> getOrigin, DiagnosticSeverity severity) {
  Explanation explanation = Wording(op->getLoc(), op->getName().getStringRef())
                                .explain(error, operands, rule);
  InFlightDiagnostic diag = emitAt(op, severity);
  diag << explanation.message;
  for (OperandDim culprit : explanation.culprits)
    attachOrigin(diag, culprit.in(operands).name, getOrigin(culprit));
  if (std::optional<unsigned> operand = explanation.operand)
    diag.attachNote(op->getOperand(*operand).getLoc())
        << "defined here with dimensions " << operands[*operand].str();
  for (const std::string &hint : explanation.hints)
    diag.attachNote() << hint;
  return diag;
}
