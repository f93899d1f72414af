// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/SignatureBuilder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

SignatureBuilder::SignatureBuilder(ArrayRef<Dims> operands, unsigned numTensors)
    : operands(operands), numTensors(numTensors), nextOperand(numTensors) {
  assert(numTensors <= operands.size() && "the rule needs more operands");
  for (const Dims &dims : operands)
    signature.operands.emplace_back(dims.size());
  signature.results.emplace_back();
}

void SignatureBuilder::fail(RuleError newError) {
  if (!error)
    error = std::move(newError);
}

std::optional<unsigned> SignatureBuilder::find(unsigned operand, DimRef ref) {
  std::optional<unsigned> dim = operands[operand].resolve(ref);
  if (!dim && ref.name)
    fail(UnknownName{{}, operand, ref.name});
  else if (!dim)
    fail(PositionOutOfRange{operand, ref.position});
  return dim;
}

llvm::SmallBitVector
SignatureBuilder::select(std::optional<ArrayRef<DimRef>> refs) {
  llvm::SmallBitVector selected(rank(), !refs);
  for (DimRef ref : refs.value_or(ArrayRef<DimRef>())) {
    if (rank() == 0 && !ref.name && (ref.position == 0 || ref.position == -1))
      continue;
    std::optional<unsigned> dim = find(0, ref);
    if (!dim)
      continue;
    if (selected[*dim])
      fail(RepeatedDim{{0, *dim}});
    selected.set(*dim);
  }
  return selected;
}

Extent SignatureBuilder::takeExtent(int64_t value) {
  if (ShapedType::isDynamic(value))
    return {value, nextOperand++};
  return {value};
}

void SignatureBuilder::requireGroups(OperandDim dim, int64_t groups) {
  if (!get(dim).isDynamic() && get(dim).size % groups != 0)
    fail(errors::BadSize{dim, "it must divide into " + std::to_string(groups) +
                                  " groups"});
}

void SignatureBuilder::requireElement(OperandDim dim) {
  if (get(dim).size == 0)
    fail(BadSize{dim, "the op needs an element"});
  signature.axes[signature.operands[dim.operand][dim.dim].axis].needsElement =
      true;
}

void SignatureBuilder::requireSize(OperandDim dim, int64_t size,
                                   std::string reason) {
  if (ShapedType::isStatic(size) && !get(dim).isDynamic() &&
      get(dim).size != size)
    fail(BadSize{dim, std::move(reason)});
  bind(dim, addAxis(AxisKind::Whole, {size}));
}

SmallVector<Extent> SignatureBuilder::takeExtents(ArrayRef<int64_t> values) {
  SmallVector<Extent> extents;
  for (int64_t value : values)
    extents.push_back(takeExtent(value));
  return extents;
}

SmallVector<std::optional<size_t>>
SignatureBuilder::findEntries(ArrayRef<DimRef> listed) {
  SmallVector<std::optional<size_t>> entries(rank());
  for (auto [entry, ref] : llvm::enumerate(listed)) {
    std::optional<unsigned> dim = find(0, ref);
    if (dim && std::exchange(entries[*dim], entry))
      fail(errors::RepeatedDim{{0, *dim}});
  }
  return entries;
}

unsigned SignatureBuilder::addAxis(AxisKind kind, Extent size) {
  sizeSources.emplace_back();
  signature.axes.push_back({kind, size});
  return signature.axes.size() - 1;
}

unsigned SignatureBuilder::addWindow(const Window &window) {
  signature.windows.push_back(window);
  return signature.windows.size() - 1;
}

void SignatureBuilder::setIndex(OperandDim dim, Index index) {
  signature.operands[dim.operand][dim.dim] = index;
}

void SignatureBuilder::bind(OperandDim dim, unsigned axis) {
  setIndex(dim, Index::plain(axis));
  if (get(dim).isDynamic())
    return;
  int64_t &size = signature.axes[axis].size.value;
  if (ShapedType::isDynamic(size)) {
    size = get(dim).size;
    sizeSources[axis] = dim;
  } else if (size != get(dim).size && !sizeError) {
    sizeError = {sizeSources[axis], dim};
  }
}

ResultDim SignatureBuilder::pass(OperandDim dim, AxisKind kind) {
  return inherit(shareAxis(dim, kind), dim);
}

void SignatureBuilder::appendAll(const llvm::SmallBitVector &whole) {
  for (unsigned dim : llvm::seq(rank()))
    append(pass({0, dim}, !whole.empty() && whole[dim] ? AxisKind::Whole
                                                       : AxisKind::Parallel));
}

Index SignatureBuilder::shareAxis(ArrayRef<OperandDim> column, AxisKind kind,
                                  bool broadcast) {
  auto isUnit = [&](OperandDim dim) { return get(dim).size == 1; };
  broadcast = broadcast && !llvm::all_of(column, isUnit);
  unsigned axis = addAxis(kind, {});
  for (OperandDim dim : column)
    if (!broadcast || !isUnit(dim))
      bind(dim, axis);
  return Index::plain(axis);
}

OperandDim SignatureBuilder::match(ArrayRef<OperandDim> column) {
  const OperandDim *named =
      llvm::find_if(column, [&](OperandDim dim) { return get(dim).name; });
  OperandDim leader = named == column.end() ? column.front() : *named;
  for (OperandDim dim : column) {
    if (dim == leader)
      continue;
    if (get(dim).name && get(dim).name != get(leader).name)
      fail(NameMismatch{{}, leader, dim});
    signature.ties.push_back({leader, dim});
  }
  return leader;
}

ResultDim SignatureBuilder::unify(ArrayRef<OperandDim> column, AxisKind kind) {
  return inherit(shareAxis(column, kind), match(column));
}

ResultDim SignatureBuilder::unifyAligned(ArrayRef<OperandDim> column,
                                         bool broadcast) {
  OperandDim leader = match(column);
  checkAlignment(column, leader);
  return inherit(shareAxis(column, AxisKind::Parallel, broadcast), leader);
}

void SignatureBuilder::checkAlignment(ArrayRef<OperandDim> column,
                                      OperandDim name) {
  for (OperandDim dim : column)
    if (!get(dim).name && operands[dim.operand].find(get(name).name))
      fail(Misaligned{{}, name, dim});
}

void SignatureBuilder::appendUnified(unsigned first, unsigned skip) {
  unsigned maxRank = 0;
  for (unsigned operand : llvm::seq(first, numTensors))
    maxRank = std::max(maxRank, rank(operand));

  for (unsigned fromEnd = maxRank; fromEnd > skip; --fromEnd) {
    SmallVector<OperandDim, 4> column;
    for (unsigned operand : llvm::seq(first, numTensors))
      if (rank(operand) >= fromEnd)
        column.push_back({operand, rank(operand) - fromEnd});
    append(unifyAligned(column, /*broadcast=*/true));
  }
}

void SignatureBuilder::broadcastOverResult(unsigned operand) {
  if (rank(operand) > result().size())
    return fail(BadRank{
        operand,
        llvm::formatv("the result has only rank {0}", result().size()).str()});
  unsigned padding = result().size() - rank(operand);
  for (unsigned position : llvm::seq(rank(operand))) {
    OperandDim dim{operand, position};
    ResultDim &target = result()[padding + position];
    if (get(dim).size != 1)
      bind(dim, target.index.axis);
    target = inherit(target.index,
                     target.source ? match({*target.source, dim}) : dim);
  }
}

std::optional<RuleError> named::findDuplicate(const Dims &dims,
                                              ArrayRef<ResultDim> result) {
  for (auto [position, dim] : llvm::enumerate(dims)) {
    size_t first = dims.find(dim.name).value_or(position);
    if (first == position)
      continue;
    DuplicateName duplicate{{}, dim.name, dims, {}};
    for (const ResultDim &twin : {result[first], result[position]})
      if (twin.name && twin.source)
        duplicate.sources.push_back(*twin.source);
    return duplicate;
  }
  return std::nullopt;
}

/// Whether the static sizes of `result` have a sum and a product in 64 bits.
static bool sizesFit(const Signature &signature, ArrayRef<ResultDim> result) {
  SmallVector<int64_t, 8> factors;
  for (const ResultDim &dim : result) {
    if (dim.index.kind == Index::Unit)
      continue;
    int64_t sum = 0;
    for (const Axis &axis :
         ArrayRef(signature.axes).slice(dim.index.axis, dim.index.count)) {
      if (dim.index.kind != Index::Concat)
        factors.push_back(axis.size.value);
      else if (axis.size.value > 0 &&
               llvm::AddOverflow(sum, axis.size.value, sum))
        return false;
    }
    factors.push_back(sum);
  }
  return multiplySizes(factors).has_value();
}

RuleOr<Signature> SignatureBuilder::finish(unsigned numResults) {
  if (error)
    return std::move(*error);
  if (nextOperand != operands.size())
    return Malformed{
        llvm::formatv("needs one 'index' operand for each '?', which is {0}, "
                      "but has {1}",
                      nextOperand - numTensors, operands.size() - numTensors)};
  if (result().size() > kMaxRank && !signature.provisional)
    return Malformed{
        llvm::formatv("would give a result of rank {0}; the limit is {1}",
                      result().size(), kMaxRank)};
  if (!sizesFit(signature, result()))
    return Malformed{"would give a result whose number of elements overflows"};
  if (auto duplicate = findDuplicate(signature.getResultDims(0), result()))
    return std::move(*duplicate);
  if (sizeError)
    return *sizeError;
  signature.results.resize(numResults, signature.results.front());
  return std::move(signature);
}
