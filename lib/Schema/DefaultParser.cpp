// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses the default of an argument, to the value that PyTorch gives it.

#include "Parser.h"
#include "Vocabulary.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::schema;

static ParseResult parseString(Lexer &lexer, std::string &text) {
  constexpr StringRef kEscapes = "\\'\"\nabfnvt";
  constexpr StringRef kMeanings = "\\'\"\n\a\b\f\n\v\t";
  Token token = lexer.take();
  StringRef rest = token.text;
  size_t quotes = rest.size() > 2 && rest[1] == rest[0] ? 3 : 1;
  rest = rest.drop_front(quotes).drop_back(quotes);
  while (!rest.empty()) {
    size_t offset = token.offset + (rest.data() - token.text.data());
    uint8_t code = 0;
    size_t length = 1;
    if (!rest.consume_front("\\")) {
      code = rest.front();
    } else if (size_t i = kEscapes.find(rest.front()); i != StringRef::npos) {
      code = kMeanings[i];
    } else if (rest.size() >= 3 && !rest.take_front(3).getAsInteger(8, code)) {
      length = 3;
    } else {
      return lexer.fail(offset, "this escape is not supported",
                        "write the character itself, or each byte as three "
                        "octal digits, as in '\\015'");
    }
    text.push_back(code);
    rest = rest.drop_front(length);
  }
  return success();
}

/// Where PyTorch would read only a part of the number, this fails.
static ParseResult parseNumber(Lexer &lexer, DefaultKind kind,
                               SchemaValue &value) {
  std::string written = lexer.takeIf("-") ? "-" : "";
  if (!lexer.isAt(Token::Number))
    return lexer.failExpected(written.empty() ? "a default" : "a number");
  written += lexer.take().text;
  auto fail = [&](const Twine &problem, const Twine &suggestion) {
    return lexer.fail(value.offset,
                      "the number " + quote(written) + " " + problem,
                      suggestion);
  };

  StringRef digits = written;
  bool isImaginary = digits.consume_back("j");
  auto [end, status] =
      std::from_chars(digits.begin(), digits.end(), value.real);
  if (end != digits.end())
    return fail("is malformed", "write a decimal such as 12, 0.5, 1e-5 or 2j");
  if (kind == DefaultKind::Complex && !isImaginary)
    return fail("is not imaginary, as the default of a 'complex' must be",
                "write one such as 2j");
  if (isImaginary || kind == DefaultKind::Float ||
      digits.find_first_of(".e") != StringRef::npos) {
    if (status != std::errc() || std::fpclassify(value.real) == FP_SUBNORMAL)
      return fail("is too large or too small for a float",
                  "write 0, or a magnitude from 2.3e-308 to 1.7e308");
    value.kind = isImaginary ? SchemaValue::Imaginary : SchemaValue::Float;
    return success();
  }
  if (digits.contains('E'))
    return fail("is no integer", "write the exponent with 'e'");
  value.kind = SchemaValue::Int;
  value.real = 0;
  if (digits.getAsInteger(10, value.integer))
    return fail("is too large for 64 bits", "write one from " +
                                                Twine(INT64_MIN) + " to " +
                                                Twine(INT64_MAX));
  return success();
}

static DefaultKind getDefaultKind(const SchemaType &type) {
  switch (type.kind) {
  case SchemaType::Tensor:
    return DefaultKind::OnlyNone;
  case SchemaType::Base:
    return findBaseType(type.name)->defaultKind;
  case SchemaType::Optional:
    return DefaultKind::Constant;
  case SchemaType::Union:
    // With `None` in it, it is an optional.
    for (const SchemaType &member : type.elements)
      if (member.isBase("None") || member.isBase("NoneType") ||
          member.kind == SchemaType::Optional ||
          (member.kind == SchemaType::Union &&
           getDefaultKind(member) == DefaultKind::Constant))
        return DefaultKind::Constant;
    return DefaultKind::Forbidden;
  default:
    return DefaultKind::Forbidden;
  }
}

static StringRef suggestConstant(StringRef word) {
  if (word.equals_insensitive("true"))
    return "write 'True'";
  if (word.equals_insensitive("false"))
    return "write 'False'";
  for (StringRef other : {"none", "null", "nullptr", "nullopt"})
    if (word.equals_insensitive(other))
      return "write 'None'";
  return "write a number, 'True', 'False', 'None', or a string in quotes";
}

static ParseResult parseConstant(Lexer &lexer, const SchemaType &type,
                                 SchemaValue &value) {
  value.offset = lexer.peek().offset;
  if (lexer.isAt(Token::String)) {
    value.kind = SchemaValue::String;
    return parseString(lexer, value.text);
  }
  if (lexer.isAt("["))
    return lexer.fail(
        value.offset, quote(type.str()) + " cannot default to a list",
        type.kind == SchemaType::Optional ? "write 'None', or remove the '?'"
                                          : "write one value");
  if (!lexer.isAt(Token::Word))
    return parseNumber(lexer, getDefaultKind(type), value);

  StringRef word = lexer.take().text;
  if (word == "None")
    return success();
  if (word == "True" || word == "False") {
    value.kind = SchemaValue::Bool;
    value.integer = word == "True";
    return success();
  }
  std::optional<int64_t> number =
      findConstant(word, type.getRequired().isBase("ScalarType"));
  if (!number)
    return lexer.fail(value.offset,
                      quote(word) + " is no default for " + quote(type.str()),
                      suggestConstant(word));
  value.kind = SchemaValue::Int;
  value.integer = *number;
  value.text = word;
  return success();
}

static ParseResult parseDevice(Lexer &lexer, SchemaValue &value) {
  constexpr llvm::StringLiteral kAdvice =
      "write one such as \"cpu\" or \"cuda:1\", or 'Device?' for None";
  if (!lexer.isAt(Token::String))
    return lexer.failExpected("a device in quotes", kAdvice);
  value.kind = SchemaValue::Device;
  if (parseString(lexer, value.text))
    return failure();
  auto [name, digits] = StringRef(value.text).split(':');
  uint64_t index = 0;
  bool hasGoodIndex = !digits.getAsInteger(10, index) &&
                      index <= kMaxDeviceIndex &&
                      digits == std::to_string(index);
  if (!isDeviceType(name) || (name != value.text && !hasGoodIndex))
    return lexer.fail(value.offset,
                      "this is no device with an index up to " +
                          Twine(kMaxDeviceIndex),
                      kAdvice);
  return success();
}

static ParseResult parseList(Lexer &lexer, const SchemaType &list,
                             SchemaValue &value) {
  if (lexer.isAt("None"))
    return lexer.fail(value.offset, "a list cannot default to 'None'",
                      "write " + quote(list.str() + "?"));
  const SchemaType &element = list.elements.front();
  SchemaValue::Kind wanted = SchemaValue::None;
  switch (getDefaultKind(element)) {
  case DefaultKind::Bool:
    wanted = SchemaValue::Bool;
    break;
  case DefaultKind::Int:
    wanted = SchemaValue::Int;
    break;
  case DefaultKind::Float:
    wanted = SchemaValue::Float;
    break;
  case DefaultKind::Complex:
    wanted = SchemaValue::Imaginary;
    break;
  default:
    return lexer.fail(value.offset,
                      "only a list of numbers or bools can have a default",
                      "write " + quote(list.str() + "?") + " and 'None'");
  }
  auto parseElement = [&]() -> ParseResult {
    SchemaValue &item = value.elements.emplace_back();
    if (parseConstant(lexer, element, item))
      return failure();
    if (item.kind != wanted)
      return lexer.fail(
          item.offset, "this element is not of the type " + quote(element.name),
          wanted == SchemaValue::Bool ? "write 'True' or 'False'" : "");
    return success();
  };

  value.kind = SchemaValue::List;
  if (lexer.takeIf("["))
    return lexer.expectList("]", parseElement);
  bool isOtherWord =
      lexer.isAt(Token::Word) && !lexer.isAt("True") && !lexer.isAt("False");
  if (!list.size || isOtherWord)
    return lexer.failExpected("'['", "write a list, as in '[1, 1]'");
  if (static_cast<unsigned>(*list.size) > kMaxSchemaRepeats)
    return lexer.fail(value.offset,
                      "one value fills a list of " + Twine(*list.size) +
                          ", over the limit of " + Twine(kMaxSchemaRepeats));
  if (parseElement())
    return failure();
  value.elements.assign(*list.size, SchemaValue(value.elements.front()));
  value.isRepeated = true;
  return success();
}

ParseResult schema::parseDefault(Lexer &lexer, const SchemaType &type,
                                 SchemaValue &value) {
  value.offset = lexer.peek().offset;
  if (type.kind == SchemaType::List)
    return parseList(lexer, type, value);
  switch (getDefaultKind(type)) {
  case DefaultKind::Forbidden:
    return lexer.fail(value.offset,
                      quote(type.str()) + " cannot have a default",
                      "remove it, or write " + quote(type.str() + "?"));
  case DefaultKind::OnlyNone:
    return lexer.expect("None", "this type has no other default");
  case DefaultKind::Device:
    return parseDevice(lexer, value);
  default:
    return parseConstant(lexer, type, value);
  }
}
