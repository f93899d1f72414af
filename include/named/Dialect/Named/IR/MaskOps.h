// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that replace or keep the elements that another tensor points out.

#ifndef NAMED_DIALECT_NAMED_IR_MASKOPS_H
#define NAMED_DIALECT_NAMED_IR_MASKOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/MaskOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_MASKOPS_H
