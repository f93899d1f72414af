// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signature of the function that is being compiled.

#ifndef NAMED_EXECUTION_FUNCTIONINFO_H
#define NAMED_EXECUTION_FUNCTIONINFO_H

#include "named/Runtime/Library.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::named {

/// The type of an argument or result: a `NamedValue` that owns its contents.
struct ValueInfo {
  NamedDataType dtype = {};
  /// -1 for a size that is not known until a call.
  SmallVector<int64_t> sizes;
  /// One for each dim; empty for an unnamed one.
  SmallVector<std::string> names;
  /// The element type as the program spells it, which tells `index` from `i64`.
  std::string elementType;
  /// A scalar is passed as a tensor of rank 0.
  bool isScalar = false;

  /// The result points into this and into `nameStorage`.
  NamedValue describe(SmallVectorImpl<const char *> &nameStorage) const;
};

struct FunctionInfo {
  std::string name;
  /// Starts a message: `FILE:LINE:COL: `, or nothing.
  std::string location;
  SmallVector<ValueInfo, 0> arguments;
  /// Without those that are stored in arguments.
  SmallVector<ValueInfo, 0> results;
  /// As `NamedFunction::writes`, or empty.
  SmallVector<int32_t, 0> writes;
  /// Whether it has a `named.join`, so that the other ranks expect each call.
  bool isSharded = false;
};

/// The dtype of an MLIR element type, if a compiled function can take it.
std::optional<NamedDataType> parseDataType(StringRef type);

/// Makes the function `entry` the only public symbol of `module`, erases what
/// it does not reach, and describes it. Reports errors as diagnostics.
FailureOr<FunctionInfo> isolateEntry(ModuleOp module, StringRef entry);

} // namespace mlir::named

#endif // NAMED_EXECUTION_FUNCTIONINFO_H
