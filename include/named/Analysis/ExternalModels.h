// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Building blocks for the rules of other dialects' ops.

#ifndef NAMED_ANALYSIS_EXTERNALMODELS_H
#define NAMED_ANALYSIS_EXTERNALMODELS_H

#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Rules/LoopSignature.h"

#include "mlir/IR/DialectInterface.h"

namespace mlir::named::detail {

/// Gives an op the signature of the loops that `Describe` puts it on.
template <typename Op, void (*Describe)(Op, LoopSignature &)>
struct LoopModel
    : SignatureOpInterface::FallbackModel<LoopModel<Op, Describe>> {
  bool describeLoops(Operation *op, LoopSignature &loops) const {
    if constexpr (std::is_pointer_v<Op>)
      Describe(op, loops);
    else
      Describe(cast<Op>(op), loops);
    return true;
  }

  RuleOr<Signature> getSignature(Operation *op, ArrayRef<Dims> operands) const {
    return getLoops(op).apply(operands);
  }
  Computation getComputation(Operation *op) const {
    return getLoops(op).computation;
  }

private:
  LoopSignature getLoops(Operation *op) const {
    LoopSignature loops(op->getOperandTypes(), op->getResultTypes());
    describeLoops(op, loops);
    return loops;
  }
};

namespace models {
template <typename Op>
Op getDescribed(void (*)(Op, LoopSignature &));
} // namespace models

/// `Describe` takes an op, an interface or an `Operation *`.
template <auto Describe>
void attach(RegisteredOperationName name) {
  name.attachInterface<
      LoopModel<decltype(models::getDescribed(Describe)), Describe>>();
}

template <auto Describe, typename... Ops>
void attach(MLIRContext *context) {
  (attach<Describe>(
       *RegisteredOperationName::lookup(TypeID::get<Ops>(), context)),
   ...);
}

/// Attaches each function to the op that it takes.
template <auto... Describe>
void attachEach(MLIRContext *context) {
  (attach<Describe, decltype(models::getDescribed(Describe))>(context), ...);
}

/// The ops of `dialect` that have no signature yet.
SmallVector<RegisteredOperationName> getUndescribedOps(Dialect *dialect);

/// All tensors have the same dimensions.
void describeElementwise(Operation *op, LoopSignature &loops);
/// The result has the dimensions of operand 0, at other sizes.
void describeResizing(Operation *op, LoopSignature &loops);
/// As `describeResizing`, where all elements are the operand's.
void describeSlice(Operation *op, LoopSignature &loops);
/// Operand 1, if there is one, has the result's shape.
void describeReshape(Operation *op, LoopSignature &loops);
/// The result is not a tensor, or has rank 0.
void describeQuery(Operation *op, LoopSignature &loops);

/// What an elementwise op computes, on scalars or tensors. Dialects agree on
/// their mnemonics for this, so it holds for any.
Computation getElementwiseComputation(Operation *op);

/// Rules for ops that cannot have an interface, as their dialect need not be
/// loaded, or that typing must not see. The analysis asks the op's dialect, and
/// then the builtin one. An op may be malformed.
struct DialectRules : DialectInterface::Base<DialectRules> {
  explicit DialectRules(Dialect *dialect) : Base(dialect) {}

  /// Fills in `loops`, and returns whether `op` has a rule.
  virtual bool describe(Operation *op, LoopSignature &loops) const {
    return false;
  }

  /// Calls `visit` for each operand of `op` or of its terminators that is
  /// forwarded, with each region argument or result of `op` that it may become.
  /// A loop's initial value comes before what the loop yields.
  virtual void forEachEdge(Operation *op,
                           function_ref<void(OpOperand &, Value)> visit) const {
  }

  /// The function that `op` calls with all its operands, or null.
  virtual SymbolRefAttr getCallee(Operation *op) const { return {}; }
};

/// The edges of a loop with a region for its condition and one for its body,
/// which both take all operands.
void forEachLoopEdge(Operation *op,
                     function_ref<void(OpOperand &, Value)> visit);
/// The edges of an op that runs one of its regions. Their arguments, if they
/// have any, are its operands after the first.
void forEachBranchEdge(Operation *op,
                       function_ref<void(OpOperand &, Value)> visit);

/// Whether `value`, a constant's attribute or result, is so negative everywhere
/// that it masks a score out: -1e4 or less.
bool isMaskValue(Attribute value);
bool isMaskValue(Value value);

/// Whether `value` is unset or the same everywhere, so that its dimensions
/// cannot be confused.
bool isUniform(Value value);

} // namespace mlir::named::detail

#endif // NAMED_ANALYSIS_EXTERNALMODELS_H
