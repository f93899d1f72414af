// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that sort.

#ifndef NAMED_DIALECT_NAMED_IR_ORDEROPS_H
#define NAMED_DIALECT_NAMED_IR_ORDEROPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/OrderOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_ORDEROPS_H
