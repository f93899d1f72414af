// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The wording of each kind of error.

#include "named/Rules/Errors.h"

#include "named/Rules/Wording.h"

#include "Repairs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

bool named::dependsOnNames(const RuleError &error) {
  if (error.provisional)
    return true;
  return std::visit(
      [](const auto &kind) {
        return std::is_base_of_v<OfNames, std::decay_t<decltype(kind)>>;
      },
      static_cast<const Kind &>(error));
}

bool named::isClash(const RuleError &error) {
  return std::holds_alternative<NameMismatch>(error) ||
         std::holds_alternative<Misaligned>(error) ||
         std::holds_alternative<UnexpectedName>(error);
}

static std::string getRenameHint(const Wording &wording) {
  return "only " + wording.op("rename") + " changes or drops a name";
}

static std::string quote(StringAttr name) {
  return name ? "'" + name.str() + "'" : "an unnamed dimension";
}

static SmallVector<StringAttr> getNames(const Dims &dims) {
  return llvm::map_to_vector(dims, [](const Dim &dim) { return dim.name; });
}

namespace {
class Explainer {
public:
  Explainer(ArrayRef<Dims> operands, Rule rule, const Roles *roles,
            const Wording &wording)
      : operands(operands), roles(roles), wording(wording),
        repairs(operands, rule, roles, wording) {}

  Explanation explain(const Kind &error) const {
    Explanation explanation = std::visit(*this, error);
    // Inserting nothing would move each hint onto itself, which empties it.
    if (!notes.empty())
      explanation.hints.insert(explanation.hints.begin(), notes.begin(),
                               notes.end());
    return explanation;
  }

  Explanation operator()(const NameMismatch &error) const {
    return clash(formatv("matches {0} with {1}", describe(error.first),
                         describe(error.second)),
                 error.first, error.second);
  }

  Explanation operator()(const Misaligned &error) const {
    StringAttr name = error.name.in(operands).name;
    unsigned operand = error.wildcard.operand;
    OperandDim elsewhere{operand, operands[operand].find(name).value_or(0)};
    Explanation explanation = clash(
        formatv("has misaligned operands: {0} faces {1}, which has {2} at "
                "position {3}",
                describe(error.name), describe(error.wildcard), quote(name),
                elsewhere.dim),
        error.name, error.wildcard);
    explanation.culprits.push_back(elsewhere);
    return explanation;
  }

  Explanation operator()(const LooseMismatch &error) const {
    return clash(formatv("sums over differently named dimensions: {0} and {1}",
                         describe(error.first), describe(error.second)),
                 error.first, error.second);
  }

  Explanation operator()(const UnnamedMatch &error) const {
    return {formatv("matches {0} with {1}, which strict mode forbids",
                    describe(error.name), describe(error.wildcard)),
            {error.name},
            error.wildcard.operand,
            {refineHint(error.wildcard.dim)}};
  }

  Explanation operator()(const UnexpectedName &error) const {
    auto [operand, position] = error.dim;
    Explanation explanation{formatv("expects {0}, but finds {1}",
                                    quote(error.wanted), describe(error.dim)),
                            onlyNamed(error.dim)};
    if (std::optional<unsigned> dim = operands[operand].find(error.wanted)) {
      explanation.message +=
          formatv(", which has {0} at position {1}", quote(error.wanted), *dim);
      explanation.culprits.push_back({operand, *dim});
    } else if (explanation.culprits.empty()) {
      explanation.message += ", which strict mode forbids";
      explanation.operand = operand;
      explanation.hints.push_back(refineHint(position));
    }
    addHint(explanation, repairs.forExpected(error.dim, error.wanted));
    return explanation;
  }

  Explanation operator()(const DuplicateName &error) const {
    SmallVector<size_t, 2> positions;
    for (auto [position, dim] : llvm::enumerate(error.result))
      if (dim.name == error.name)
        positions.push_back(position);
    Explanation explanation{
        formatv("would give a result {0} with the name {1} twice, at positions "
                "{2} and {3}",
                wording.names(error.result), quote(error.name), positions[0],
                positions[1]),
        error.sources};
    addHint(explanation, repairs.forDuplicate(error.sources));
    return explanation;
  }

  Explanation operator()(const UnknownName &error) const {
    const Dims &dims = operands[error.operand];
    Explanation explanation{formatv("{0}{1} has no dimension {2}",
                                    wording.beforeClause(),
                                    mention(error.operand), quote(error.name)),
                            {},
                            error.operand};
    if (StringAttr nearest = findNearestName(error.name, getNames(dims))) {
      explanation.culprits.push_back(
          {error.operand, dims.find(nearest).value_or(0)});
      explanation.hints.push_back(formatv("did you mean {0}?", quote(nearest)));
    } else if (std::optional<unsigned> dim = dims.firstUnnamed()) {
      explanation.hints.push_back(refineHint(*dim));
    }
    return explanation;
  }

  Explanation operator()(const UnnamedDim &error) const {
    return {formatv("works by name, but there is {0}", describe(error.dim)),
            {},
            error.dim.operand,
            {refineHint(error.dim.dim)}};
  }

  Explanation operator()(const UnlistedDim &error) const {
    const Dims &dims = operands[error.dim.operand];
    StringAttr name = error.dim.in(operands).name;
    SmallVector<StringAttr> added(
        llvm::make_filter_range(error.order, [&](StringAttr entry) {
          return entry != kWildcard && !dims.find(entry);
        }));
    StringAttr typo = findNearestName(name, added);
    return {formatv("leaves out {0}", describe(error.dim)),
            {error.dim},
            std::nullopt,
            {typo ? formatv("did you mean {0} instead of {1}?", quote(name),
                            quote(typo))
                        .str()
                  : "list it, or add '...' for all unlisted dimensions"}};
  }

  Explanation operator()(const AlreadyNamed &error) const {
    return {formatv("cannot turn {0} into {1}", describe(error.dim),
                    quote(error.wanted)),
            {error.dim},
            std::nullopt,
            {getRenameHint(wording)}};
  }

  Explanation operator()(const NamedDim &error) const {
    return {formatv("needs a tensor with no name, but there is {0}",
                    describe(error.dim)),
            {error.dim},
            std::nullopt,
            {wording.op("flatten") + " and " + wording.op("unflatten") +
             " change sizes by name"}};
  }

  Explanation operator()(const NoCommonOrder &error) const {
    auto names = llvm::map_range(error.partial, [&](OperandDim dim) {
      return quote(dim.in(operands).name);
    });
    return {formatv("needs an operand that has every name, but some lack {0}",
                    llvm::join(names, ", ")),
            error.partial,
            std::nullopt,
            {"with 'outer', the names are in the order of first appearance"}};
  }

  Explanation operator()(const TargetMismatch &error) const {
    OperandDim target{0, error.dim}, value{1, error.dim};
    Explanation explanation{describeWrite(describe(value), target),
                            onlyNamed({target, value})};
    addHint(explanation, repairs.align(1, 0));
    return explanation;
  }

  Explanation operator()(const OutputMismatch &error) const {
    unsigned dim = error.target.dim;
    std::string value =
        formatv("{0} at position {1} of {2}", quote(error.value[dim].name), dim,
                wording.names(error.value));
    Explanation explanation{describeWrite(value, error.target),
                            onlyNamed(error.target)};
    if (error.source)
      llvm::append_range(explanation.culprits, onlyNamed(*error.source));
    return explanation;
  }

  Explanation operator()(const WrongResultName &error) const {
    Explanation explanation{
        formatv("gives {0} at position {1} of result #{2} {3}, but {4} writes "
                "{5}",
                quote(error.inferred[error.dim].name), error.dim, error.result,
                wording.names(error.inferred), mentionResult(error.result),
                quote(error.written[error.dim].name))};
    if (error.source)
      explanation.culprits = onlyNamed({*error.source});
    bool isReordering = llvm::all_of(error.written, [&](const Dim &dim) {
      return error.inferred.find(dim.name);
    });
    explanation.hints.push_back(isReordering
                                    ? wording.call("align_to", error.written) +
                                          " on the result gives that order"
                                    : getRenameHint(wording));
    return explanation;
  }

  Explanation operator()(const WrongResultShape &error) const {
    return {formatv("gives result #{0} the sizes {1}, but {2} has {3}",
                    error.result, wording.shape(error.inferred),
                    mentionResult(error.result), wording.shape(error.written))};
  }

  Explanation operator()(const SizeMismatch &error) const {
    Explanation explanation{
        formatv("needs equal sizes, but {0} has size {1} and {2} has size {3}",
                describe(error.first), error.first.in(operands).size,
                describe(error.second), error.second.in(operands).size),
        onlyNamed({error.first, error.second})};
    addHint(explanation,
            repairs.align(error.second.operand, error.first.operand));
    return explanation;
  }

  Explanation operator()(const BadSize &error) const {
    const Dim &dim = error.dim.in(operands);
    return {formatv("finds that {0} has {1}, but {2}", describe(error.dim),
                    dim.isDynamic() ? "a dynamic size"
                                    : "size " + std::to_string(dim.size),
                    wording.expand(error.reason)),
            onlyNamed({error.dim})};
  }

  Explanation operator()(const BadRank &error) const {
    return {formatv("{0}{1} has rank {2}, but {3}", wording.beforeClause(),
                    mention(error.operand), operands[error.operand].size(),
                    wording.expand(error.reason)),
            {},
            error.operand};
  }

  Explanation operator()(const PositionOutOfRange &error) const {
    return (*this)(BadRank{error.operand, "the op refers to position " +
                                              std::to_string(error.position)});
  }

  Explanation operator()(const RepeatedDim &error) const {
    return {formatv("lists {0} twice", describe(error.dim))};
  }

  Explanation operator()(const NotAdjacent &error) const {
    return {formatv("needs adjacent dimensions in order, but {0} does not "
                    "follow {1}",
                    describe(error.second), describe(error.first)),
            onlyNamed({error.first, error.second}),
            std::nullopt,
            {wording.op("align_to") + " can put them side by side first"}};
  }

  Explanation operator()(const Malformed &error) const {
    return {wording.expand(error.message)};
  }

private:
  std::string refineHint(unsigned dim) const {
    return formatv("dimension {0} is unnamed; {1} can name it", dim,
                   wording.op("refine_names"));
  }

  static void addHint(Explanation &explanation,
                      std::optional<std::string> hint) {
    if (hint)
      explanation.hints.push_back(std::move(*hint));
  }

  void addNote(const Roles::Role &role) const {
    if (!role.note.empty() && !llvm::is_contained(notes, role.note))
      notes.push_back(role.note);
  }

  std::string mention(unsigned operand) const {
    if (roles)
      addNote(roles->operands[operand]);
    return wording.operand(operand, roles);
  }

  std::string mentionResult(unsigned result) const {
    if (!roles)
      return "its type";
    addNote(roles->results[result]);
    return roles->results[result].title;
  }

  std::string describeWrite(StringRef value, OperandDim target) const {
    return formatv("writes {0} into {1}; a named target must have exactly the "
                   "names of the value",
                   value, describe(target));
  }

  std::string describe(OperandDim dim) const {
    if (roles)
      addNote(roles->operands[dim.operand]);
    return wording.dim(dim, operands, roles);
  }

  SmallVector<OperandDim, 2> onlyNamed(ArrayRef<OperandDim> dims) const {
    return llvm::filter_to_vector<2>(
        dims, [&](OperandDim dim) { return dim.in(operands).name; });
  }

  Explanation clash(std::string message, OperandDim first,
                    OperandDim second) const {
    Explanation explanation{std::move(message), onlyNamed({first, second})};
    addHint(explanation, repairs.forClash(first, second));
    return explanation;
  }

  ArrayRef<Dims> operands;
  const Roles *roles;
  const Wording &wording;
  RepairFinder repairs;
  /// Those of the roles that the message has mentioned.
  mutable SmallVector<std::string, 2> notes;
};
} // namespace

Explanation Wording::explain(const RuleError &error, ArrayRef<Dims> operands,
                             Rule rule) const {
  return Explainer(operands, rule, error.roles.get(), *this).explain(error);
}

Explanation named::explain(const RuleError &error, ArrayRef<Dims> operands,
                           Rule rule) {
  return Wording().explain(error, operands, rule);
}

std::optional<Explanation> named::explainConflict(const Dims &expected,
                                                  const Dims &actual) {
  auto conflicts = [&](unsigned dim) {
    return actual[dim].name && actual[dim].name != expected[dim].name;
  };
  auto positions = llvm::seq<unsigned>(actual.size());
  auto found = llvm::find_if(positions, conflicts);
  if (found == positions.end())
    return std::nullopt;

  unsigned dim = *found;
  StringAttr name = actual[dim].name;
  unsigned other = expected[dim].name ? dim : expected.find(name).value_or(dim);
  Explanation explanation{
      formatv("{0} at position {1} of {2} clashes with {3} at position {4} of "
              "{5}",
              quote(name), dim, actual.str(), quote(expected[other].name),
              other, expected.str()),
      {{1, dim}, {0, other}}};

  // Unnamed places in `expected` take the names that it does not list.
  Dims order = expected;
  for (const Dim &own : actual)
    if (std::optional<unsigned> free = order.firstUnnamed())
      if (!order.find(own.name))
        order[*free].name = own.name;
  bool isReordering = llvm::all_of(
      actual, [&](const Dim &own) { return order.find(own.name); });
  explanation.hints.push_back(isReordering ? Wording().call("align_to", order) +
                                                 " gives that order"
                                           : getRenameHint(Wording()));
  return explanation;
}
