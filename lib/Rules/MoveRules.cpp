// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/MoveRules.h"

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

RuleOr<Signature> named::moveDimRule(ArrayRef<Dims> operands,
                                     ArrayRef<DimRef> from,
                                     ArrayRef<DimRef> to) {
  if (from.size() != to.size())
    return Malformed{"needs one destination for each dimension that it moves"};
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector stays = ~builder.select(from),
                       taken = builder.select(to);
  if (stays.count() + from.size() != builder.rank() ||
      taken.count() != to.size()) {
    // Either list has failed, or they are positions of a scalar.
    if (builder.rank() == 0 && from.size() > 1)
      builder.fail(BadRank{0, formatv("the op moves {0}", from.size())});
    return builder.finish();
  }

  SmallVector<int> order(builder.rank());
  for (auto [source, target] : llvm::zip_equal(from, to))
    order[builder.find(0, target).value_or(0)] =
        int(builder.find(0, source).value_or(0));
  taken.flip();
  for (auto [source, target] : llvm::zip(stays.set_bits(), taken.set_bits()))
    order[target] = int(source);
  for (unsigned dim : order)
    builder.append(builder.pass({0, dim}));
  return builder.finish();
}

RuleOr<Signature> named::alignTensorsRule(ArrayRef<Dims> operands,
                                          uint64_t place, bool outer) {
  if (place >= operands.size())
    return Malformed{formatv("needs a 'place' below {0}, the number of tensors",
                             operands.size())};
  SignatureBuilder builder(operands, operands.size());
  auto tensors = llvm::to_vector(llvm::seq<unsigned>(1, operands.size()));
  tensors.insert(tensors.begin() + place, 0);

  llvm::SmallMapVector<StringAttr, OperandDim, 8> firstUses;
  for (unsigned operand : tensors) {
    if (std::optional<unsigned> dim = operands[operand].firstUnnamed())
      return UnnamedDim{{}, {operand, *dim}};
    for (unsigned dim : llvm::seq(builder.rank(operand))) {
      firstUses.insert({operands[operand][dim].name, {operand, dim}});
      if (operand != 0)
        builder.pass({operand, dim}, AxisKind::Whole);
    }
  }

  auto order = llvm::to_vector(llvm::make_second_range(firstUses));
  const unsigned *model = llvm::find_if(tensors, [&](unsigned operand) {
    return builder.rank(operand) == order.size();
  });
  if (model != tensors.end()) {
    for (auto [position, dim] : llvm::enumerate(order))
      dim = {*model, unsigned(position)};
  } else if (!outer) {
    return NoCommonOrder{{},
                         llvm::filter_to_vector<2>(order, [&](OperandDim dim) {
                           return llvm::any_of(operands, [&](const Dims &dims) {
                             return !dims.find(builder.get(dim).name);
                           });
                         })};
  }

  for (OperandDim wanted : order) {
    std::optional<unsigned> dim = operands[0].find(builder.get(wanted).name);
    builder.append(dim ? builder.pass({0, *dim})
                       : builder.inherit(Index(), wanted));
    builder.result().back().isPlaceholder = !dim;
  }
  return builder.finish();
}

/// Adds `dim` to the result so far, at a position or before a name.
static void insertDim(SignatureBuilder &builder, DimRef at,
                      const ResultDim &dim) {
  SmallVectorImpl<ResultDim> &result = builder.result();
  auto rank = int64_t(result.size()) + 1;
  int64_t position = at.position < 0 ? at.position + rank : at.position;
  if (at.name)
    position = llvm::find_if(result,
                             [&](const ResultDim &other) {
                               return other.name == at.name;
                             }) -
               result.begin();
  if (at.name && position + 1 == rank)
    return builder.fail(UnknownName{{}, 0, at.name});
  if (position < 0 || position >= rank)
    return builder.fail(PositionOutOfRange{0, at.position});
  result.insert(result.begin() + position, dim);
}

RuleOr<Signature> named::unsqueezeRule(ArrayRef<Dims> operands, DimRef at,
                                       StringAttr name) {
  SignatureBuilder builder(operands, 1);
  builder.appendAll(llvm::SmallBitVector(builder.rank()));
  insertDim(builder, at, {Index(), nameOrNull(name)});
  return builder.finish();
}

RuleOr<Signature> named::stackRule(ArrayRef<Dims> operands, DimRef at,
                                   StringAttr name) {
  if (operands.empty())
    return Malformed{"needs one or more tensors"};
  unsigned count = operands.size();
  SignatureBuilder builder(operands, count);
  for (unsigned operand : llvm::seq(count))
    if (builder.rank(operand) != builder.rank(0))
      return BadRank{operand, formatv("{0} has rank {1}", term::operand(0),
                                      builder.rank())};

  for (unsigned position : llvm::seq(builder.rank())) {
    auto column = llvm::map_to_vector(llvm::seq(count), [&](unsigned operand) {
      return OperandDim{operand, position};
    });
    OperandDim leader = builder.match(column);
    builder.checkAlignment(column, leader);
    builder.append(builder.inherit(
        builder.shareAxis(column, AxisKind::Parallel, /*stretch=*/false),
        leader));
  }
  unsigned axis = builder.addAxis(AxisKind::Whole, {count});
  insertDim(builder, at, {Index::plain(axis), nameOrNull(name)});
  return builder.finish();
}

RuleOr<Signature> named::rollRule(ArrayRef<Dims> operands,
                                  std::optional<ArrayRef<DimRef>> over,
                                  ArrayRef<int64_t> shifts) {
  if (shifts.size() != (over ? over->size() : 1))
    return Malformed{"needs one shift for each listed dimension, or just one "
                     "without a list"};
  SignatureBuilder builder(operands, 1);
  builder.appendAll(builder.select(over));
  for (int64_t shift : shifts)
    builder.takeExtent(shift);
  return builder.finish();
}

RuleOr<Signature> named::triangleRule(ArrayRef<Dims> operands,
                                      int64_t diagonal) {
  SignatureBuilder builder(operands, 1);
  if (builder.rank() < 2)
    return BadRank{0, "the op needs rank 2 or more"};
  builder.appendAll(llvm::SmallBitVector(builder.rank())
                        .set(builder.rank() - 2, builder.rank()));
  builder.takeExtent(diagonal);
  return builder.finish();
}

RuleOr<Signature> named::rangeRule(ArrayRef<Dims> operands, const Dims &result,
                                   unsigned rank, ArrayRef<int64_t> parameters,
                                   unsigned numScalars) {
  if (result.size() != rank)
    return Malformed{formatv("gives a result of rank {0}, but its type has {1}",
                             rank, result.size())};
  SignatureBuilder builder(operands, numScalars);
  for (unsigned operand : llvm::seq(numScalars))
    if (builder.rank(operand) != 0)
      return BadRank{operand, "a bound must have rank 0"};
  for (const Dim &dim : result) {
    unsigned axis =
        builder.addAxis(AxisKind::Whole, builder.takeExtent(dim.size));
    builder.append({Index::plain(axis), dim.name});
  }
  for (int64_t parameter : parameters)
    builder.takeExtent(parameter);
  return builder.finish();
}
