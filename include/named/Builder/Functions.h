// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Copies of functions in the form that the transformations take: one block,
// without calls, and with all names in the types.

#ifndef NAMED_BUILDER_FUNCTIONS_H
#define NAMED_BUILDER_FUNCTIONS_H

#include "named/Analysis/NameAnalysis.h"
#include "named/Builder/Emitter.h"

namespace mlir::named {

/// The limits of inlining: ops in all, and calls within each other.
constexpr size_t kMaxInlinedOps = 1000000;
constexpr size_t kMaxInlinedDepth = 256;

/// A callback for each value that is erased, with its replacement or null.
using OnReplace = function_ref<void(Value, Value)>;

/// Whether `type` is a tensor that `named` ops take, with no other encoding.
bool isNameable(Type type);

/// Or else a number that a tensor of rank 0 can stand for.
bool isNameableOrNumber(Type type);

/// The type of `value`, with the names that it has in its body.
Type getNamedType(BodyNames names, Value value);

/// Emits the ops of a function for `arguments`, which have their named types,
/// and returns its results. Calls stay only where they are recursive or in a
/// region that transformations do not enter, or where the callee is not one
/// block.
FailureOr<SmallVector<Value>> copyBody(Emitter &emitter, BodyNames names,
                                       ValueRange arguments);

/// Emits the callee of `op` and returns what stands for the results, if `op` is
/// a call that can be inlined and its callee's names are right on their own.
/// The caller need not be finished.
std::optional<SmallVector<Value>> inlineCall(Emitter &emitter, Operation *op);

/// The dimension of operand 0 whose size `op` gives, if that is all it does.
std::optional<int64_t> findQueriedDim(Operation *op);

/// Whether `test` holds for `op`, or for an op in its regions or in a function
/// that any of these call.
bool reaches(Operation *op, function_ref<bool(Operation *)> test);

/// The ops of `block` that may use one of its `values`, in order.
SmallVector<Operation *> findOpsAfter(Block &block, ValueRange values);

/// The operands of `op`, and the values that its regions use from outside.
SmallVector<OpOperand *> getAllUses(Operation *op);

} // namespace mlir::named

#endif // NAMED_BUILDER_FUNCTIONS_H
