// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Wording.h"

#include "named/Rules/SourceFrames.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>

using namespace mlir;
using namespace mlir::named;
using llvm::formatv;

/// The dictionary that marks an op from Python, or null. An inlined op keeps
/// the language of its callee.
static DictionaryAttr findPythonMark(Location loc) {
  if (auto name = dyn_cast<NameLoc>(loc))
    return findPythonMark(name.getChildLoc());
  if (auto call = dyn_cast<CallSiteLoc>(loc))
    return findPythonMark(call.getCallee());
  auto fused = dyn_cast<FusedLoc>(loc);
  if (!fused || fused.getLocations().empty())
    return nullptr;
  auto mark = dyn_cast_if_present<DictionaryAttr>(fused.getMetadata());
  return mark && mark.contains("python")
             ? mark
             : findPythonMark(fused.getLocations().front());
}

/// What the user called, as far as the op's location tells.
static StringRef getOpTitle(Operation *op) {
  StringRef title = splitScope(op->getLoc()).second;
  // JAX calls a function of its own as "jit(softmax)".
  if (title.consume_back(")"))
    title = title.rsplit('(').second.rtrim(')');
  return title.empty() ? op->getName().stripDialect() : title;
}

Wording::Wording(Location loc, StringRef opName) : opName(opName) {
  DictionaryAttr mark = findPythonMark(loc);
  isPython = bool(mark);
  // The ops that a transformation derives from the user's share its location.
  auto written = mark ? mark.getAs<StringAttr>("op") : nullptr;
  if (written && written.getValue() == opName) {
    title = mark.getAs<StringAttr>("title");
    operandTitles = mark.getAs<ArrayAttr>("operands");
  }
}

Wording::Wording(Operation *op)
    : Wording(op->getLoc(), op->getName().getStringRef()) {
  auto module = op->getParentOfType<ModuleOp>();
  auto name =
      module ? module->getAttrOfType<StringAttr>(kFrameworkAttrName) : nullptr;
  if (!name)
    return;
  isPython = true;
  framework = name == "jax" ? Framework::JAX : Framework::PyTorch;
  if (!title)
    title = StringAttr::get(op->getContext(), getOpTitle(op) + "()");
}

std::string Wording::choose(const Twine &none, const Twine &pytorch,
                            const Twine &jax) const {
  if (framework == Framework::None)
    return none.str();
  return (framework == Framework::JAX ? jax : pytorch).str();
}

std::string Wording::noun() const {
  return isPython ? subject() : "'" + opName + "'";
}

std::string Wording::subject() const {
  if (!isPython)
    return formatv("'{0}' op", opName);
  StringRef mnemonic = opName;
  mnemonic.consume_front("named.");
  return title ? title.str() : op(mnemonic);
}

std::string Wording::operand(unsigned index, const Roles *roles) const {
  if (roles)
    return roles->operands[index].title;
  if (!isPython)
    return formatv("operand #{0}", index);
  if (operandTitles && index < operandTitles.size())
    if (auto own = dyn_cast<StringAttr>(operandTitles[index]))
      return own.str();
  constexpr std::array kOrdinals = {"first", "second", "third", "fourth"};
  if (index < kOrdinals.size())
    return formatv("the {0} operand", kOrdinals[index]);
  return formatv("operand {0}", index + 1);
}

std::string Wording::op(StringRef mnemonic) const {
  return (isPython ? mnemonic + "()" : "'named." + mnemonic + "'").str();
}

/// The items of a Python tuple or call.
static std::string listNames(const Dims &dims) {
  auto items = llvm::map_range(dims, [](const Dim &dim) -> std::string {
    if (!dim.name || dim.name == kWildcard)
      return "None";
    return dim.name == kEllipsis ? "..." : "'" + dim.name.str() + "'";
  });
  return llvm::join(items, ", ");
}

static std::string toTuple(StringRef items, size_t count) {
  return formatv("({0}{1})", items, count == 1 ? "," : "");
}

std::string Wording::call(StringRef mnemonic, const Dims &names) const {
  if (isPython)
    return formatv(".{0}({1})", mnemonic, listNames(names));
  return formatv("'named.{0} {1}'", mnemonic, names.str());
}

std::string Wording::names(const Dims &dims) const {
  return isPython ? toTuple(listNames(dims), dims.size()) : dims.str();
}

std::string Wording::shape(const Dims &dims) const {
  auto items = llvm::map_range(dims, [&](const Dim &dim) {
    std::string size = dim.isDynamic() ? "?" : std::to_string(dim.size);
    if (dim.name)
      return dim.name.str() + (isPython ? "=" : " = ") + size;
    return isPython || !dims.hasNames() ? size : "* = " + size;
  });
  std::string text = llvm::join(items, ", ");
  return isPython ? toTuple(text, dims.size()) : "[" + text + "]";
}

std::string Wording::type(Type element) const {
  if (!isPython || !element.isIntOrFloat())
    return formatv("{0}", element);
  if (element.isInteger(1))
    return "bool";
  const char *kind = element.isUnsignedInteger() ? "uint"
                     : element.isInteger()       ? "int"
                     : element.isBF16()          ? "bfloat"
                                                 : "float";
  return kind + std::to_string(element.getIntOrFloatBitWidth());
}

std::string Wording::dim(OperandDim dim, ArrayRef<Dims> operands,
                         const Roles *roles) const {
  StringAttr name = dim.in(operands).name;
  return formatv("{0} at position {1} of {2} {3}",
                 name ? "'" + name.str() + "'" : "an unnamed dimension",
                 dim.dim, operand(dim.operand, roles),
                 names(operands[dim.operand]));
}

// A placeholder is `kOpen MLIR kOr PYTHON kClose`, or `kOpen OPERAND kClose`.
constexpr char kOpen = '\x02', kOr = '\x1f', kClose = '\x03';

std::string Wording::expand(StringRef text) const {
  std::string expanded;
  while (text.contains(kOpen)) {
    auto [before, rest] = text.split(kOpen);
    auto [placeholder, after] = rest.split(kClose);
    auto [mlir, python] = placeholder.split(kOr);
    expanded += before;
    if (unsigned index = 0; python.empty() && llvm::to_integer(mlir, index))
      expanded += operand(index);
    else
      expanded += isPython ? python : mlir;
    text = after;
  }
  return expanded + text.str();
}

std::string term::either(StringRef mlir, StringRef python) {
  return kOpen + mlir.str() + kOr + python.str() + kClose;
}

template <typename Method, typename Argument>
static std::string inBoth(Method method, const Argument &argument) {
  return term::either((Wording().*method)(argument),
                      (Wording::python().*method)(argument));
}

std::string term::operand(unsigned index) {
  return kOpen + std::to_string(index) + kClose;
}
std::string term::op(StringRef mnemonic) {
  return inBoth(&Wording::op, mnemonic);
}
std::string term::names(const Dims &dims) {
  return inBoth(&Wording::names, dims);
}
std::string term::type(Type element) { return inBoth(&Wording::type, element); }
