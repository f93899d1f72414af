// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the ops on which name checking depends.

#ifndef NAMED_LIB_DIALECT_NAMED_TRANSFORMS_NAMEREACH_H
#define NAMED_LIB_DIALECT_NAMED_TRANSFORMS_NAMEREACH_H

#include "mlir/IR/Operation.h"

namespace mlir::named {

/// The ops in `root` that tensors connect, in either direction and through
/// calls and globals, to a `named` op, a name or a schema; and the ops around
/// those. Of the functions outside `root`, it sees only the signatures.
DenseSet<Operation *> findOpsWithNames(Operation *root);

/// The ops in `root` of which the check would report something, those that
/// give them their names, and the ops around them. Nothing is reported.
DenseSet<Operation *> findOpsInMistakes(Operation *root, bool strict);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_TRANSFORMS_NAMEREACH_H
