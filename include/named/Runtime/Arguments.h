// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The types of a function's arguments and results, in checks and messages.

#ifndef NAMED_RUNTIME_ARGUMENTS_H
#define NAMED_RUNTIME_ARGUMENTS_H

#include "named/Runtime/Call.h"
#include "named/Runtime/Library.h"

namespace mlir::named::runtime {

/// As MLIR writes it: `i1`, `i32`, `ui8`, `f16`, `bf16`.
std::string getName(NamedDataType dtype);

/// `dimension 'N'`, or `dimension 1` if it has no name.
std::string describeDim(const NamedValue &value, size_t dim);

/// The MLIR type that `value` has with `sizes`, names included.
std::string formatType(const NamedValue &value, const int64_t *sizes);

/// Why `tensor` is not valid as `value`, as a clause that follows its subject.
Failure findMismatch(const NamedValue &value, const NamedTensor &tensor);

/// `function.writes`, also of a library that is older than that field.
inline const int32_t *getWrites(const NamedFunction &function) {
  return function.size > offsetof(NamedFunction, writes) ? function.writes
                                                         : nullptr;
}

inline bool isWritten(const NamedFunction &function, size_t argument) {
  const int32_t *writes = getWrites(function);
  return writes && writes[argument] >= 0;
}

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_ARGUMENTS_H
