// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Differentiation in reverse mode.

#ifndef NAMED_TRANSFORMS_GRAD_GRADIENTS_H
#define NAMED_TRANSFORMS_GRAD_GRADIENTS_H

#include "named/Builder/Functions.h"

#include "mlir/IR/Builders.h"

namespace mlir::named {

/// Appends to `block` the gradient for each of `inputs`, in its type, where
/// each of `outputs` has the gradient in `seeds`, or 1 if that is null. All are
/// float tensors whose types write their names, of the block or of one around
/// it. A failure is reported, and leaves the block as it was.
///
/// A loop is replaced by one that also saves what its gradient needs. Without
/// `onReplace` the old one stays, unused.
FailureOr<SmallVector<Value>> appendGradients(Block &block, ValueRange outputs,
                                              ArrayRef<Value> seeds,
                                              ValueRange inputs,
                                              OnReplace onReplace = {});

/// For each of `inputs`, whether floats lead from it to one of `outputs`, other
/// than through `named.detach` or as the model of a view. PyTorch gives the
/// rest no gradient, while an op like `floor` gives zeros.
SmallVector<bool> findConnectedInputs(Block &block, ValueRange outputs,
                                      ValueRange inputs);

bool isFloatTensor(Type type);

/// Whether the op has a derivative or a decomposition, or needs none.
bool isKnownToGradients(OperationName name);

void registerGradTestPasses();

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_GRAD_GRADIENTS_H
