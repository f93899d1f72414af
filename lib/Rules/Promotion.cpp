// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Promotion.h"

#include "named/Rules/Wording.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using errors::Malformed;
using llvm::formatv;

namespace {
enum class Category : uint8_t { Bool, Integer, Float };
} // namespace

static Category categorize(Type type) {
  if (isa<FloatType>(type))
    return Category::Float;
  return type.isInteger(1) ? Category::Bool : Category::Integer;
}

bool named::isElementType(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
         type.isUnsignedInteger(8) ||
         (type.isSignlessInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                             type.getIntOrFloatBitWidth()));
}

/// The least type that holds both, if there is one of their higher category.
static Type join(Type a, Type b) {
  if (categorize(a) != categorize(b))
    return categorize(a) > categorize(b) ? a : b;
  unsigned width = a.getIntOrFloatBitWidth();
  if (a == b || width != b.getIntOrFloatBitWidth())
    return width > b.getIntOrFloatBitWidth() ? a : b;
  // f16 with bf16, or i8 with ui8.
  if (isa<FloatType>(a))
    return Float32Type::get(a.getContext());
  return IntegerType::get(a.getContext(), 16);
}

Type named::getCommonType(ArrayRef<Promotable> operands) {
  std::array<Type, 3> byWeight;
  for (auto [element, weight] : operands) {
    if (weight == Promotable::Number && isa<FloatType>(element))
      element = Float32Type::get(element.getContext());
    byWeight[weight] =
        byWeight[weight] ? join(byWeight[weight], element) : element;
  }
  Type common;
  for (Type heavier : byWeight)
    if (heavier && (!common || categorize(heavier) >= categorize(common)))
      common = heavier;
  return common;
}

static bool isData(ElementKind kind) { return kind <= ElementKind::Bits; }

/// What the op needs if `kind` rules out `type`, and else nothing.
static std::string findNeed(ElementKind kind, Type type) {
  Type boolean = IntegerType::get(type.getContext(), 1);
  Category category = categorize(type);
  if (kind == ElementKind::Number && category == Category::Bool)
    return "integers or floats";
  if (kind == ElementKind::Float && category != Category::Float)
    return "floats";
  if (kind == ElementKind::Bits && category == Category::Float)
    return "integers or " + term::type(boolean);
  if (kind == ElementKind::Bool && category != Category::Bool)
    return term::type(boolean);
  if (kind == ElementKind::Indices && category != Category::Integer)
    return "integers";
  return {};
}

static RuleOr<Type> findDataType(Promotion promotion, ArrayRef<Promotable> data,
                                 bool needsFloat) {
  Type first = data.front().element;
  for (const Promotable &other : data) {
    if (promotion == Promotion::Exact && other.element != first)
      return Malformed{formatv("needs one element type, but has {0} and {1}",
                               term::type(first), term::type(other.element))};
    if (promotion == Promotion::Into &&
        categorize(other.element) > categorize(first))
      return Malformed{formatv("cannot write a result of {0} into a tensor of "
                               "{1}",
                               term::type(other.element), term::type(first))};
  }
  if (llvm::is_contained({Promotion::First, Promotion::Into, Promotion::Exact},
                         promotion))
    return Type(first);

  Type common = getCommonType(data);
  if (isa<FloatType>(common))
    return Type(common);
  if (needsFloat)
    return Type(Float32Type::get(first.getContext()));
  return promotion == Promotion::Wide
             ? Type(IntegerType::get(first.getContext(), 64))
             : common;
}

static Type resolve(ElementKind kind, Type data, MLIRContext *context) {
  switch (kind) {
  case ElementKind::Bool:
    return IntegerType::get(context, 1);
  case ElementKind::Indices:
    return IntegerType::get(context, 64);
  case ElementKind::F64:
    return Float64Type::get(context);
  case ElementKind::Index:
    return IndexType::get(context);
  default:
    return data;
  }
}

RuleOr<ElementTypes> named::applyElementRule(const ElementRule &rule,
                                             ArrayRef<Promotable> operands,
                                             Type given) {
  // A last operand that may repeat may also be left out, unless it is alone.
  size_t least =
      rule.operands.size() - (rule.isVariadic && rule.operands.size() > 1);
  if (rule.isVariadic ? operands.size() < least : operands.size() != least)
    return Malformed{formatv("takes {0}{1} tensors, but has {2}", least,
                             rule.isVariadic ? " or more" : "",
                             operands.size())};
  bool isGiven = rule.promotion == Promotion::Given;
  if (isGiven != bool(given))
    return Malformed{isGiven ? "needs to be given its element type"
                             : "takes its element type from its operands"};
  if (given && !isElementType(given))
    return Malformed{formatv("cannot give elements of {0}", given)};
  auto getKind = [&](size_t index) {
    return rule.operands[std::min(index, rule.operands.size() - 1)];
  };

  SmallVector<Promotable, 4> data;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (!isElementType(operand.element))
      return Malformed{formatv("cannot take elements of {0}", operand.element)};
    if (isData(getKind(index)))
      data.push_back(operand);
  }
  ElementTypes types;
  Type type = given;
  if (!given && !data.empty()) {
    RuleOr<Type> found =
        findDataType(rule.promotion, data,
                     llvm::is_contained(rule.operands, ElementKind::Float));
    if (!found)
      return found.getError();
    type = *found;
  }
  if (rule.promotion == Promotion::Scale &&
      isa<Float16Type, BFloat16Type>(type) &&
      llvm::any_of(data, [&](const Promotable &operand) {
        return operand.weight == Promotable::Number ||
               (operand.weight == Promotable::RankZero &&
                operand.element != type);
      }))
    types.narrowed = std::exchange(type, Float32Type::get(type.getContext()));

  MLIRContext *context = (type ? type : operands.front().element).getContext();
  for (auto [index, operand] : llvm::enumerate(operands)) {
    ElementKind kind = getKind(index);
    Type have = isData(kind) && !given ? type : operand.element;
    if (std::string need = findNeed(kind, have); !need.empty())
      return Malformed{formatv("needs {0} for {1}, but has {2}", need,
                               term::operand(index), term::type(have))};
    types.operands.push_back(resolve(kind, have, context));
  }
  for (ElementKind kind : rule.results) {
    if (std::string need = given ? findNeed(kind, given) : ""; !need.empty())
      return Malformed{formatv("gives {0}, not {1}", need, term::type(given))};
    types.results.push_back(resolve(kind, type, context));
  }
  return types;
}
