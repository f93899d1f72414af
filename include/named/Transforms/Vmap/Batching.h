// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns the ops for one example into ops for a batch.

#ifndef NAMED_TRANSFORMS_VMAP_BATCHING_H
#define NAMED_TRANSFORMS_VMAP_BATCHING_H

#include "named/Builder/Functions.h"

#include "mlir/IR/Builders.h"

namespace mlir::named {

/// Appends an example: a placeholder for `batch` without its dimension `name`,
/// which it must have. One of the functions below must remove it again.
Value appendExample(Block &block, Location loc, Value batch, StringAttr name);

/// Replaces all ops that depend on `examples`, and all random ops after them,
/// by batched ones. Returns `outputs`, of which the tensors get `name` as their
/// first dimension. A failure is reported, and does as `discardExamples`.
FailureOr<SmallVector<Value>> batchExamples(ValueRange examples,
                                            ValueRange outputs, StringAttr name,
                                            OnReplace onReplace);

/// Erases `examples`, and all ops that depend on them.
void discardExamples(ValueRange examples, OnReplace onReplace);

} // namespace mlir::named

#endif // NAMED_TRANSFORMS_VMAP_BATCHING_H
