// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whether an argument fits a function, for the JIT and for compiled libraries.

#ifndef NAMED_RUNTIME_ARGUMENTS_H
#define NAMED_RUNTIME_ARGUMENTS_H

#include "named/Runtime/Call.h"
#include "named/Runtime/Library.h"

namespace mlir::named::runtime {

/// As MLIR writes it: `i1`, `i32`, `ui8`, `f16`, `bf16`.
std::string getName(NamedDataType dtype);

/// Returns nothing if a size is negative or the product overflows.
std::optional<int64_t> countBytes(int64_t elementBytes, const int64_t *sizes,
                                  size_t rank);

// Below, any negative size of a `NamedValue` is dynamic.

/// `dimension 'N'`, or `dimension 1` if it has no name.
std::string describeDim(const NamedValue &value, size_t dim);

/// The MLIR type that `value` has with `sizes`, names included.
std::string formatType(const NamedValue &value, const int64_t *sizes);

/// Why a tensor cannot be `value`, as a clause that follows its subject.
Failure findMismatch(const NamedValue &value, NamedDataType dtype, int64_t rank,
                     const int64_t *sizes);

Failure checkArgumentCount(const char *function, size_t expected,
                           size_t actual);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_ARGUMENTS_H
