// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Communication between the ranks of a job.

#ifndef NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_H
#define NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_H

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::named {

/// Marks an op without results that takes tensors of any dimensions and names.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class TakesAnyDims : public OpTrait::TraitBase<ConcreteType, TakesAnyDims> {};

/// Marks an op that exchanges a tensor among all ranks.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class IsCollective : public OpTrait::TraitBase<ConcreteType, IsCollective> {};

} // namespace mlir::named

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/CollectiveOps.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_COLLECTIVEOPS_H
