// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Utilities for outlining ops into functions.

#ifndef NAMED_CODEGEN_TOLLVM_OUTLINE_H
#define NAMED_CODEGEN_TOLLVM_OUTLINE_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::named::codegen {

/// An LLVM attribute for a function whose loops are final, or which has none.
/// Most of LLVM's passes would take their time on it and change nothing.
constexpr StringLiteral kScheduledAttr = "named-scheduled";
/// An LLVM attribute for a function that interleaves the dependency chains of
/// several vectors. Under register pressure, LLVM would serialize them.
constexpr StringLiteral kOrderedAttr = "named-ordered";

/// Turns the values of its caller that `function` uses into arguments, and
/// returns them. Constants are copied instead.
SmallVector<Value> isolate(FunctionOpInterface function);

/// Casts the views that `ops` take to a dynamic offset, ahead of `before`. The
/// ops on different slices of a buffer can then share a function.
void forgetOffsets(ArrayRef<Operation *> ops, Operation *before);

/// Lets functions with equal bodies be emitted once.
class FunctionSet {
public:
  /// Returns an earlier function equal to `function`, or adds and returns that.
  FunctionOpInterface insert(FunctionOpInterface function);

private:
  DenseMap<size_t, SmallVector<FunctionOpInterface, 1>> byHash;
};

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_TOLLVM_OUTLINE_H
