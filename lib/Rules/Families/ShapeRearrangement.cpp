// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that join tensors, or rearrange dimensions or elements.

#include "named/Rules/Families/Shape.h"

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

static std::optional<RuleError> checkSameRank(ArrayRef<Dims> operands) {
  for (auto [operand, dims] : llvm::enumerate(operands))
    if (dims.size() != operands[0].size())
      return BadRank{
          unsigned(operand),
          formatv("{0} has rank {1}", term::operand(0), operands[0].size())};
  return std::nullopt;
}

/// The dimension at `position` in each of `count` operands.
static SmallVector<OperandDim> getColumn(unsigned count, unsigned position) {
  return llvm::map_to_vector(llvm::seq(count), [&](unsigned operand) {
    return OperandDim{operand, position};
  });
}

RuleOr<Signature> named::catRule(ArrayRef<Dims> operands,
                                 ArrayRef<DimRef> over) {
  if (operands.empty() || over.size() != 1)
    return Malformed{"joins one or more tensors over exactly one dimension"};
  unsigned count = operands.size();
  SignatureBuilder builder(operands, count);
  if (std::optional<RuleError> error = checkSameRank(operands))
    return *error;

  const Dims *owner = llvm::find_if(
      operands, [&](const Dims &dims) { return dims.find(over[0].name); });
  std::optional<unsigned> joined = builder.find(
      owner == operands.end() ? 0 : owner - operands.begin(), over[0]);
  for (unsigned position : llvm::seq(builder.rank())) {
    SmallVector<OperandDim> column = getColumn(count, position);
    if (position != joined) {
      builder.append(builder.unifyAligned(column, /*broadcast=*/false));
      continue;
    }
    OperandDim leader = builder.match(column);
    builder.checkAlignment(column, leader);
    builder.append(builder.inherit(
        {Index::Concat, unsigned(builder.signature.axes.size()), count},
        leader));
    for (OperandDim dim : column)
      builder.pass(dim, AxisKind::Whole);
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
  builder.appendAll();
  insertDim(builder, at, {Index(), nameOrNull(name)});
  return builder.finish();
}

RuleOr<Signature> named::stackRule(ArrayRef<Dims> operands, DimRef at,
                                   StringAttr name) {
  if (operands.empty())
    return Malformed{"needs one or more tensors"};
  unsigned count = operands.size();
  SignatureBuilder builder(operands, count);
  if (std::optional<RuleError> error = checkSameRank(operands))
    return *error;

  for (unsigned position : llvm::seq(builder.rank()))
    builder.append(
        builder.unifyAligned(getColumn(count, position), /*broadcast=*/false));
  unsigned axis = builder.addAxis(AxisKind::Whole, {count});
  insertDim(builder, at, {Index::plain(axis), nameOrNull(name)});
  return builder.finish();
}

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
  const unsigned *complete = llvm::find_if(tensors, [&](unsigned operand) {
    return builder.rank(operand) == order.size();
  });
  if (complete != tensors.end()) {
    for (auto [position, dim] : llvm::enumerate(order))
      dim = {*complete, unsigned(position)};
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

RuleOr<Signature> named::repeatRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> over,
                                    ArrayRef<int64_t> counts,
                                    bool interleaves) {
  if (counts.size() != over.size() || llvm::any_of(counts, [](int64_t count) {
        return count < 0 && ShapedType::isStatic(count);
      }))
    return Malformed{"needs a count of 0 or more for each listed dimension"};
  SignatureBuilder builder(operands, 1);
  SmallVector<Extent> extents = builder.takeExtents(counts);
  SmallVector<std::optional<size_t>> entries = builder.findEntries(over);
  for (unsigned position : llvm::seq(builder.rank())) {
    OperandDim dim{0, position};
    std::optional<size_t> entry = entries[position];
    if (!entry) {
      builder.append(builder.pass(dim));
      continue;
    }
    if (!multiplySizes({builder.get(dim).size, counts[*entry]}))
      return BadSize{dim, "that overflows with the copies"};
    unsigned first = builder.signature.axes.size();
    for (bool isCopy : {!interleaves, interleaves}) {
      if (isCopy)
        builder.addAxis(AxisKind::Whole, extents[*entry]);
      else
        builder.pass(dim, AxisKind::Whole);
    }
    builder.append(builder.inherit({Index::Product, first, 2}, dim));
  }
  return builder.finish();
}

RuleOr<Signature> named::sliceScatterRule(ArrayRef<Dims> operands, DimRef ref,
                                          int64_t start, int64_t step) {
  if (step < 1 || (start < 0 && ShapedType::isStatic(start)))
    return Malformed{"needs a start of 0 or more, and a step of 1 or more"};
  if (std::optional<RuleError> error = checkSameRank(operands.take_front(2)))
    return *error;
  SignatureBuilder builder(operands, 2);
  builder.takeExtent(start);
  std::optional<unsigned> written = builder.find(0, ref);
  for (unsigned position : llvm::seq(builder.rank())) {
    OperandDim dim{0, position}, source{1, position};
    if (position != written) {
      builder.append(builder.inherit(builder.unify({dim, source}).index, dim));
      continue;
    }
    builder.append(builder.pass(dim, AxisKind::Whole));
    builder.pass(source, AxisKind::Whole);
    builder.signature.update = Tie{dim, source};
    int64_t size = builder.get(dim).size, count = builder.get(source).size;
    int64_t first = std::max<int64_t>(start, 0);
    if (ShapedType::isStatic(size) &&
        (first > size ||
         (count > 0 &&
          (first == size || count - 1 > (size - 1 - first) / step))))
      builder.fail(BadSize{dim, "the source reaches past its end",
                           /*isOutOfRange=*/true});
  }
  return builder.finish();
}
