// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Binds a call to a schema, as far as that is independent of operand names.

#include "Binding.h"

#include "mlir/IR/BuiltinTypes.h"
#include "named/Rules/Wording.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using llvm::formatv;

/// How MLIR spells PyTorch's element type `dtype`; empty if it has no such
/// type.
static StringRef getElementSpelling(StringRef dtype) {
  return llvm::StringSwitch<StringRef>(dtype)
      .Case("Bool", "i1")
      .Case("Char", "i8")
      .Case("Short", "i16")
      .Case("Int", "i32")
      .Case("Long", "i64")
      .Case("Byte", "ui8")
      .Case("UInt16", "ui16")
      .Case("UInt32", "ui32")
      .Case("UInt64", "ui64")
      .Case("Half", "f16")
      .Case("BFloat16", "bf16")
      .Case("Float", "f32")
      .Case("Double", "f64")
      .Case("ComplexHalf", "complex<f16>")
      .Case("ComplexFloat", "complex<f32>")
      .Case("ComplexDouble", "complex<f64>")
      .Case("Float8_e5m2", "f8E5M2")
      .Case("Float8_e4m3fn", "f8E4M3FN")
      .Case("Float8_e5m2fnuz", "f8E5M2FNUZ")
      .Case("Float8_e4m3fnuz", "f8E4M3FNUZ")
      .Case("Float8_e8m0fnu", "f8E8M0FNU")
      .Default("");
}

namespace {
class Binder {
public:
  Binder(const SchemaRule &rule, MLIRContext *context, const SchemaCall &call)
      : rule(rule), context(context), call(call) {}

  RuleOr<Binding> run();

private:
  /// A slot, and which of its tensors.
  using Place = std::pair<unsigned, unsigned>;

  BoundValue bindValue(const Slot &slot, Type type, StringRef title);
  void checkElements(const Slot &slot, Type element, StringRef title);
  bool appendNames(const SchemaArgument &argument,
                   SmallVectorImpl<DimTerm> &terms);
  Attribute toAttribute(const SchemaValue &value) const;
  std::string getTitle(Place place) const;

  void fail(std::string message) {
    if (!problem)
      problem = std::move(message);
  }

  const SchemaRule &rule;
  MLIRContext *context;
  const SchemaCall &call;
  std::optional<std::string> problem;
};
} // namespace

void Binder::checkElements(const Slot &slot, Type element, StringRef title) {
  if (!slot.type.refinement)
    return;
  StringRef dtype = slot.type.refinement->dtype;
  StringRef wanted = getElementSpelling(dtype);
  if (wanted.empty())
    return fail(formatv("cannot check that {0} has the element type {1}, which "
                        "MLIR lacks",
                        title, dtype));
  std::string found;
  llvm::raw_string_ostream(found) << element;
  if (StringRef(found).drop_front(element.isSignedInteger()) != wanted)
    fail(formatv("needs the element type {0}{1} for {2}, but finds {3}", dtype,
                 term::either(" (" + wanted.str() + ")", ""), title,
                 term::type(element)));
}

Attribute Binder::toAttribute(const SchemaValue &value) const {
  if (value.kind == SchemaValue::List)
    return ArrayAttr::get(
        context, llvm::map_to_vector(value.elements, [&](const auto &element) {
          return toAttribute(element);
        }));
  if (value.kind == SchemaValue::None)
    return StringAttr::get(context, kWildcard);
  if (value.kind == SchemaValue::String)
    return StringAttr::get(context, value.text);
  return UnitAttr::get(context);
}

/// Returns false if it is not known how many names `argument` has.
bool Binder::appendNames(const SchemaArgument &argument,
                         SmallVectorImpl<DimTerm> &terms) {
  Attribute value = call.getAttribute(argument.name);
  if (!value && argument.defaultValue)
    value = toAttribute(*argument.defaultValue);
  if (!value && argument.type.kind == SchemaType::Optional)
    value = StringAttr::get(context, kWildcard);
  if (!value) {
    fail(formatv("needs the attribute '{0}', for the argument '{1} {0}'",
                 argument.name, argument.type.str()));
    return false;
  }

  ArrayRef<Attribute> entries = value;
  if (argument.type.getRequired().kind == SchemaType::List) {
    auto one = dyn_cast<StringAttr>(value);
    if (one && one == kWildcard)
      return false;
    if (auto list = dyn_cast<ArrayAttr>(value))
      entries = list.getValue();
  }
  if (entries.size() > kMaxRank) {
    fail(formatv("has more names in '{0}' than the limit of {1}", argument.name,
                 kMaxRank));
    return false;
  }
  for (auto [index, entry] : llvm::enumerate(entries)) {
    auto name = dyn_cast<StringAttr>(entry);
    if (!name || (name != kWildcard && !isValidName(name))) {
      fail(formatv("needs a name for the argument '{0}', but finds {1}",
                   argument.name, entry));
      return false;
    }
    if (name != kWildcard && llvm::count(entries, entry) > 1) {
      fail(formatv("lists '{0}' twice in the argument '{1}'", name.getValue(),
                   argument.name));
      return false;
    }
    // A string attribute may have a type, which no name has.
    terms.push_back({DimTerm::Label(argument.name, index),
                     name == kWildcard
                         ? nullptr
                         : StringAttr::get(context, name.getValue())});
  }
  return true;
}

BoundValue Binder::bindValue(const Slot &slot, Type type, StringRef title) {
  // The second halves of labels; those of `Dimname` arguments count from 0.
  constexpr int64_t kLiteral = -1, kVariable = -2;
  if (auto shaped = dyn_cast<ShapedType>(type))
    checkElements(slot, shaped.getElementType(), title);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return {};
  BoundValue value{&slot, tensor.getShape()};
  if (!slot.type.pattern)
    return value;

  SmallVector<DimTerm, 4> terms;
  std::optional<unsigned> ellipsis;
  for (const PatternDim &dim : *slot.type.pattern) {
    if (dim.kind == PatternDim::Ellipsis)
      ellipsis = terms.size();
    else if (dim.kind == PatternDim::Any)
      terms.emplace_back();
    else if (dim.kind == PatternDim::Literal)
      terms.push_back({DimTerm::Label(dim.name, kLiteral),
                       StringAttr::get(context, dim.name)});
    else if (const SchemaArgument *argument = rule.findDimname(dim.name);
             !argument)
      terms.push_back({DimTerm::Label(dim.name, kVariable)});
    else if (!appendNames(*argument, terms))
      return value;
  }
  value.terms = std::move(terms);
  value.ellipsis = ellipsis;
  return value;
}

std::string Binder::getTitle(Place place) const {
  const Slot &slot = rule.getSlots()[place.first];
  if (!slot.isInList)
    return slot.title;
  return formatv("element #{0} of {1}", place.second, slot.title);
}

static bool hasEllipsis(const SchemaType &type) {
  return type.pattern && llvm::any_of(*type.pattern, [](const PatternDim &dim) {
           return dim.kind == PatternDim::Ellipsis;
         });
}

RuleOr<Binding> Binder::run() {
  Binding binding;
  Roles roles;
  SmallVector<unsigned> counts(rule.getSlots().size());
  DenseMap<Place, unsigned> written;
  for (auto [index, operand] : llvm::enumerate(call.operands)) {
    if (!operand.slot) {
      roles.operands.push_back({formatv("operand #{0}", index)});
      binding.operands.emplace_back();
      continue;
    }
    const Slot &slot = rule.getSlots()[*operand.slot];
    Place place(*operand.slot, counts[*operand.slot]++);
    roles.operands.push_back({getTitle(place), slot.note});
    const BoundValue &value = binding.operands.emplace_back(
        bindValue(slot, operand.type, roles.operands.back().title));
    binding.isEllipsisOpen |= !value.terms && !slot.isOutput &&
                              !isa<NoneType>(operand.type) &&
                              hasEllipsis(slot.type);
    if (slot.isWritten && value.slot)
      written[place] = index;
  }

  llvm::fill(counts, 0);
  for (const SchemaCall::Value &result : call.results) {
    roles.results.push_back({call.resultTitle.str()});
    if (!result.slot) {
      BoundValue &value = binding.results.emplace_back();
      if (auto tensor = dyn_cast<RankedTensorType>(result.type))
        value.shape = tensor.getShape();
      continue;
    }
    const Slot &slot = rule.getSlots()[*result.slot];
    Place place(*result.slot, counts[*result.slot]++);
    roles.results.back().note = slot.note;
    BoundValue &value = binding.results.emplace_back(
        bindValue(slot, result.type, getTitle(place)));
    auto target =
        written.find({slot.target.value_or(place.first), place.second});
    if (target != written.end() && value.slot)
      value.target = target->second;
  }
  if (problem)
    return errors::Malformed{std::move(*problem)};
  binding.roles = std::make_shared<Roles>(std::move(roles));
  return binding;
}

std::function<RuleOr<Signature>(ArrayRef<Dims>)>
SchemaRule::bind(MLIRContext *context, const SchemaCall &call) const {
  return [binding = Binder(*this, context, call).run()](
             ArrayRef<Dims> operands) -> RuleOr<Signature> {
    if (!binding)
      return binding.getError();
    return binding->apply(operands);
  };
}
