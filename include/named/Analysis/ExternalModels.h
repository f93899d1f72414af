// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the analysis knows about other dialects' ops.

#ifndef NAMED_ANALYSIS_EXTERNALMODELS_H
#define NAMED_ANALYSIS_EXTERNALMODELS_H

#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Rules/LoopSignature.h"

namespace mlir::named::detail {

/// Gives an op the signature of the loops that `Describe` puts it on.
template <typename Op, void (*Describe)(Op, Indexing &)>
struct IndexingModel
    : SignatureOpInterface::FallbackModel<IndexingModel<Op, Describe>> {
  RuleOr<Signature> getSignature(Operation *op, ArrayRef<Dims> operands) const {
    Indexing indexing(op->getOperandTypes(), op->getResultTypes());
    if constexpr (std::is_pointer_v<Op>)
      Describe(op, indexing);
    else
      Describe(cast<Op>(op), indexing);
    return indexing.apply(operands);
  }
};

namespace models {
template <typename Op>
Op getDescribed(void (*)(Op, Indexing &));
} // namespace models

/// `Describe` takes an op, an interface or an `Operation *`.
template <auto Describe>
void attach(RegisteredOperationName name) {
  name.attachInterface<
      IndexingModel<decltype(models::getDescribed(Describe)), Describe>>();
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
void describeElementwise(Operation *op, Indexing &indexing);
/// The result has the dimensions of operand 0, at other sizes.
void describeResizing(Operation *op, Indexing &indexing);
void describeReshape(Operation *op, Indexing &indexing);
/// The result is not a tensor, or has rank 0.
void describeQuery(Operation *op, Indexing &indexing);

void registerLinalgModels(DialectRegistry &registry);
void registerTensorModels(DialectRegistry &registry);
void registerTosaModels(DialectRegistry &registry);

/// StableHLO is known by its ops' names and attributes, whether or not its
/// dialect is loaded. Nothing for an op that is unknown or malformed.
std::optional<Indexing> describeStableHLO(Operation *op);

/// Whether `value` is unset or the same everywhere, so that its dimensions
/// cannot be confused.
bool isUniform(Value value);

} // namespace mlir::named::detail

#endif // NAMED_ANALYSIS_EXTERNALMODELS_H
