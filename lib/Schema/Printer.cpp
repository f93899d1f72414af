// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints a schema so that it parses to the same, here and in PyTorch.

#include "Lexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <charconv>

using namespace mlir;
using namespace mlir::named;
using llvm::ListSeparator;

template <typename T>
static std::string printToString(const T &value) {
  std::string text;
  llvm::raw_string_ostream os(text);
  value.print(os);
  return text;
}

template <typename T>
static void printAll(raw_ostream &os, const std::vector<T> &items) {
  llvm::interleaveComma(items, os, [&](const T &item) { item.print(os); });
}

static void printRefinement(raw_ostream &os, const TensorRefinement &tensor) {
  ListSeparator comma;
  os << tensor.dtype << '(';
  for (const RefinedSize &size : tensor.sizes) {
    os << comma;
    if (size.kind == RefinedSize::Unknown)
      os << '*';
    else if (size.kind == RefinedSize::Symbol)
      os << "SS(" << size.value << ')';
    else
      os << size.value;
  }
  if (tensor.strides) {
    llvm::interleaveComma(*tensor.strides, os << comma << "strides=[");
    os << ']';
  }
  if (tensor.requiresGrad.has_value())
    os << comma << "requires_grad=" << (*tensor.requiresGrad ? '1' : '0');
  if (!tensor.device.empty())
    os << comma << "device=" << tensor.device;
  os << ')';
}

void PatternDim::print(raw_ostream &os) const {
  // In the order of `Kind`.
  constexpr StringRef kPrefixes[] = {"", "$", "*", "..."};
  os << kPrefixes[kind] << name;
}

void SchemaType::print(raw_ostream &os) const {
  auto printContainer = [&](StringRef word) {
    printAll(os << word << '(', elements);
    os << ')';
  };
  switch (kind) {
  case Tensor:
    if (refinement)
      printRefinement(os, *refinement);
    else
      os << "Tensor";
    if (pattern) {
      printAll(os << '<', *pattern);
      os << '>';
    }
    break;
  case Base:
  case Variable:
  case Class:
    os << name;
    break;
  case List:
    elements.front().print(os);
    os << '[' << (size ? std::to_string(*size) : "") << ']';
    break;
  case Optional:
    elements.front().print(os);
    os << '?';
    break;
  case Future:
    printContainer("Future");
    break;
  case Await:
    printContainer("Await");
    break;
  case RRef:
    printContainer("RRef");
    break;
  case Dict:
    printContainer("Dict");
    break;
  case Union:
    printContainer("Union");
    break;
  case Tuple:
    printContainer("");
    break;
  }
  if (alias)
    os << alias->text;
}

std::string SchemaType::str() const { return printToString(*this); }

/// The fewest digits that read back as `real`.
static std::string getShortest(double real) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), real).ptr};
}

static void printString(raw_ostream &os, StringRef text) {
  os << '"';
  while (!text.empty()) {
    char first = text.front();
    size_t length = schema::getCharacterLength(text);
    if (first == '"' || first == '\\')
      os << '\\' << first;
    else if (first == '\n' || first == '\t')
      os << (first == '\n' ? "\\n" : "\\t");
    else if (length > 1 || llvm::isPrint(first))
      os << text.take_front(length);
    else
      os << llvm::format("\\%03o", *text.bytes_begin());
    text = text.drop_front(std::max<size_t>(length, 1));
  }
  os << '"';
}

void SchemaValue::print(raw_ostream &os) const {
  switch (kind) {
  case None:
    os << "None";
    break;
  case Bool:
    os << (integer ? "True" : "False");
    break;
  case Int:
    os << (text.empty() ? std::to_string(integer) : text);
    break;
  case Float: {
    std::string digits = getShortest(real);
    os << digits << (digits.find_first_of(".e") == digits.npos ? ".0" : "");
    break;
  }
  case Imaginary:
    os << getShortest(real) << 'j';
    break;
  case String:
  case Device:
    printString(os, text);
    break;
  case List:
    if (isRepeated && !elements.empty()) {
      elements.front().print(os);
    } else {
      printAll(os << '[', elements);
      os << ']';
    }
    break;
  }
}

static void printArguments(raw_ostream &os, ArrayRef<SchemaArgument> arguments,
                           bool isVariadic) {
  ListSeparator comma;
  bool isPastStar = false;
  for (const SchemaArgument &argument : arguments) {
    if (argument.isKeywordOnly && !std::exchange(isPastStar, true))
      os << comma << '*';
    argument.type.print(os << comma);
    if (!argument.name.empty())
      os << ' ' << argument.name;
    if (argument.defaultValue)
      argument.defaultValue->print(os << '=');
  }
  if (isVariadic)
    os << comma << "...";
}

static bool startsWithTuple(const SchemaType &type) {
  if (type.kind == SchemaType::List || type.kind == SchemaType::Optional)
    return startsWithTuple(type.elements.front());
  return type.kind == SchemaType::Tuple;
}

void Schema::print(raw_ostream &os) const {
  os << name << (overload.empty() ? "" : ".") << overload << '(';
  printArguments(os, arguments, isVararg);
  // A tuple's own parenthesis would be read as that of the results.
  bool isBare = returns.size() + isVarret == 1 &&
                (isVarret || !startsWithTuple(returns.front().type));
  printArguments(os << (isBare ? ") -> " : ") -> ("), returns, isVarret);
  if (!isBare)
    os << ')';
}

std::string Schema::str() const { return printToString(*this); }
