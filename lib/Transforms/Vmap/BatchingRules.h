// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Batching rules: how an op takes a further, first dimension.

#ifndef NAMED_LIB_TRANSFORMS_VMAP_BATCHINGRULES_H
#define NAMED_LIB_TRANSFORMS_VMAP_BATCHINGRULES_H

#include "named/Builder/OpView.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

namespace mlir::named {

/// An op for one example, with the batches of its operands.
struct BatchedOp : OpView {
  /// By tensor operand; empty for one that all examples share.
  TensorExprs batches;
  Size count;

  /// The batch of an operand, broadcast if it is shared.
  TensorExpr getBatch(unsigned operand) const;
  TransformRule getRule() const;
  /// Whether `operand` is one of the rule's `batchedOperands`.
  bool needsBatch(unsigned operand) const;
};

/// The results for the batch, or none if the op has to be decomposed first. A
/// failure is reported.
FailureOr<TensorExprs> batchOp(BatchedOp &batched);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_VMAP_BATCHINGRULES_H
