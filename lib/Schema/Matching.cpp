// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Matches the dimensions of a call's operands with a schema's patterns.

#include "Binding.h"
#include "named/Rules/SignatureBuilder.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

/// The first half of the labels of `SS(-2)`. No name has a bracket.
constexpr llvm::StringLiteral kSymbol = "SS(";

static const TensorRefinement *getRefinement(const BoundValue &value) {
  return value.slot && value.slot->type.refinement
             ? &*value.slot->type.refinement
             : nullptr;
}

namespace {
/// The dimensions that have one label.
struct Group {
  /// The name, if the schema gives it.
  StringAttr name;
  SmallVector<OperandDim, 2> inputs, outputs;
  /// The dimensions that the group has its name and its size from.
  std::optional<OperandDim> named, sized;
  /// The axis of a group that only results have.
  std::optional<unsigned> axis;
};

class Matcher {
public:
  Matcher(const Binding &binding, ArrayRef<Dims> operands);

  RuleOr<Signature> run();

private:
  std::optional<RuleError> checkRank(unsigned operand, bool isBroadcastKnown);
  SmallVector<DimTerm, 4> expand(const BoundValue &value, unsigned rank) const;
  void addOperand(unsigned operand);
  void matchNames(Group &group);
  void joinSizes(Group &group, bool mayBroadcast);
  void addAxes();
  void checkStaticSizes(unsigned operand);
  ResultDim takeName(const DimTerm &term, Index index) const;
  SmallVector<ResultDim, 4> getWrittenValue(unsigned operand);
  Index getResultIndex(const std::optional<DimTerm::Label> &label,
                       int64_t size);
  SmallVector<ResultDim, 4> getResult(const BoundValue &value);

  unsigned getNode(OperandDim dim) const {
    return firstNode[dim.operand] + dim.dim;
  }
  Index getIndex(OperandDim dim) const {
    return builder.signature.operands[dim.operand][dim.dim];
  }

  const Binding &binding;
  ArrayRef<Dims> operands;
  SignatureBuilder builder;
  /// How many dimensions the inputs' ellipses broadcast to.
  std::optional<unsigned> broadcastRank;
  llvm::SmallMapVector<DimTerm::Label, Group, 8> groups;
  /// Each operand dimension is a node. Those of one class have one size.
  SmallVector<unsigned, 4> firstNode;
  llvm::IntEqClasses sizes;
  llvm::SmallBitVector isBroadcast, isUnderEllipsis;
};
} // namespace

Matcher::Matcher(const Binding &binding, ArrayRef<Dims> operands)
    : binding(binding), operands(operands), builder(operands, operands.size()) {
  unsigned numNodes = 0;
  for (const Dims &dims : operands) {
    firstNode.push_back(numNodes);
    numNodes += dims.size();
  }
  sizes.grow(numNodes);
  isBroadcast.resize(numNodes);
  isUnderEllipsis.resize(numNodes);
}

/// A written operand is not broadcast, so once that is known its rank is too.
std::optional<RuleError> Matcher::checkRank(unsigned operand,
                                            bool isBroadcastKnown) {
  const BoundValue &value = binding.operands[operand];
  size_t rank = operands[operand].size();
  auto needs = [&](size_t wanted, StringRef more = "") {
    return BadRank{operand,
                   formatv("the schema needs rank {0}{1}", wanted, more)};
  };
  const TensorRefinement *refinement = getRefinement(value);
  if (refinement && refinement->sizes.size() != rank)
    return needs(refinement->sizes.size());
  if (!value.terms)
    return std::nullopt;
  size_t fixed = value.terms->size();
  if (!value.ellipsis)
    return rank == fixed ? std::nullopt : std::optional(needs(fixed));
  if (isBroadcastKnown && broadcastRank && !binding.isEllipsisOpen &&
      value.slot->isWritten && rank != fixed + *broadcastRank)
    return BadRank{operand, formatv("the value written has rank {0}",
                                    fixed + *broadcastRank)};
  return rank >= fixed ? std::nullopt : std::optional(needs(fixed, " or more"));
}

/// The term of each dimension of `value`, which has `rank` if it may have any.
SmallVector<DimTerm, 4> Matcher::expand(const BoundValue &value,
                                        unsigned rank) const {
  if (!value.terms)
    return SmallVector<DimTerm, 4>(rank);
  SmallVector<DimTerm, 4> terms = *value.terms;
  if (!value.ellipsis || rank <= terms.size())
    return terms;
  SmallVector<DimTerm, 4> covered(rank - terms.size());
  if (!binding.isEllipsisOpen)
    for (auto [fromEnd, term] : llvm::enumerate(llvm::reverse(covered)))
      term.label.emplace(kEllipsis, fromEnd);
  terms.insert(terms.begin() + *value.ellipsis, covered.begin(), covered.end());
  return terms;
}

void Matcher::addOperand(unsigned operand) {
  const BoundValue &value = binding.operands[operand];
  const TensorRefinement *refinement = getRefinement(value);
  for (auto [position, term] :
       llvm::enumerate(expand(value, operands[operand].size()))) {
    OperandDim dim{operand, unsigned(position)};
    if (term.label) {
      Group &group = groups[*term.label];
      group.name = term.name;
      (value.slot->isOutput ? group.outputs : group.inputs).push_back(dim);
    }
    if (refinement && refinement->sizes[position].kind == RefinedSize::Symbol)
      groups[{kSymbol, refinement->sizes[position].value}].outputs.push_back(
          dim);
  }
}

void Matcher::matchNames(Group &group) {
  if (!group.name) {
    // An output binds what no input does, as in `fill(*, Tensor(a!)<$n> out)`.
    ArrayRef<OperandDim> column =
        group.inputs.empty() ? group.outputs : group.inputs;
    group.named = builder.match(column);
    return builder.checkAlignment(column, *group.named);
  }
  for (OperandDim dim : group.inputs) {
    StringAttr name = builder.get(dim).name;
    if (name ? name != group.name
             : operands[dim.operand].find(group.name).has_value())
      builder.fail(UnexpectedName{{}, dim, group.name});
    if (name && !group.named)
      group.named = dim;
    builder.signature.expectations.push_back({dim, group.name});
  }
}

void Matcher::joinSizes(Group &group, bool mayBroadcast) {
  auto isUnit = [&](OperandDim dim) { return builder.get(dim).size == 1; };
  bool hasWider = mayBroadcast && !llvm::all_of(group.inputs, isUnit);
  for (OperandDim dim : llvm::concat<OperandDim>(group.inputs, group.outputs)) {
    bool broadcasts = hasWider && isUnit(dim) &&
                      !binding.operands[dim.operand].slot->isWritten;
    isBroadcast[getNode(dim)] = broadcasts;
    if (broadcasts)
      continue;
    if (mayBroadcast)
      isUnderEllipsis.set(getNode(dim));
    group.sized = group.sized.value_or(dim);
    sizes.join(getNode(*group.sized), getNode(dim));
  }
}

/// What the op does along a dimension that a pattern lists is not known.
void Matcher::addAxes() {
  sizes.compress();
  SmallVector<SmallVector<OperandDim, 2>, 8> columns(sizes.getNumClasses());
  for (unsigned operand : llvm::seq<unsigned>(operands.size()))
    for (unsigned position : llvm::seq(builder.rank(operand)))
      if (OperandDim dim{operand, position}; !isBroadcast[getNode(dim)])
        columns[sizes[getNode(dim)]].push_back(dim);
  for (ArrayRef<OperandDim> column : columns) {
    bool isParallel = llvm::all_of(column, [&](OperandDim dim) {
      return isUnderEllipsis.test(getNode(dim));
    });
    if (!column.empty())
      builder.shareAxis(column,
                        isParallel ? AxisKind::Parallel : AxisKind::Whole,
                        /*broadcast=*/false);
  }
}

void Matcher::checkStaticSizes(unsigned operand) {
  const TensorRefinement *refinement = getRefinement(binding.operands[operand]);
  if (!refinement)
    return;
  for (auto [position, wanted] : llvm::enumerate(refinement->sizes)) {
    if (wanted.kind != RefinedSize::Static)
      continue;
    OperandDim dim{operand, unsigned(position)};
    int64_t size = builder.get(dim).size;
    std::string reason = formatv("the schema needs size {0}", wanted.value);
    if (ShapedType::isDynamic(size)) {
      int64_t &shared = builder.signature.axes[getIndex(dim).axis].size.value;
      size = shared = ShapedType::isDynamic(shared) ? wanted.value : shared;
      reason += formatv(" and the other operands size {0}", size);
    }
    if (size != wanted.value)
      builder.fail(BadSize{dim, std::move(reason)});
  }
}

ResultDim Matcher::takeName(const DimTerm &term, Index index) const {
  const auto *found = term.label ? groups.find(*term.label) : groups.end();
  if (found == groups.end() || !found->second.named)
    return {index, term.name};
  return builder.inherit(index, *found->second.named);
}

/// The value that the op writes into `operand`, by the rule of `out=`.
SmallVector<ResultDim, 4> Matcher::getWrittenValue(unsigned operand) {
  const Dims &target = operands[operand];
  SmallVector<ResultDim, 4> flow;
  Dims value;
  for (auto [position, term] :
       llvm::enumerate(expand(binding.operands[operand], target.size()))) {
    OperandDim dim{operand, unsigned(position)};
    flow.push_back(term.label ? takeName(term, getIndex(dim))
                              : builder.inherit(getIndex(dim), dim));
    flow.back().staysUnnamed = target.hasNames() && !flow.back().name;
    value.push_back({flow.back().name, target[position].size});
  }
  for (unsigned dim : llvm::seq<unsigned>(target.size()))
    if (target.hasNames() && target[dim].name != value[dim].name)
      builder.fail(OutputMismatch{{}, {operand, dim}, value, flow[dim].source});
  return flow;
}

/// `size` is what the result's type has, for an axis that is new.
Index Matcher::getResultIndex(const std::optional<DimTerm::Label> &label,
                              int64_t size) {
  if (!label)
    return Index::plain(builder.addAxis(AxisKind::Whole, {size}));
  Group &group = groups[*label];
  if (group.sized)
    return getIndex(*group.sized);
  if (!group.axis)
    group.axis = builder.addAxis(AxisKind::Whole, {size});
  return Index::plain(*group.axis);
}

SmallVector<ResultDim, 4> Matcher::getResult(const BoundValue &value) {
  if (value.target)
    return getWrittenValue(*value.target);
  const TensorRefinement *refinement = getRefinement(value);
  size_t rank = refinement ? refinement->sizes.size() : value.shape.size();
  if (value.ellipsis && !binding.isEllipsisOpen)
    rank = value.terms->size() + broadcastRank.value_or(0);
  SmallVector<DimTerm, 4> terms = expand(value, rank);
  if (refinement && refinement->sizes.size() != terms.size()) {
    builder.fail(Malformed{formatv(
        "would give {0} rank {1} by its pattern, but rank {2} by its sizes",
        value.slot->title, terms.size(), refinement->sizes.size())});
    return {};
  }

  SmallVector<ResultDim, 4> result;
  for (auto [position, term] : llvm::enumerate(terms)) {
    std::optional<DimTerm::Label> label = term.label;
    int64_t size = terms.size() == value.shape.size() ? value.shape[position]
                                                      : ShapedType::kDynamic;
    // A refined size comes first, so that an op can resize a named dimension.
    RefinedSize refined =
        refinement ? refinement->sizes[position] : RefinedSize();
    if (refined.kind == RefinedSize::Symbol)
      label.emplace(kSymbol, refined.value);
    Index index = refined.kind == RefinedSize::Static
                      ? getResultIndex(std::nullopt, refined.value)
                      : getResultIndex(label, size);
    result.push_back(takeName(term, index));
  }
  return result;
}

RuleOr<Signature> Matcher::run() {
  auto allOperands = llvm::seq<unsigned>(operands.size());
  for (bool isOutput : {false, true}) {
    for (unsigned operand : allOperands) {
      if (std::optional<RuleError> error = checkRank(operand, isOutput))
        return std::move(*error);
      const BoundValue &value = binding.operands[operand];
      if (value.ellipsis && value.slot->isOutput == isOutput)
        broadcastRank =
            std::max<unsigned>(broadcastRank.value_or(0),
                               builder.rank(operand) - value.terms->size());
    }
  }

  for (unsigned operand : allOperands)
    addOperand(operand);
  for (auto &[label, group] : groups) {
    if (label.first == kSymbol)
      continue;
    matchNames(group);
    joinSizes(group, /*mayBroadcast=*/label.first == kEllipsis);
  }
  for (auto &[label, group] : groups)
    if (label.first == kSymbol)
      joinSizes(group, /*mayBroadcast=*/false);
  addAxes();

  for (unsigned operand : allOperands)
    if (const Slot *slot = binding.operands[operand].slot;
        slot && slot->isWritten)
      getWrittenValue(operand);
  for (unsigned operand : allOperands)
    checkStaticSizes(operand);
  auto results =
      llvm::map_to_vector<1>(binding.results, [&](const BoundValue &value) {
        return getResult(value);
      });
  RuleOr<Signature> signature = builder.finish();
  if (signature)
    signature->results = std::move(results);
  return signature;
}

RuleOr<Signature> Binding::apply(ArrayRef<Dims> dims) const {
  RuleOr<Signature> signature = Matcher(*this, dims).run();
  if (!signature)
    return RuleError(signature.getError(), roles);
  signature->roles = roles;
  return signature;
}
