// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Repairs.h"

#include "named/Rules/Rules.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;

bool RepairFinder::accepts(unsigned operand, const Dims &dims) const {
  SmallVector<Dims> repaired(operands);
  repaired[operand] = dims;
  RuleOr<Signature> signature = rule(repaired);
  return signature && !findLooseMismatch(*signature, repaired);
}

/// The dimension of `other` that broadcasting lines up with `dim`, if any.
static const Dim *findFacing(const Dims &own, unsigned dim, const Dims &other) {
  size_t fromEnd = own.size() - dim;
  return fromEnd <= other.size() ? &other[other.size() - fromEnd] : nullptr;
}

SmallVector<OperandDim, 2> RepairFinder::findSetApart(unsigned operand) const {
  // An op that broadcasts takes the same dimensions on all sides.
  const Dims &own = operands[operand];
  SmallVector<Dims> alike = llvm::map_to_vector(
      operands, [&](const Dims &dims) { return dims.empty() ? dims : own; });
  if (!RepairFinder(alike, rule, roles, wording).accepts(operand, own))
    return {};

  for (auto [index, other] : llvm::enumerate(operands)) {
    for (auto [dim, shared] : llvm::enumerate(own)) {
      std::optional<unsigned> twin = other.find(shared.name);
      if (!twin || shared.size == 1 || own.size() - dim == other.size() - *twin)
        continue;
      const Dim *first = findFacing(own, dim, other);
      const Dim *second = findFacing(other, *twin, own);
      auto isBlank = [](const Dim *x) { return x && x->size == 1 && !x->name; };
      auto broadcasts = [](const Dim *x) { return !x || x->size == 1; };
      if (isBlank(first) || isBlank(second) ||
          (broadcasts(first) && broadcasts(second)))
        return {{static_cast<unsigned>(index), *twin},
                {operand, static_cast<unsigned>(dim)}};
    }
  }
  return {};
}

std::optional<std::string> RepairFinder::tryOrder(unsigned operand,
                                                  const Dims &order) const {
  const Dims &input = operands[operand];
  const Dim *named = llvm::find_if(input, [](Dim dim) { return dim.name; });
  // Aligning what is set apart would turn a table of pairs into its diagonal.
  if (named == input.end() || !findSetApart(operand).empty())
    return std::nullopt;

  // Only an ellipsis can place unnamed dimensions, so it takes the place of the
  // first in `order`, or else the front.
  MLIRContext *context = named->name.getContext();
  StringAttr filler =
      StringAttr::get(context, input.isFullyNamed() ? kWildcard : kEllipsis);
  SmallVector<StringAttr> entries;
  if (!input.isFullyNamed() && order.isFullyNamed())
    entries.push_back(filler);
  for (const Dim &dim : order)
    if (dim.name || input.isFullyNamed() || !is_contained(entries, filler))
      entries.push_back(dim.name ? dim.name : filler);

  RuleOr<Signature> aligned = alignToRule(input, entries);
  if (!aligned || !accepts(operand, aligned->getResultDims(0)))
    return std::nullopt;
  Dims listed(
      llvm::map_to_vector(entries, [](StringAttr s) { return Dim{s}; }));
  return llvm::formatv("{0} on {1} makes the operands fit",
                       wording.call("align_to", listed),
                       wording.operand(operand, roles));
}

std::optional<std::string> RepairFinder::tryName(OperandDim dim,
                                                 StringAttr name) const {
  Dims renamed = operands[dim.operand];
  if (!name || !dim.in(operands).name || renamed.find(name))
    return std::nullopt;
  renamed[dim.dim].name = name;
  if (!accepts(dim.operand, renamed))
    return std::nullopt;
  return llvm::formatv("{0} on {1}", wording.call("rename", renamed),
                       wording.operand(dim.operand, roles));
}

static std::string describeRename(StringRef first, StringRef second,
                                  StringRef rename) {
  return llvm::formatv(
      "if '{0}' and '{1}' are the same dimension, {2} makes the operands fit",
      first, second, rename);
}

std::optional<std::string> RepairFinder::align(unsigned mover,
                                               unsigned anchor) const {
  const Dims &own = operands[mover], &other = operands[anchor];

  // The other operand's order; then its batch dimensions before our matrix.
  SmallVector<Dims> orders(1, other);
  if (own.size() >= 2 && other.size() >= 2) {
    Dims &batched = orders.emplace_back(ArrayRef<Dim>(other).drop_back(2));
    llvm::append_range(batched, ArrayRef<Dim>(own).take_back(2));
  }
  // Our own dimensions, with the shared ones in the other operand's order.
  SmallVector<Dim> shared = llvm::filter_to_vector(
      other, [&](const Dim &dim) { return own.find(dim.name); });
  unsigned next = 0;
  for (Dim &dim : orders.emplace_back(own))
    if (other.find(dim.name))
      dim = shared[next++];
  // Each of those with the matrix transposed.
  for (unsigned index : llvm::seq<unsigned>(1, orders.size())) {
    Dims swapped = orders[index];
    if (swapped.size() >= 2) {
      std::swap(swapped.end()[-2], swapped.end()[-1]);
      orders.push_back(swapped);
    }
  }

  for (const Dims &order : orders)
    if (std::optional<std::string> repair = tryOrder(mover, order))
      return repair;
  return std::nullopt;
}

std::optional<std::string> RepairFinder::forClash(OperandDim first,
                                                  OperandDim second) const {
  if (first.operand > second.operand)
    std::swap(first, second);
  // It is more likely the operand of lower rank that is out of place.
  unsigned mover = second.operand, anchor = first.operand;
  if (operands[mover].size() > operands[anchor].size())
    std::swap(mover, anchor);
  if (std::optional<std::string> repair = align(mover, anchor))
    return repair;
  if (std::optional<std::string> repair = align(anchor, mover))
    return repair;

  auto sides = {std::pair(second, first), std::pair(first, second)};
  // One operand has both names, as an image in another layout does.
  for (auto [dim, model] : sides)
    if (StringAttr name = model.in(operands).name;
        operands[dim.operand].find(name))
      if (std::optional<std::string> repair = forExpected(dim, name))
        return repair;

  // Names that stand side by side are not the same dimension.
  bool areDistinct = llvm::any_of(sides, [&](auto side) {
    return operands[side.first.operand].find(side.second.in(operands).name);
  });
  for (auto [dim, model] : sides)
    if (auto rename =
            areDistinct ? std::nullopt : tryName(dim, model.in(operands).name))
      return describeRename(first.in(operands).name, second.in(operands).name,
                            *rename);

  if (SmallVector<OperandDim, 2> twins = findSetApart(second.operand);
      !twins.empty()) {
    for (auto [dim, twin] :
         {std::pair(twins[1], twins[0]), std::pair(twins[0], twins[1])})
      if (const Dim *facing = findFacing(operands[dim.operand], dim.dim,
                                         operands[twin.operand]))
        if (auto rename = tryName(dim, facing->name))
          return describeRename(facing->name, dim.in(operands).name, *rename);
    return forDuplicate(twins);
  }

  // Each has names that the other lacks, so the result needs more dimensions.
  const Dims &model = operands[first.operand];
  Dims order(
      llvm::filter_to_vector(operands[second.operand], [&](const Dim &dim) {
        return !model.find(dim.name);
      }));
  // Operands with no name in common were hardly meant to be combined.
  if (order.size() == operands[second.operand].size())
    return std::nullopt;
  llvm::append_range(order, model);
  return tryOrder(second.operand, order);
}

std::optional<std::string> RepairFinder::forExpected(OperandDim dim,
                                                     StringAttr wanted) const {
  Dims order = operands[dim.operand];
  if (std::optional<unsigned> elsewhere = order.find(wanted)) {
    order.erase(order.begin() + *elsewhere);
    order.insert(order.begin() + dim.dim, {wanted});
    return tryOrder(dim.operand, order);
  }
  std::optional<std::string> rename = tryName(dim, wanted);
  if (!rename)
    return std::nullopt;
  return describeRename(wanted, dim.in(operands).name, *rename);
}

std::optional<std::string>
RepairFinder::forDuplicate(ArrayRef<OperandDim> sources) const {
  for (OperandDim source : llvm::reverse(sources)) {
    StringAttr name = source.in(operands).name, fresh = name;
    auto hasFresh = [&](const Dims &dims) { return dims.find(fresh); };
    for (unsigned suffix = 2; llvm::any_of(operands, hasFresh); ++suffix)
      fresh = StringAttr::get(name.getContext(), name.strref() + Twine(suffix));
    if (std::optional<std::string> rename = tryName(source, fresh))
      return *rename + " tells the two apart";
  }
  return std::nullopt;
}

StringAttr named::findNearestName(StringAttr typo, ArrayRef<StringAttr> names) {
  // Any two one-letter names are one edit apart, so a slip must leave a letter
  // alone. Swapping two letters counts as two edits.
  constexpr size_t kMaxEdits = 3;
  StringAttr nearest;
  size_t best = kMaxEdits + 1;
  for (StringAttr name : names) {
    if (!name)
      continue;
    size_t length = std::max(name.size(), typo.size());
    size_t edits = typo.strref().edit_distance_insensitive(
        name, /*AllowReplacements=*/true, kMaxEdits);
    if (edits < best && edits <= length / 2) {
      nearest = name;
      best = edits;
    }
  }
  return nearest;
}
