// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The interfaces and traits by which an op describes itself.

#ifndef NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_H
#define NAMED_DIALECT_NAMED_IR_NAMEDINTERFACES_H

#include "named/Rules/Computation.h"
#include "named/Rules/Promotion.h"

#include "mlir/IR/OpDefinition.h"

#include "named/Dialect/Named/IR/NamedEnums.h.inc"

namespace mlir::named {

class LoopSignature;

/// How an op takes a batch, as a further first dimension. A view that its
/// signature describes fully needs none of these.
enum class Batching : uint8_t {
  /// Through its decomposition.
  Decompose,
  /// The op aligns its operands from the right, so any of them may be batched.
  Broadcast,
  /// The positions in its attributes move on by one. A batch in any but the
  /// `batchedOperands` needs the decomposition.
  Shift,
  /// As an einsum with one more letter.
  Contraction,
  /// The op has no tensor operand, and makes a larger result.
  Creation,
};

/// What transformations need to know of an op, beside its signature.
struct TransformRule {
  /// The attributes that hold a dim of operand 0, or a list of them. If the
  /// first is absent, it stands for all dimensions.
  ArrayRef<StringRef> dimAttrs;
  /// The attributes that list pairs of dims, in operands 0 and 1.
  ArrayRef<StringRef> pairAttrs;

  Batching batching;
  /// The operands that always get the batch, by broadcasting if they are
  /// shared. These are positions in ODS, where a variadic operand counts as
  /// one.
  ArrayRef<unsigned> batchedOperands;

  /// How the results for parts of a reduced axis combine into the whole one.
  std::optional<Combiner> combiner;
  /// The operand that is added to the reduction, and so must count only once.
  std::optional<unsigned> addend;
};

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

/// Marks a view: an op whose result holds elements of its first operand,
/// unchanged, at the positions that its signature gives.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class IsView : public OpTrait::TraitBase<ConcreteType, IsView> {};

/// Marks a view that passes no gradient, which its signature does not show.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class StopsGradient : public OpTrait::TraitBase<ConcreteType, StopsGradient> {};

/// Marks an op whose result has the same value, or no defined one, in every
/// element. Such a tensor is right under any names.
template <typename ConcreteType>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): a base of mlir::Op
class HasUniformResult
    : public OpTrait::TraitBase<ConcreteType, HasUniformResult> {};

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
