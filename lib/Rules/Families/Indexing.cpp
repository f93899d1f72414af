// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Indexing.h"

#include "named/Rules/Families/Pointwise.h"
#include "named/Rules/SignatureBuilder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

constexpr unsigned kIndex = 1, kSource = 2;

/// The dimension of operand 0 that the indices point into, or fails.
static std::optional<unsigned> findIndexed(SignatureBuilder &builder,
                                           ArrayRef<Dims> operands,
                                           ArrayRef<DimRef> over) {
  if (over.size() != 1) {
    builder.fail(Malformed{"indexes exactly one dimension"});
    return std::nullopt;
  }
  std::optional<unsigned> dim = builder.find(0, over.front());
  auto isFilled = [](const Dim &dim) { return dim.size > 0; };
  if (dim && builder.get({0, *dim}).size == 0 &&
      llvm::all_of(operands[kIndex], isFilled))
    builder.fail(
        BadSize{{0, *dim}, "the index has elements", /*isOutOfRange=*/true});
  return dim;
}

static void requireVectorIndex(SignatureBuilder &builder) {
  if (builder.rank(kIndex) > 1)
    builder.fail(BadRank{kIndex, "the index must have rank 0 or 1"});
}

//===----------------------------------------------------------------------===//
// Reading
//===----------------------------------------------------------------------===//

/// Appends the dimensions of operand 0, but lets `replace` append what stands
/// for the indexed one.
static RuleOr<Signature>
replaceIndexed(SignatureBuilder &builder, std::optional<unsigned> indexed,
               function_ref<void(OperandDim)> replace) {
  for (unsigned dim : llvm::seq(builder.rank())) {
    if (dim != indexed) {
      builder.append(builder.pass({0, dim}));
      continue;
    }
    builder.pass({0, dim}, AxisKind::Whole);
    builder.signature.lookups.push_back({{0, dim}, kIndex});
    replace({0, dim});
  }
  return builder.finish();
}

static void checkPadding(SignatureBuilder &builder, OperandDim indexed,
                         std::optional<int64_t> padding) {
  const Dim &own = builder.get(indexed);
  if (padding && !own.isDynamic() &&
      (*padding < -own.size || *padding >= own.size))
    builder.fail(BadSize{indexed, formatv("padding_idx is {0}", *padding),
                         /*isOutOfRange=*/true});
}

RuleOr<Signature> named::lookupRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> over,
                                    std::optional<int64_t> padding) {
  SignatureBuilder builder(operands, 2);
  return replaceIndexed(builder, findIndexed(builder, operands, over),
                        [&](OperandDim indexed) {
                          checkPadding(builder, indexed, padding);
                          for (unsigned dim : llvm::seq(builder.rank(kIndex)))
                            builder.append(builder.pass({kIndex, dim}));
                        });
}

RuleOr<Signature> named::indexSelectRule(ArrayRef<Dims> operands,
                                         ArrayRef<DimRef> over) {
  SignatureBuilder builder(operands, 2);
  requireVectorIndex(builder);
  return replaceIndexed(
      builder, findIndexed(builder, operands, over), [&](OperandDim indexed) {
        Index length =
            builder.rank(kIndex) ? builder.pass({kIndex, 0}).index : Index();
        builder.append(builder.inherit(length, indexed));
      });
}

/// For each dimension of the input, that of the index which it matches.
using Partners = SmallVector<std::optional<unsigned>>;

static Partners findPartners(SignatureBuilder &builder, unsigned indexed,
                             std::optional<ArrayRef<DimRef>> batch) {
  Partners partners(builder.rank());
  for (unsigned own : llvm::seq(builder.rank(kIndex))) {
    DimRef ref =
        batch ? (*batch)[own] : DimRef{builder.get({kIndex, own}).name};
    if (!batch && !ref.name) {
      builder.fail(UnnamedDim{{}, {kIndex, own}});
    } else if (std::optional<unsigned> dim = builder.find(0, ref)) {
      if (*dim == indexed || partners[*dim])
        builder.fail(RepeatedDim{{0, *dim}});
      partners[*dim] = own;
    }
  }
  return partners;
}

RuleOr<Signature> named::gatherRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> over,
                                    std::optional<ArrayRef<DimRef>> batch) {
  SignatureBuilder builder(operands, 2);
  std::optional<unsigned> indexed = findIndexed(builder, operands, over);
  unsigned rank = builder.rank(), indexRank = builder.rank(kIndex);
  if (!indexed)
    return builder.finish();
  if (indexRank > rank)
    return BadRank{kIndex, formatv("the input has only rank {0}", rank)};
  if (batch && batch->size() != indexRank)
    return BadRank{kIndex, formatv("'batch' has length {0}", batch->size())};

  bool isPositional = !batch && indexRank == rank;
  Partners partners =
      isPositional
          ? llvm::to_vector_of<std::optional<unsigned>>(llvm::seq(rank))
          : findPartners(builder, *indexed, batch);
  for (unsigned position : llvm::seq(rank)) {
    OperandDim dim{0, position};
    std::optional<unsigned> partner = partners[position];
    if (position != *indexed) {
      builder.append(partner ? builder.unify({dim, {kIndex, *partner}})
                             : builder.pass(dim));
      continue;
    }
    builder.pass(dim, AxisKind::Whole);
    builder.signature.lookups.push_back({dim, kIndex});
    if (!isPositional)
      continue;
    ResultDim picked = builder.pass({kIndex, position});
    builder.append(picked.name ? picked : builder.inherit(picked.index, dim));
  }
  return builder.finish();
}

/// Appends what the indices, the operands from `first` on, look up. Returns the
/// dimensions of operand 0.
static SmallVector<ResultDim, 4>
appendPoints(SignatureBuilder &builder, ArrayRef<DimRef> over, unsigned first) {
  SmallVector<ResultDim, 4> own;
  if (over.empty() ||
      first + over.size() != builder.signature.operands.size()) {
    builder.fail(
        Malformed{"needs an index for each of one or more dimensions"});
    return own;
  }
  for (auto [position, entry] : llvm::enumerate(builder.findEntries(over))) {
    OperandDim dim{0, unsigned(position)};
    own.push_back(
        builder.pass(dim, entry ? AxisKind::Whole : AxisKind::Parallel));
    if (!entry)
      builder.append(own.back());
    else if (first == kIndex)
      builder.signature.lookups.push_back({dim, first + unsigned(*entry)});
    if (entry == 0U)
      builder.appendUnified(first, 0);
  }
  return own;
}

RuleOr<Signature> named::indexRule(ArrayRef<Dims> operands,
                                   ArrayRef<DimRef> over) {
  SignatureBuilder builder(operands, operands.size());
  appendPoints(builder, over, kIndex);
  return builder.finish();
}

/// `pointwiseRule`, for an op that counts elements in row-major order.
static RuleOr<Signature> unifyWhole(ArrayRef<Dims> operands) {
  RuleOr<Signature> signature = pointwiseRule(operands);
  if (signature)
    for (Axis &axis : signature->axes)
      axis.kind = AxisKind::Whole;
  return signature;
}

RuleOr<Signature> named::maskedSelectRule(ArrayRef<Dims> operands) {
  RuleOr<Signature> signature = unifyWhole(operands);
  if (!signature)
    return signature;
  signature->results.front() = {{Index::plain(signature->axes.size())}};
  signature->axes.emplace_back().kind = AxisKind::Counted;
  return signature;
}

RuleOr<Signature> named::nonzeroRule(ArrayRef<Dims> operands) {
  RuleOr<Signature> signature = maskedSelectRule(operands);
  if (!signature)
    return signature;
  signature->results.front().push_back({Index::plain(signature->axes.size())});
  signature->axes.push_back({AxisKind::Whole, {int64_t(operands[0].size())}});
  return signature;
}

RuleOr<Signature> named::embeddingBagRule(ArrayRef<Dims> operands,
                                          std::optional<int64_t> padding,
                                          bool includesLast, StringAttr name) {
  constexpr unsigned kOffsets = 2, kScales = 3;
  if (operands[0].size() != 2)
    return BadRank{0, "a table of rows needs rank 2"};
  for (unsigned operand : llvm::seq<unsigned>(kIndex, operands.size()))
    if (operands[operand].size() != 1)
      return BadRank{operand, "it must have rank 1"};
  SignatureBuilder builder(operands, operands.size());
  findIndexed(builder, operands, DimRef());
  checkPadding(builder, {0, 0}, padding);
  builder.pass({0, 0}, AxisKind::Whole);
  SmallVector<OperandDim, 2> samples{{kIndex, 0}};
  if (operands.size() > kScales)
    samples.push_back({kScales, 0});
  builder.unify(samples, AxisKind::Whole);

  ResultDim bags = builder.pass({kOffsets, 0}, AxisKind::Whole);
  if (includesLast) {
    builder.requireElement({kOffsets, 0});
    int64_t count = operands[kOffsets][0].size;
    bags = {Index::plain(
        builder.addAxis(AxisKind::Whole, {count > 0 ? count - 1 : count}))};
  }
  builder.append(name ? ResultDim{bags.index, nameOrNull(name)} : bags);
  builder.append(builder.pass({0, 1}));
  return builder.finish();
}

//===----------------------------------------------------------------------===//
// Writing
//===----------------------------------------------------------------------===//

/// With `isVector`, the index lacks all dimensions but the indexed one.
static RuleOr<Signature> addAtIndices(ArrayRef<Dims> operands,
                                      ArrayRef<DimRef> over, bool isVector) {
  SignatureBuilder builder(operands, 3);
  std::optional<unsigned> indexed = findIndexed(builder, operands, over);
  if (!indexed)
    return builder.finish();
  if (isVector)
    requireVectorIndex(builder);
  for (unsigned operand : llvm::seq(isVector ? kSource : kIndex, kSource + 1))
    if (builder.rank(operand) != builder.rank())
      return BadRank{operand,
                     formatv("the input has rank {0}", builder.rank())};

  for (unsigned position : llvm::seq(builder.rank())) {
    OperandDim dim{0, position}, source{kSource, position};
    if (position != *indexed) {
      SmallVector<OperandDim, 3> column{dim, source};
      if (!isVector)
        column.insert(column.begin() + kIndex, {kIndex, position});
      builder.append(builder.inherit(builder.unify(column).index, dim));
      continue;
    }
    builder.append(builder.pass(dim, AxisKind::Whole));
    if (builder.rank(kIndex) != 0)
      builder.unify({{kIndex, isVector ? 0 : position}, source},
                    AxisKind::Reduced);
    else if (builder.get(source).size == 1 || builder.get(source).isDynamic())
      builder.setIndex(source,
                       Index::plain(builder.addAxis(AxisKind::Reduced, {1})));
    else
      builder.fail(BadSize{source, "an index of rank 0 is one position"});
  }
  return builder.finish();
}

RuleOr<Signature> named::scatterRule(ArrayRef<Dims> operands,
                                     ArrayRef<DimRef> over) {
  return addAtIndices(operands, over, /*isVector=*/false);
}

RuleOr<Signature> named::indexAddRule(ArrayRef<Dims> operands,
                                      ArrayRef<DimRef> over) {
  return addAtIndices(operands, over, /*isVector=*/true);
}

RuleOr<Signature> named::indexPutRule(ArrayRef<Dims> operands,
                                      ArrayRef<DimRef> over) {
  SignatureBuilder builder(operands, operands.size());
  SmallVector<ResultDim, 4> own = appendPoints(builder, over, 2);
  for (const ResultDim &dim : builder.result())
    if (llvm::none_of(own, [&](const ResultDim &kept) {
          return kept.index.axis == dim.index.axis;
        }))
      builder.signature.axes[dim.index.axis].kind = AxisKind::Reduced;
  builder.broadcastOverResult(1);
  builder.result().assign(own);
  return builder.finish();
}

RuleOr<Signature> named::maskedScatterRule(ArrayRef<Dims> operands) {
  RuleOr<Signature> signature = unifyWhole(operands.take_front(kSource));
  if (!signature)
    return signature;
  auto &source = signature->operands.emplace_back();
  for (const Dim &dim : operands[kSource]) {
    source.push_back(Index::plain(signature->axes.size()));
    signature->axes.push_back({AxisKind::Whole, {dim.size}});
  }
  return signature;
}

RuleOr<Signature> named::oneHotRule(ArrayRef<Dims> operands, int64_t classes,
                                    StringAttr name) {
  if (classes < 1 && ShapedType::isStatic(classes))
    return Malformed{formatv("needs 1 or more classes, not {0}", classes)};
  SignatureBuilder builder(operands, 1);
  builder.appendAll();
  // Each element depends on its own position among the classes.
  unsigned axis = builder.addAxis(AxisKind::Whole, builder.takeExtent(classes));
  builder.append({Index::plain(axis), nameOrNull(name)});
  return builder.finish();
}

RuleOr<Signature> named::indexFillRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> over) {
  if (over.size() != 1)
    return Malformed{"fills along exactly one dimension"};
  if (operands[1].size() > 1)
    return BadRank{1, "the index must have rank 0 or 1"};
  if (!operands[kSource].empty())
    return BadRank{kSource, "the value must have rank 0"};
  SignatureBuilder builder(operands, 3);
  builder.appendAll(/*whole=*/builder.select(over));
  if (builder.rank(1) == 1)
    builder.pass({1, 0}, AxisKind::Reduced);
  return builder.finish();
}
