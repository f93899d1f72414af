// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layers of a network: normalisation, attention and losses.

#ifndef NAMED_DIALECT_NAMED_IR_LAYEROPS_H
#define NAMED_DIALECT_NAMED_IR_LAYEROPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/LayerOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_LAYEROPS_H
