// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The loop along a dimension.

#ifndef NAMED_DIALECT_NAMED_IR_CONTROLOPS_H
#define NAMED_DIALECT_NAMED_IR_CONTROLOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/ControlOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_CONTROLOPS_H
