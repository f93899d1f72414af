// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the mistakes that depend on which ops produced a value.

#ifndef NAMED_ANALYSIS_HISTORYFLOW_H
#define NAMED_ANALYSIS_HISTORYFLOW_H

#include "named/Rules/Errors.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::named::detail {

struct Program;

struct HistoryMistake {
  Operation *op;
  Explanation explanation;
  /// For each culprit, the op that merged or inserted it.
  SmallVector<Operation *, 2> causes;
};

/// At most one for each op of `program`, which has been solved.
SmallVector<HistoryMistake, 0> findHistoryMistakes(const Program &program);

/// Solves `module` first. Fails as `NameAnalysis::solve` does.
FailureOr<SmallVector<HistoryMistake, 0>> findHistoryMistakes(ModuleOp module);

} // namespace mlir::named::detail

#endif // NAMED_ANALYSIS_HISTORYFLOW_H
