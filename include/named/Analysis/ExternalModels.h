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
  RuleOr<Signature> getSignature(Operation *op, ArrayRef<Dims> operands) const {
    LoopSignature loops(op->getOperandTypes(), op->getResultTypes());
    if constexpr (std::is_pointer_v<Op>)
      Describe(op, loops);
    else
      Describe(cast<Op>(op), loops);
    return loops.apply(operands);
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
void describeReshape(Operation *op, LoopSignature &loops);
/// The result is not a tensor, or has rank 0.
void describeQuery(Operation *op, LoopSignature &loops);

/// Rules for ops that are known by their names and attributes, whether or not
/// their dialect is loaded. It is attached to the builtin dialect.
struct GenericFormRules : DialectInterface::Base<GenericFormRules> {
  explicit GenericFormRules(Dialect *dialect) : Base(dialect) {}
  /// Nothing for an op that is unknown or malformed.
  virtual std::optional<LoopSignature> describe(Operation *op) const = 0;
};

/// Whether `value` is unset or the same everywhere, so that its dimensions
/// cannot be confused.
bool isUniform(Value value);

} // namespace mlir::named::detail

#endif // NAMED_ANALYSIS_EXTERNALMODELS_H
