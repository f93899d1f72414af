// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that sample from a distribution, in the shape of another tensor.

#ifndef NAMED_DIALECT_NAMED_IR_RANDOMOPS_H
#define NAMED_DIALECT_NAMED_IR_RANDOMOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/RandomOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_RANDOMOPS_H
