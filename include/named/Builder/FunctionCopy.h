// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The copy of a function that a pass transforms and then adds to the module.

#ifndef NAMED_BUILDER_FUNCTIONCOPY_H
#define NAMED_BUILDER_FUNCTIONCOPY_H

#include "named/Analysis/NameAnalysis.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::named {

/// `main`, or without one the only public function.
StringRef findDefaultEntry(ModuleOp module);

/// A function under construction. It starts with the arguments of the original,
/// and no ops.
struct FunctionCopy {
  /// Appends the original's ops, and returns their results.
  FailureOr<SmallVector<Value>> copyOriginal(ValueRange arguments);
  void finish(ValueRange results);

  /// The arguments that `argnums` lists, which must all be `suitable`.
  FailureOr<SmallVector<BlockArgument>>
  select(ArrayRef<unsigned> argnums, function_ref<bool(Type)> suitable,
         StringRef need);

  func::FuncOp function;
  BodyNames names;
  /// Whether the first results stand for the original's.
  bool keepsResults = true;
};

/// Runs `transform` on a copy of the function `name`, by default the entry.
/// The copy is added as `newName`, or else replaces the original.
LogicalResult
transformCopy(ModuleOp module, const NameAnalysis &analysis, StringRef name,
              StringRef newName,
              function_ref<LogicalResult(FunctionCopy &)> transform);

} // namespace mlir::named

#endif // NAMED_BUILDER_FUNCTIONCOPY_H
