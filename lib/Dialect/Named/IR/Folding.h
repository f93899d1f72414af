// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Simplifications that are read from signatures.
//
// A `*` in a type means "not written", so each of these holds, and hides no
// error, for every naming of those dimensions.

#ifndef NAMED_LIB_DIALECT_NAMED_IR_FOLDING_H
#define NAMED_LIB_DIALECT_NAMED_IR_FOLDING_H

#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::named {

/// The first operand of `op`, if that has its elements and names in the same
/// places as the result. `op` must not compute on the elements.
Value foldIdentity(SignatureOpInterface op);

/// Merges the view `op` with a view that produces its operand: two reorderings
/// become one, and a reshape that undoes another leaves nothing.
LogicalResult composeViews(SignatureOpInterface op, PatternRewriter &rewriter);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_IR_FOLDING_H
