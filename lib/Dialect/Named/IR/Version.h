// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The version of the dialect's bytecode.

#ifndef NAMED_LIB_DIALECT_NAMED_IR_VERSION_H
#define NAMED_LIB_DIALECT_NAMED_IR_VERSION_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::named {

/// Bytecode holds an op's attributes by position, so changing those of an op
/// needs a new version, and a reader that still takes the old ones.
enum class Version : uint8_t {
  First = 1,
  CdistByProduct = 2,
  LookupGradient = 3,
  Current = LookupGradient
};

/// The version of the bytecode that `reader` is in.
Version getVersion(DialectBytecodeReader &reader);

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_IR_VERSION_H
