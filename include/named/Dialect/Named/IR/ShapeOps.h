// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that reshape, slice, broadcast, join or rearrange tensors.

#ifndef NAMED_DIALECT_NAMED_IR_SHAPEOPS_H
#define NAMED_DIALECT_NAMED_IR_SHAPEOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/ShapeOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_SHAPEOPS_H
