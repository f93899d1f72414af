// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Writes names into types, and casts where a type must stay.

#ifndef NAMED_LIB_DIALECT_NAMED_TRANSFORMS_TYPEWRITER_H
#define NAMED_LIB_DIALECT_NAMED_TRANSFORMS_TYPEWRITER_H

#include "named/Analysis/NameAnalysis.h"

namespace mlir::named {

/// The names that each tensor is to have. They include those that its type has.
using ChosenNames = DenseMap<Value, Dims>;

void writeTypes(const NameAnalysis &analysis, ChosenNames chosen);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_TRANSFORMS_TYPEWRITER_H
