// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a host needs to know of a function in order to call it.

#ifndef NAMED_EXECUTION_FUNCTIONINFO_H
#define NAMED_EXECUTION_FUNCTIONINFO_H

#include "named/Execution/Array.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::named {

/// An argument or result.
struct ValueInfo {
  DType dtype;
  /// `ShapedType::kDynamic` for a size that is not known until a call.
  SmallVector<int64_t> sizes;
  /// One for each dim; empty for an unnamed one.
  SmallVector<std::string> names;
  /// The element type as the program spells it, which tells `index` from `i64`.
  std::string elementType;
  /// A scalar is passed as an array of rank 0.
  bool isScalar = false;

  /// As the runtime takes it, pointing into this and into `nameStorage`.
  NamedValue describe(SmallVectorImpl<const char *> &nameStorage) const;

  /// `dimension 'N'`, or `dimension 1` if it has no name.
  std::string describeDim(size_t dim) const;

  /// The MLIR type that the value has with `actualSizes`, names included.
  std::string formatType(ArrayRef<int64_t> actualSizes) const;

  /// Why `array` cannot be this value, as a clause that follows its subject.
  std::optional<std::string> findMismatch(const ArrayView &array) const;
};

struct FunctionInfo {
  std::string name;
  /// `FILE:LINE:COL`, if known.
  std::string location;
  SmallVector<ValueInfo, 0> arguments;
  SmallVector<ValueInfo, 0> results;
  /// Whether it has a `named.join`, so that the other ranks expect each call.
  bool isSharded = false;
};

/// Makes the function `entry` the only public symbol of `module`, erases what
/// it does not reach, and describes it. Reports errors as diagnostics.
FailureOr<FunctionInfo> isolateEntry(ModuleOp module, StringRef entry);

} // namespace mlir::named

#endif // NAMED_EXECUTION_FUNCTIONINFO_H
