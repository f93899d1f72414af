// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Naming.h"

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

/// Checks that `names` has no name twice.
static std::optional<RuleError> checkList(ArrayRef<StringAttr> names) {
  llvm::SmallDenseSet<StringAttr, 8> seen;
  for (StringAttr name : names)
    if (name != kWildcard && !seen.insert(name).second)
      return Malformed{"lists '" + name.str() + "' twice"};
  return std::nullopt;
}

static bool hasEllipsis(ArrayRef<StringAttr> names) {
  return llvm::is_contained(names, kEllipsis);
}

static void setName(ResultDim &dim, StringAttr entry) {
  dim.name = nameOrNull(entry);
  dim.source = std::nullopt;
  dim.staysUnnamed = !dim.name;
}

static RuleOr<Signature> setNames(ArrayRef<Dims> operands,
                                  ArrayRef<StringAttr> names, bool mayChange) {
  if (std::optional<RuleError> error = checkList(names))
    return *error;
  SignatureBuilder builder(operands, 1);
  unsigned listed = names.size() - hasEllipsis(names);
  if (hasEllipsis(names) ? listed > builder.rank() : listed != builder.rank())
    return BadRank{
        0, formatv("the list has {0} name{1}", listed, listed == 1 ? "" : "s")};

  builder.appendAll();
  unsigned dim = 0;
  for (StringAttr entry : names) {
    if (entry == kEllipsis) {
      dim += builder.rank() - listed;
      continue;
    }
    StringAttr old = operands[0][dim].name;
    if (old && old != entry && !mayChange)
      return AlreadyNamed{{}, {0, dim}, nameOrNull(entry)};
    if (old != entry)
      setName(builder.result()[dim], entry);
    ++dim;
  }
  return builder.finish();
}

RuleOr<Signature> named::renameRule(ArrayRef<Dims> operands,
                                    ArrayRef<StringAttr> names) {
  return setNames(operands, names, /*mayChange=*/true);
}

RuleOr<Signature> named::refineRule(ArrayRef<Dims> operands,
                                    ArrayRef<StringAttr> names) {
  return setNames(operands, names, /*mayChange=*/false);
}

RuleOr<Signature> named::renameRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> from,
                                    ArrayRef<StringAttr> to) {
  if (from.size() != to.size() || hasEllipsis(to))
    return Malformed{"needs one new name for each old one"};
  if (std::optional<RuleError> error = checkList(to))
    return *error;
  SignatureBuilder builder(operands, 1);
  builder.select(from);
  builder.appendAll();
  for (auto [ref, entry] : llvm::zip_equal(from, to))
    if (std::optional<unsigned> dim = builder.find(0, ref))
      setName(builder.result()[*dim], entry);
  return builder.finish();
}

RuleOr<Signature> named::alignToRule(ArrayRef<Dims> operands,
                                     ArrayRef<StringAttr> order) {
  if (std::optional<RuleError> error = checkList(order))
    return *error;
  if (hasEllipsis(order) && llvm::is_contained(order, kWildcard))
    return Malformed{"cannot list both '...' and '*': the ellipsis already "
                     "stands for the unnamed dimensions"};
  SignatureBuilder builder(operands, 1);
  const Dims &input = operands[0];
  SmallVector<unsigned> unlisted;
  for (unsigned dim : llvm::seq(builder.rank()))
    if (!llvm::is_contained(order, input[dim].name))
      unlisted.push_back(dim);
  if (!hasEllipsis(order) && !unlisted.empty()) {
    if (std::optional<unsigned> dim = input.firstUnnamed())
      builder.fail(UnnamedDim{{}, {0, *dim}});
    builder.fail(UnlistedDim{{}, {0, unlisted.front()}, to_vector(order)});
  }

  for (StringAttr entry : order) {
    if (entry == kEllipsis) {
      for (unsigned dim : unlisted)
        builder.append(builder.pass({0, dim}));
    } else if (std::optional<unsigned> dim = input.find(entry)) {
      builder.append(builder.pass({0, *dim}));
    } else {
      builder.append({Index(), nameOrNull(entry)});
      builder.result().back().isPlaceholder = true;
      builder.signature.provisional |= !input.isFullyNamed();
    }
  }
  return builder.finish();
}

RuleOr<Signature> named::alignAsRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 2);
  const Dims &input = operands[0];
  if (builder.rank(0) > builder.rank(1))
    builder.fail(BadRank{0, term::operand(1) + " has only rank " +
                                std::to_string(builder.rank(1))});
  if (std::optional<unsigned> dim = input.firstUnnamed())
    builder.fail(UnnamedDim{{}, {0, *dim}});
  for (const Dim &dim : input)
    if (!operands[1].find(dim.name))
      builder.fail(UnknownName{{}, 1, dim.name});

  for (unsigned position : llvm::seq(builder.rank(1))) {
    OperandDim other{1, position};
    std::optional<unsigned> dim = input.find(builder.get(other).name);
    builder.append(dim ? builder.pass({0, *dim})
                       : builder.inherit(Index(), other));
    builder.result().back().isPlaceholder = !dim;
    builder.pass(other, AxisKind::Whole);
  }
  return builder.finish();
}

RuleOr<Signature> named::permuteRule(ArrayRef<Dims> operands,
                                     ArrayRef<DimRef> order) {
  SignatureBuilder builder(operands, 1);
  auto isNew = [](DimRef ref) { return ref.name && ref.name == kWildcard; };
  SmallVector<DimRef> listed(
      llvm::make_filter_range(order, [&](DimRef ref) { return !isNew(ref); }));
  if (listed.size() != builder.rank())
    return BadRank{
        0, formatv("the order lists {0} of its dimensions", listed.size())};
  builder.select(ArrayRef(listed));
  for (DimRef ref : order) {
    if (isNew(ref))
      builder.append({Index()});
    else if (std::optional<unsigned> dim = builder.find(0, ref))
      builder.append(builder.pass({0, *dim}));
  }
  return builder.finish();
}

RuleOr<Signature> named::transposeRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> dims) {
  if (dims.size() != 2)
    return Malformed{"swaps exactly two dimensions"};
  SignatureBuilder builder(operands, 1);
  builder.appendAll();
  int first = builder.select(dims.take_front()).find_first();
  int second = builder.select(dims.take_back()).find_first();
  if (first >= 0 && second >= 0)
    std::swap(builder.result()[first], builder.result()[second]);
  return builder.finish();
}
