// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The names that a verifier can find for its message without the analysis.

#ifndef NAMED_LIB_DIALECT_NAMED_IR_LOCALNAMES_H
#define NAMED_LIB_DIALECT_NAMED_IR_LOCALNAMES_H

#include "named/Rules/Dims.h"

#include "mlir/IR/Value.h"

namespace mlir::named {

struct LocalNames {
  Dims dims;
  /// By dimension: the value that first had its name.
  SmallVector<Value, 4> origins;
};

/// The names of the operands of `op`, as far as they follow from the ops before
/// it and the attributes of its function. The analysis may find more, from
/// callers and control flow, but never others.
SmallVector<LocalNames, 2> findLocalNames(Operation *op);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_IR_LOCALNAMES_H
