// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// How an op tells what it does with dimensions.

#ifndef NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_H
#define NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_H

#include "named/Rules/Promotion.h"

#include "mlir/IR/OpDefinition.h"

namespace mlir::named {

/// An op without names, to take the place of one that may depend on them. It
/// keeps the results and the first `numOperands` operands. The default value
/// stands for no op at all: the result is the first operand.
struct PositionalForm {
  std::optional<OperationName> name;
  /// The op's inherent attributes.
  DictionaryAttr attributes;
  unsigned numOperands = 1;

  /// This form with `attribute` set to `value`, or removed if that is null.
  PositionalForm with(StringAttr attribute, Attribute value) const;

  bool operator==(const PositionalForm &other) const {
    return name == other.name && attributes == other.attributes &&
           numOperands == other.numOperands;
  }
};

/// The dimensions that the types of the operands of `op` write.
SmallVector<Dims, 2> getWrittenOperands(Operation *op);

/// The first way in which the result types of `op` contradict `signature`.
std::optional<RuleError> findResultError(Operation *op,
                                         const Signature &signature);

namespace detail {
LogicalResult verifyFollowsSignature(Operation *op);
} // namespace detail

/// Verifies an op by its signature: wholly if the operands are fully named, and
/// otherwise as far as no further name can change the answer.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class FollowsSignature
    : public OpTrait::TraitBase<ConcreteType, FollowsSignature> {
public:
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifyFollowsSignature(op);
  }
};

/// Marks an op whose result holds elements of its first operand as they are,
/// in the places that its signature says.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class IsView : public OpTrait::TraitBase<ConcreteType, IsView> {};

/// Marks a reduction whose result grows with the number of equal elements, as a
/// sum does and a mean or a maximum does not.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class SumLike : public OpTrait::TraitBase<ConcreteType, SumLike> {};

/// Marks a random op. Each element depends on the seed and on its own position
/// in the whole result.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class IsRandom : public OpTrait::TraitBase<ConcreteType, IsRandom> {};

} // namespace mlir::named

#include "named/Dialect/Named/IR/NamedInterfaces.h.inc"

#endif // NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_H
