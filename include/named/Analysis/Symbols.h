// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Symbol lookup that also works for ops whose dialect is not loaded.

#ifndef NAMED_ANALYSIS_SYMBOLS_H
#define NAMED_ANALYSIS_SYMBOLS_H

#include "mlir/IR/SymbolTable.h"

namespace mlir::named::detail {

/// The attributes of `op` with its properties, which MLIR leaves out if `op` is
/// not registered.
NamedAttrList getAllAttributes(Operation *op);

/// What `name` refers to at `user`, which may lie in an unregistered op.
Operation *findSymbol(SymbolTableCollection &symbols, Operation *user,
                      SymbolRefAttr name);

/// The functions and globals that the attributes of `user` refer to.
SmallVector<Operation *, 1> findUsedSymbols(SymbolTableCollection &symbols,
                                            Operation *user);

} // namespace mlir::named::detail

#endif // NAMED_ANALYSIS_SYMBOLS_H
