// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The names by which generated code calls the runtime.

#ifndef NAMED_CODEGEN_RUNTIMESYMBOLS_H
#define NAMED_CODEGEN_RUNTIMESYMBOLS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::named {

constexpr StringLiteral kRuntimePrefix = "named_rt_";

#define NAMED_RUNTIME_SYMBOL(constant, function)                               \
  constexpr StringLiteral constant = #function;
#include "named/Runtime/Symbols.def"

/// Whether `callee` is what a lowered `cf.assert` calls when it fails.
inline bool reportsFailure(std::optional<StringRef> callee) {
  return callee == kFail || callee == kFailComparison;
}

/// The collective that a function named `COLLECTIVE.SUFFIX` stands for. Empty
/// for any other name.
inline StringRef getCollective(StringRef name) {
  auto [kind, suffix] = name.split('.');
  bool isKnown = llvm::is_contained(
      {kJoin, kCompare, kPart, kAllReduce, kAllGather}, kind);
  return isKnown && !suffix.empty() ? kind : "";
}

} // namespace mlir::named

#endif // NAMED_CODEGEN_RUNTIMESYMBOLS_H
