// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops by which the ranks of a job work together.

#ifndef NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_H
#define NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::named {

/// An op without results that takes tensors of any dimensions and names.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class TakesAnyDims : public OpTrait::TraitBase<ConcreteType, TakesAnyDims> {};

} // namespace mlir::named

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/CollectiveOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_H
