// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Contraction.h"

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

static void contractLoosely(SignatureBuilder &builder, OperandDim lhs,
                            OperandDim rhs) {
  builder.shareAxis({lhs, rhs}, AxisKind::Reduced);
  builder.signature.ties.push_back({lhs, rhs, /*loose=*/true});
}

/// Appends the matmul of the last two operands, `lhs` and the next.
static void appendMatmul(SignatureBuilder &builder, unsigned lhs) {
  unsigned rhs = lhs + 1;
  unsigned lhsRank = builder.rank(lhs), rhsRank = builder.rank(rhs);
  if (lhsRank == 0 || rhsRank == 0)
    return builder.fail(
        BadRank{lhsRank == 0 ? lhs : rhs, "a matmul needs rank 1 or more"});
  builder.appendUnified(lhs, /*skip=*/2);
  if (lhsRank > 1)
    builder.append(builder.pass({lhs, lhsRank - 2}));
  if (rhsRank > 1)
    builder.append(builder.pass({rhs, rhsRank - 1}));
  contractLoosely(builder, {lhs, lhsRank - 1},
                  {rhs, rhsRank > 1 ? rhsRank - 2 : 0});
}

RuleOr<Signature> named::matmulRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 2);
  appendMatmul(builder, 0);
  return builder.finish();
}

RuleOr<Signature> named::addmmRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 3);
  appendMatmul(builder, 1);
  builder.broadcastOverResult(0);
  return builder.finish();
}

RuleOr<Signature> named::cdistRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 2);
  for (unsigned operand : {0, 1})
    if (builder.rank(operand) < 2)
      return BadRank{operand, "a list of points needs rank 2 or more"};
  builder.appendUnified(/*first=*/0, /*skip=*/2);
  for (unsigned operand : {0, 1})
    builder.append(builder.pass({operand, builder.rank(operand) - 2}));
  contractLoosely(builder, {0, builder.rank(0) - 1}, {1, builder.rank(1) - 1});
  return builder.finish();
}

RuleOr<Signature> named::pdistRule(ArrayRef<Dims> operands, StringAttr name) {
  if (operands[0].size() != 2)
    return BadRank{0, "a list of points needs rank 2"};
  SignatureBuilder builder(operands, 1);
  for (unsigned dim : {0, 1})
    builder.pass({0, dim}, AxisKind::Whole);
  int64_t count = operands[0][0].size;
  if (!multiplySizes({count, count}))
    return BadSize{{0, 0}, "the number of pairs overflows"};
  if (ShapedType::isStatic(count))
    count = count * (count - 1) / 2;
  builder.append({Index::plain(builder.addAxis(AxisKind::Whole, {count})),
                  nameOrNull(name)});
  return builder.finish();
}

namespace {
/// The dimensions that a contraction pairs up.
class Pairing {
public:
  explicit Pairing(SignatureBuilder &builder)
      : builder(builder), partners(builder.rank(0)), summed(builder.rank(0)),
        taken(builder.rank(1)) {}

  bool isFree(unsigned lhs, unsigned rhs) const {
    return !partners[lhs] && !taken[rhs];
  }

  void add(unsigned lhs, unsigned rhs, bool sum) {
    if (!isFree(lhs, rhs))
      return builder.fail(
          RepeatedDim{partners[lhs] ? OperandDim{0, lhs} : OperandDim{1, rhs}});
    partners[lhs] = rhs;
    summed[lhs] = sum;
    taken.set(rhs);
  }

  RuleOr<Signature> finish() {
    for (unsigned dim : llvm::seq(builder.rank(0))) {
      std::optional<unsigned> partner = partners[dim];
      if (!partner) {
        builder.append(builder.pass({0, dim}));
      } else if (!summed[dim]) {
        builder.append(builder.unify({{0, dim}, {1, *partner}}));
      }
    }
    for (unsigned dim : llvm::seq(builder.rank(1)))
      if (!taken[dim])
        builder.append(builder.pass({1, dim}));
    for (unsigned dim : summed.set_bits())
      if (std::optional<unsigned> partner = partners[dim])
        builder.shareAxis({{0, dim}, {1, *partner}}, AxisKind::Reduced);
    return builder.finish();
  }

private:
  SignatureBuilder &builder;
  /// By dimension of the left operand.
  SmallVector<std::optional<unsigned>> partners;
  llvm::SmallBitVector summed;
  /// By dimension of the right operand.
  llvm::SmallBitVector taken;
};
} // namespace

RuleOr<Signature> named::tensordotRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimPair> over,
                                       ArrayRef<DimPair> batch) {
  SignatureBuilder builder(operands, 2);
  Pairing pairing(builder);
  for (auto [pairs, sum] : {std::pair(over, true), std::pair(batch, false)}) {
    for (const DimPair &pair : pairs) {
      std::optional<unsigned> lhs = builder.find(0, pair.lhs);
      std::optional<unsigned> rhs =
          builder.find(1, pair.rhs.value_or(pair.lhs));
      if (lhs && rhs)
        pairing.add(*lhs, *rhs, sum);
    }
  }
  return pairing.finish();
}

RuleOr<Signature> named::contractRule(ArrayRef<Dims> operands,
                                      ArrayRef<DimPair> over) {
  SignatureBuilder builder(operands, 2);
  for (unsigned operand : {0, 1})
    if (std::optional<unsigned> dim = operands[operand].firstUnnamed())
      return UnnamedDim{{}, {operand, *dim}};

  Pairing pairing(builder);
  for (const DimPair &pair : over) {
    std::optional<unsigned> lhs = builder.find(0, pair.lhs);
    if (!lhs)
      continue;
    DimRef sameName{operands[0][*lhs].name};
    if (auto rhs = builder.find(1, pair.rhs.value_or(sameName)))
      pairing.add(*lhs, *rhs, /*sum=*/true);
  }
  for (unsigned lhs : llvm::seq(builder.rank(0))) {
    std::optional<unsigned> rhs = operands[1].find(operands[0][lhs].name);
    if (rhs && pairing.isFree(lhs, *rhs))
      pairing.add(lhs, *rhs, /*sum=*/false);
  }
  return pairing.finish();
}
