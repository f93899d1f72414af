// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that read or write through an index tensor or a mask.

#ifndef NAMED_DIALECT_NAMED_IR_INDEXINGOPS_H
#define NAMED_DIALECT_NAMED_IR_INDEXINGOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/IndexingOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_INDEXINGOPS_H
