// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the tensors of a schema, and checks that it can be a rule.

#include "named/Schema/SchemaRule.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using llvm::formatv;

class SchemaRule::Checker {
public:
  Checker(SchemaRule &rule, StringRef text) : rule(rule), text(text) {}

  llvm::Error run();

private:
  llvm::Error addSlots(const SchemaType &type, Slot slot);
  llvm::Error refuseConstraints(const SchemaType &type, const Slot &slot) const;
  llvm::Error findTargets();
  llvm::Error share(Slot &result, Slot &target) const;
  llvm::Error checkResultsAreBound() const;

  llvm::Error fail(size_t offset, std::string problem,
                   std::string suggestion = {}) const {
    return llvm::make_error<SchemaError>(text, offset, std::move(problem),
                                         std::move(suggestion));
  }

  SchemaRule &rule;
  StringRef text;
};

llvm::Error SchemaRule::Checker::refuseConstraints(const SchemaType &type,
                                                   const Slot &slot) const {
  if (type.pattern || type.refinement || (type.alias && type.alias->isWrite))
    return fail(type.offset,
                formatv("{0} has a tensor that cannot be checked", slot.title),
                "only lists, optionals and tuples may hold a pattern, a "
                "refined type or a written tensor");
  for (const SchemaType &element : type.elements)
    if (llvm::Error error = refuseConstraints(element, slot))
      return error;
  return llvm::Error::success();
}

/// `slot` is what the types around `type` say.
llvm::Error SchemaRule::Checker::addSlots(const SchemaType &type, Slot slot) {
  slot.isWritten |= type.alias && type.alias->isWrite;
  if (type.kind == SchemaType::Tensor) {
    slot.type = type;
    if (type.pattern || type.refinement)
      slot.note =
          formatv("the schema declares {0} as {1}", slot.title, type.str());
    rule.slots.push_back(std::move(slot));
    return llvm::Error::success();
  }

  if (type.kind == SchemaType::List) {
    slot.listSize = slot.isOptional ? std::nullopt : type.size;
    slot.isInList = true;
  }
  slot.isOptional |= type.kind == SchemaType::Optional;
  bool isOpen = llvm::is_contained(
      {SchemaType::List, SchemaType::Optional, SchemaType::Tuple}, type.kind);
  for (const SchemaType &element : type.elements)
    if (llvm::Error error =
            isOpen ? addSlots(element, slot) : refuseConstraints(element, slot))
      return error;
  return llvm::Error::success();
}

llvm::Error SchemaRule::Checker::share(Slot &result, Slot &target) const {
  auto isSameDim = [](const PatternDim &a, const PatternDim &b) {
    return a.kind == b.kind && a.name == b.name;
  };
  auto isSameSize = [](const RefinedSize &a, const RefinedSize &b) {
    return a.kind == b.kind && a.value == b.value;
  };
  SchemaType &a = result.type, &b = target.type;
  if ((a.pattern && b.pattern &&
       !llvm::equal(*a.pattern, *b.pattern, isSameDim)) ||
      (a.refinement && b.refinement &&
       (a.refinement->dtype != b.refinement->dtype ||
        !llvm::equal(a.refinement->sizes, b.refinement->sizes, isSameSize))))
    return fail(a.offset,
                formatv("{0} is the written {1}, but has another type",
                        result.title, target.title),
                "write the pattern and the sizes on one of them only");
  a.pattern = b.pattern = b.pattern ? b.pattern : a.pattern;
  a.refinement = b.refinement = b.refinement ? b.refinement : a.refinement;
  result.note = target.note = target.note.empty() ? result.note : target.note;
  return llvm::Error::success();
}

llvm::Error SchemaRule::Checker::findTargets() {
  llvm::StringMap<unsigned> written;
  for (auto [index, slot] : llvm::enumerate(rule.slots)) {
    const std::optional<SchemaAlias> &alias = slot.type.alias;
    if (!slot.isWritten || !alias || alias->before.size() != 1 ||
        alias->before.front() == kWildcard)
      continue;
    if (index < rule.numArgumentSlots) {
      written.try_emplace(alias->before.front(), index);
      continue;
    }
    auto found = written.find(alias->before.front());
    // One tensor of a list, or a list of views, is not the argument itself.
    if (found == written.end() ||
        rule.slots[found->second].isInList != slot.isInList)
      continue;
    slot.target = found->second;
    if (llvm::Error error = share(slot, rule.slots[found->second]))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error SchemaRule::Checker::checkResultsAreBound() const {
  auto spell = [](const PatternDim &dim) {
    return dim.kind == PatternDim::Ellipsis ? kEllipsis.str() : "$" + dim.name;
  };
  auto getVariables = [&](const Slot &slot) {
    return llvm::make_filter_range(slot.type.pattern
                                       ? ArrayRef(*slot.type.pattern)
                                       : ArrayRef<PatternDim>(),
                                   [&](const PatternDim &dim) {
                                     return dim.kind == PatternDim::Ellipsis ||
                                            (dim.kind == PatternDim::Variable &&
                                             !rule.findDimname(dim.name));
                                   });
  };
  llvm::StringSet<> bound;
  for (const Slot &slot : rule.getArgumentSlots())
    for (const PatternDim &dim : getVariables(slot))
      bound.insert(spell(dim));
  for (const Slot &slot : rule.getResultSlots())
    for (const PatternDim &dim : getVariables(slot))
      if (!bound.contains(spell(dim)))
        return fail(
            dim.offset,
            formatv("{0} has '{1}', which no input binds", slot.title,
                    spell(dim)),
            dim.kind == PatternDim::Ellipsis
                ? "write '...' in the pattern of an argument too"
                : formatv("use it in the pattern of an argument, add the "
                          "argument 'Dimname {0}', or write the name '{0}'",
                          dim.name)
                      .str());
  return llvm::Error::success();
}

llvm::Error SchemaRule::Checker::run() {
  for (auto [index, argument] : llvm::enumerate(rule.schema.arguments)) {
    if (!rule.argumentByName.try_emplace(argument.name, index).second)
      return fail(
          argument.offset,
          formatv("the argument name '{0}' is repeated", argument.name));
    Slot slot{{}, formatv("argument '{0}'", argument.name)};
    slot.owner = index;
    if (llvm::Error error = addSlots(argument.type, slot))
      return error;
  }
  rule.numArgumentSlots = rule.slots.size();
  for (Slot &slot : rule.slots) {
    const SchemaArgument &argument = rule.schema.arguments[slot.owner];
    slot.isOutput =
        slot.isWritten && (argument.isKeywordOnly || argument.name == "out");
  }

  for (auto [index, result] : llvm::enumerate(rule.schema.returns)) {
    Slot slot{{},
              result.name.empty() ? formatv("result #{0}", index).str()
                                  : formatv("result '{0}'", result.name).str()};
    slot.owner = index;
    if (llvm::Error error = addSlots(result.type, slot))
      return error;
  }
  if (llvm::Error error = findTargets())
    return error;
  return checkResultsAreBound();
}

llvm::Expected<SchemaRule> SchemaRule::create(Schema schema, StringRef text) {
  SchemaRule rule;
  rule.schema = std::move(schema);
  if (llvm::Error error = Checker(rule, text).run())
    return error;
  return rule;
}

std::string SchemaRule::getName() const {
  return schema.overload.empty() ? schema.name
                                 : schema.name + "." + schema.overload;
}

const SchemaArgument *SchemaRule::findDimname(StringRef name) const {
  auto found = argumentByName.find(name);
  if (found == argumentByName.end())
    return nullptr;
  const SchemaArgument &argument = schema.arguments[found->second];
  const SchemaType *type = &argument.type.getRequired();
  if (type->kind == SchemaType::List)
    type = &type->elements.front().getRequired();
  return type->isBase("Dimname") ? &argument : nullptr;
}
