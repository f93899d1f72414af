// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The ways in which ops turn their names into positions.

#ifndef NAMED_LIB_DIALECT_NAMED_IR_POSITIONALFORMS_H
#define NAMED_LIB_DIALECT_NAMED_IR_POSITIONALFORMS_H

#include "named/Dialect/Named/IR/NamedInterfaces.h"

namespace mlir::named {

/// `op` itself, with the dim or list of dims in `attribute` as positions from
/// the front.
PositionalForm withPositions(Operation *op, ArrayRef<Dims> operands,
                             StringAttr attribute);

/// The `named.permute` with `signature`, which must permute operand 0.
PositionalForm asPermute(MLIRContext *context, const Signature &signature);

/// The `named.tensordot` with `signature`, which must be that of a product.
PositionalForm asTensordot(MLIRContext *context, const Signature &signature);

/// A list of `count` wildcards.
ArrayAttr getWildcards(MLIRContext *context, size_t count);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_IR_POSITIONALFORMS_H
