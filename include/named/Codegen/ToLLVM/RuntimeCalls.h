// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds and analyzes calls of the functions in Runtime/Symbols.def.

#ifndef NAMED_CODEGEN_TOLLVM_RUNTIMECALLS_H
#define NAMED_CODEGEN_TOLLVM_RUNTIMECALLS_H

#include "named/Codegen/RuntimeSymbols.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::named {

/// Emits calls in the LLVM dialect, and the symbols that they need.
class RuntimeCalls {
public:
  explicit RuntimeCalls(ModuleOp module) : symbols(module) {}

  /// Returns the call's value, or null if `resultType` is.
  Value call(OpBuilder &builder, Location loc, StringRef function,
             ValueRange operands, Type resultType = {});

  /// Returns a pointer to the C string `FILE:LINE:COL: text`.
  Value message(OpBuilder &builder, Location loc, StringRef text = "");

private:
  SymbolTable symbols;
  llvm::StringMap<StringAttr> messages;
};

/// Finds the ops that use the runtime's per-call state. Works both before and
/// after conversion to LLVM.
class CallStateAnalysis {
public:
  enum class Uses {
    /// Every op that can fail.
    All,
    /// Only those tied to the calling thread: not checks or heap allocations.
    OfCallingThread,
  };

  explicit CallStateAnalysis(ModuleOp module,
                             Uses uses = Uses::OfCallingThread);

  /// Considers `op` and what it calls, but not its regions.
  bool usesCallState(Operation *op) const;

private:
  bool usesHeap(Operation *op) const;

  Uses uses;
  llvm::DenseSet<StringAttr> statelessFunctions;
};

} // namespace mlir::named

#endif // NAMED_CODEGEN_TOLLVM_RUNTIMECALLS_H
