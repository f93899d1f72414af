// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Making functions of pieces of code.

#ifndef NAMED_CODEGEN_TOLLVM_OUTLINE_H
#define NAMED_CODEGEN_TOLLVM_OUTLINE_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace mlir::named::codegen {

/// An LLVM attribute for a function whose loops are final, or which has none.
/// Most of LLVM's passes would take their time on it and change nothing.
constexpr StringLiteral kScheduledAttr = "named-scheduled";
/// An LLVM attribute for a function that alternates between the long chains of
/// several vectors. Short of registers, LLVM would run one after the other.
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

namespace mlir::named {

/// Moves the ops of each long block of host code into functions of bounded
/// length. Must follow the entry points, which give functions their linkage.
std::unique_ptr<Pass> createSplitFunctionsPass();

} // namespace mlir::named

#endif // NAMED_CODEGEN_TOLLVM_OUTLINE_H
