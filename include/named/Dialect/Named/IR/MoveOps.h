// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that move or add dimensions, or move elements along them.

#ifndef NAMED_DIALECT_NAMED_IR_MOVEOPS_H
#define NAMED_DIALECT_NAMED_IR_MOVEOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/MoveOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_MOVEOPS_H
