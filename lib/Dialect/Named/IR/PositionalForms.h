// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The positional forms of ops, which replace them when names are erased.

#ifndef NAMED_LIB_DIALECT_NAMED_IR_POSITIONALFORMS_H
#define NAMED_LIB_DIALECT_NAMED_IR_POSITIONALFORMS_H

#include "named/Dialect/Named/IR/NamedInterfaces.h"

namespace mlir::named {

/// `op` itself, with the dims in its attributes as positions from the front.
PositionalForm withPositions(BuildableOpInterface op, ArrayRef<Dims> operands);

/// The `named.permute` with `signature`, which must permute operand 0.
PositionalForm asPermute(MLIRContext *context, const Signature &signature);

/// The `named.tensordot` with `signature`, which must be that of a contraction.
PositionalForm asTensordot(MLIRContext *context, const Signature &signature);

/// A list of `count` wildcards.
ArrayAttr getWildcards(MLIRContext *context, size_t count);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_IR_POSITIONALFORMS_H
