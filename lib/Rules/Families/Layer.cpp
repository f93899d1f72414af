// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Layer.h"

#include "named/Rules/Families/Pointwise.h"
#include "named/Rules/SignatureBuilder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

//===----------------------------------------------------------------------===//
// Normalisation
//===----------------------------------------------------------------------===//

/// Appends the dimensions of operand 0. Those in `listed` get axes of `kind`,
/// and are in that order the dimensions of each other operand. Returns their
/// positions, or nothing after a failure.
static SmallVector<unsigned> appendWithParameters(SignatureBuilder &builder,
                                                  ArrayRef<DimRef> listed,
                                                  AxisKind kind) {
  SmallVector<unsigned> dims;
  for (DimRef ref : listed) {
    std::optional<unsigned> dim = builder.find(0, ref);
    if (!dim)
      return {};
    if (llvm::is_contained(dims, *dim)) {
      builder.fail(RepeatedDim{{0, *dim}});
      return {};
    }
    dims.push_back(*dim);
  }
  auto parameters = llvm::seq<unsigned>(1, builder.signature.operands.size());
  for (unsigned operand : parameters) {
    if (builder.rank(operand) != dims.size()) {
      builder.fail(BadRank{operand, formatv("it must match {0} of the input's "
                                            "dimensions",
                                            dims.size())});
      return {};
    }
  }

  for (unsigned dim : llvm::seq(builder.rank())) {
    unsigned place = llvm::find(dims, dim) - dims.begin();
    bool isListed = place < dims.size();
    SmallVector<OperandDim> column{{0, dim}};
    if (isListed)
      for (unsigned operand : parameters)
        column.push_back({operand, place});
    builder.append(builder.unify(column, isListed ? kind : AxisKind::Parallel));
  }
  return dims;
}

RuleOr<Signature> named::layerNormRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> over,
                                       std::optional<ArrayRef<int64_t>> sizes) {
  if (operands.size() > 3)
    return Malformed{"takes at most a weight and a bias after its input"};
  if (over.empty())
    return Malformed{"normalises over at least one dimension"};
  if (sizes && sizes->size() != over.size())
    return Malformed{formatv("needs one of 'sizes' for each dimension, which "
                             "is {0}, but has {1}",
                             over.size(), sizes->size())};
  SignatureBuilder builder(operands, operands.size());
  SmallVector<unsigned> dims =
      appendWithParameters(builder, over, AxisKind::Whole);
  for (auto [dim, size] :
       llvm::zip(dims, sizes.value_or(ArrayRef<int64_t>()))) {
    if (size < -1)
      return Malformed{formatv("has the negative size {0}", size)};
    if (size == -1)
      continue;
    int64_t &known = builder.signature.axes[dim].size.value;
    if (ShapedType::isDynamic(known))
      known = size;
    for (unsigned operand : llvm::seq<unsigned>(operands.size())) {
      unsigned place = llvm::find(dims, dim) - dims.begin();
      OperandDim given{operand, operand == 0 ? dim : place};
      if (!builder.get(given).isDynamic() && builder.get(given).size != size)
        builder.fail(BadSize{given, formatv("the op expects {0}", size)});
    }
  }
  return builder.finish();
}

RuleOr<Signature> named::batchNormRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> channel) {
  if (operands.size() > 5)
    return Malformed{"takes at most a weight and a bias after its statistics"};
  if (channel.size() != 1)
    return Malformed{"needs exactly one dimension in 'channel'"};
  SignatureBuilder builder(operands, operands.size());
  appendWithParameters(builder, channel, AxisKind::Parallel);
  return builder.finish();
}

RuleOr<Signature> named::groupNormRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> channel,
                                       ArrayRef<DimRef> over, int64_t groups) {
  if (operands.size() > 3)
    return Malformed{"takes at most a weight and a bias after its input"};
  if (channel.size() != 1 || groups < 1)
    return Malformed{"needs exactly one 'channel', and 1 or more 'groups'"};
  SignatureBuilder builder(operands, operands.size());
  auto listed = llvm::to_vector(llvm::concat<const DimRef>(channel, over));
  SmallVector<std::optional<size_t>> entries = builder.findEntries(listed);
  for (unsigned dim : appendWithParameters(builder, channel, AxisKind::Whole))
    builder.requireGroups({0, dim}, groups);
  for (auto [axis, entry] : llvm::zip(builder.signature.axes, entries))
    if (entry)
      axis.kind = AxisKind::Whole;
  return builder.finish();
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

RuleOr<Signature> named::attentionRule(ArrayRef<Dims> operands, bool causal) {
  constexpr unsigned kQuery = 0, kKey = 1, kValue = 2, kMask = 3;
  for (unsigned operand : {kQuery, kKey, kValue})
    if (operands[operand].size() < 2)
      return BadRank{operand, "a sequence of vectors needs rank 2 or more"};
  SignatureBuilder builder(operands, operands.size());
  auto fromEnd = [&](unsigned operand, unsigned count) {
    return OperandDim{operand, builder.rank(operand) - count};
  };

  unsigned rank = std::max(
      {builder.rank(kQuery), builder.rank(kKey), builder.rank(kValue)});
  for (unsigned count = rank; count > 2; --count) {
    SmallVector<OperandDim> column;
    for (unsigned operand : {kQuery, kKey, kValue})
      if (builder.rank(operand) >= count)
        column.push_back(fromEnd(operand, count));
    builder.append(builder.unifyAligned(column, /*broadcast=*/true));
  }
  // A causal query depends on its position, so it cannot be computed alone.
  builder.append(builder.pass(fromEnd(kQuery, 2),
                              causal ? AxisKind::Whole : AxisKind::Parallel));

  // The result stands for the scores while the mask is broadcast over it.
  builder.append(
      builder.unify({fromEnd(kKey, 2), fromEnd(kValue, 2)}, AxisKind::Whole));
  if (operands.size() > kMask)
    builder.broadcastOverResult(kMask);
  builder.unify({fromEnd(kQuery, 1), fromEnd(kKey, 1)}, AxisKind::Whole);
  builder.result().back() = builder.pass(fromEnd(kValue, 1));
  return builder.finish();
}

//===----------------------------------------------------------------------===//
// Losses
//===----------------------------------------------------------------------===//

/// With `reduces`, combines all elements of the result of `each`.
static RuleOr<Signature> reduceLoss(RuleOr<Signature> each, bool reduces) {
  if (each && reduces) {
    for (const ResultDim &dim : each->results.front())
      each->axes[dim.index.axis].kind = AxisKind::Reduced;
    each->results.front().clear();
  }
  return each;
}

RuleOr<Signature> named::pointwiseLossRule(ArrayRef<Dims> operands,
                                           bool reduces) {
  return reduceLoss(pointwiseRule(operands), reduces);
}

RuleOr<Signature> named::classLossRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> over, bool reduces) {
  constexpr unsigned kTarget = 1, kWeight = 2;
  if (over.size() != 1)
    return Malformed{"takes its classes from exactly one dimension"};
  SignatureBuilder builder(operands, operands.size());
  std::optional<unsigned> classes = builder.find(0, over.front());
  if (!classes)
    return builder.finish();
  if (builder.rank(kTarget) != builder.rank() - 1)
    return BadRank{kTarget,
                   formatv("the input has rank {0} without its classes",
                           builder.rank() - 1)};
  bool hasWeight = operands.size() > kWeight;
  if (hasWeight && builder.rank(kWeight) != 1)
    return BadRank{kWeight, "the weights of the classes need rank 1"};

  for (unsigned dim : llvm::seq(builder.rank())) {
    if (dim != *classes)
      builder.append(builder.unify(
          {{0, dim}, {kTarget, dim - (dim > *classes)}}, AxisKind::Parallel));
    else if (hasWeight)
      builder.unify({{0, dim}, {kWeight, 0}}, AxisKind::Whole);
    else
      builder.pass({0, dim}, AxisKind::Whole);
  }
  return reduceLoss(builder.finish(), reduces);
}
