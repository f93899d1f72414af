// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Building and recognising calls of the functions in Runtime/Call.h.

#ifndef NAMED_CODEGEN_TOLLVM_RUNTIMECALLS_H
#define NAMED_CODEGEN_TOLLVM_RUNTIMECALLS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::named {

constexpr StringLiteral kRuntimePrefix = "named_rt_";
constexpr StringLiteral kAllocate = "named_rt_allocate";
constexpr StringLiteral kRelease = "named_rt_release";
constexpr StringLiteral kExport = "named_rt_export";
constexpr StringLiteral kFail = "named_rt_fail";
constexpr StringLiteral kFailComparison = "named_rt_fail_comparison";
constexpr StringLiteral kCheckStack = "named_rt_check_stack";
constexpr StringLiteral kFailed = "named_rt_failed";
constexpr StringLiteral kNumThreads = "named_rt_num_threads";
constexpr StringLiteral kLaunch = "named_rt_launch";
constexpr StringLiteral kSharedBytes = "named_rt_shared_bytes";
constexpr StringLiteral kCopy = "named_rt_copy";
constexpr StringLiteral kRead = "named_rt_read";
constexpr StringLiteral kWrite = "named_rt_write";
constexpr StringLiteral kConstant = "named_rt_constant";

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

/// Tells which ops use the state of the running call. Works
/// both before and after conversion to LLVM.
class CallStateAnalysis {
public:
  enum class Uses {
    /// Whatever can fail.
    All,
    /// Not checks and the heap, which any thread of a team has for itself.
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
