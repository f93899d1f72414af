// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses types and their alias annotations.

#include "Parser.h"
#include "Vocabulary.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::schema;

namespace {

/// Parses one type. The types inside it each get a parser of their own.
class TypeParser {
public:
  TypeParser(Lexer &lexer, unsigned &numFreshSets, SchemaType &type,
             unsigned depth)
      : lexer(lexer), numFreshSets(numFreshSets), type(type), depth(depth) {}

  ParseResult parse();

private:
  ParseResult parseHead();
  ParseResult parseTensor();
  ParseResult parseClass();
  ParseResult parseContainer(StringRef name);
  ParseResult parseElements();
  ParseResult parseSuffixes();
  ParseResult parseListSize();
  ParseResult parseAlias();
  ParseResult parseAliasSets(std::vector<std::string> &sets, std::string &text);
  /// Makes the type so far the element of a list or an optional.
  ParseResult wrap(SchemaType::Kind kind);
  ParseResult checkNesting();

  Lexer &lexer;
  unsigned &numFreshSets;
  SchemaType &type;
  /// How many types are known to lie around this one.
  unsigned depth;
  /// The longest chain of types from this one inwards.
  unsigned height = 1;
};

} // namespace

ParseResult TypeParser::parse() {
  type.offset = lexer.peek().offset;
  if (checkNesting() || parseHead() || parseSuffixes())
    return failure();
  if (lexer.isAt("<"))
    return lexer.fail(lexer.peek().offset,
                      "only a tensor has a name pattern, and only one",
                      "put it right after 'Tensor', as in 'Tensor<N, C>[]'");
  bool isSuffixed =
      type.kind == SchemaType::Optional || type.kind == SchemaType::List;
  if (lexer.isAt("!") || (lexer.isAt("(") && isSuffixed))
    return lexer.fail(lexer.peek().offset,
                      "an alias annotation cannot stand here",
                      "write one, as in 'Tensor(a!)?' or 'Tensor!'");
  return success();
}

ParseResult TypeParser::checkNesting() {
  if (depth + height <= kMaxSchemaNesting)
    return success();
  return lexer.fail(lexer.peek().offset,
                    "types are nested deeper than the limit of " +
                        Twine(kMaxSchemaNesting));
}

ParseResult TypeParser::parseHead() {
  if (lexer.takeIf("(")) {
    type.kind = SchemaType::Tuple;
    return parseElements();
  }
  if (!lexer.isAt(Token::Word))
    return lexer.failExpected("a type");
  StringRef word = lexer.take().text;
  if (word == "Tensor")
    return parseTensor();
  if (word == "__torch__")
    return parseClass();
  if (isElementType(word)) {
    if (!lexer.takeIf("(")) {
      std::string asTensor = ("'" + word + "(*, *)").str();
      return lexer.fail(type.offset, quote(word) + " is no type without sizes",
                        lexer.isAt("<")
                            ? "write them first, as in " + asTensor + "<N, C>'"
                            : suggestType(word) + "; " + asTensor +
                                  "' is a tensor");
    }
    type.refinement = TensorRefinement{word.str()};
    return failure(parseRefinement(lexer, *type.refinement) || parseTensor());
  }

  type.kind = llvm::StringSwitch<SchemaType::Kind>(word)
                  .Case("Future", SchemaType::Future)
                  .Case("Await", SchemaType::Await)
                  .Case("RRef", SchemaType::RRef)
                  .Case("Dict", SchemaType::Dict)
                  .Case("Union", SchemaType::Union)
                  .Default(SchemaType::Base);
  if (type.kind != SchemaType::Base)
    return parseContainer(word);
  if (!findBaseType(word)) {
    if (!llvm::isLower(word.front()) || isReserved(word) || word == "double" ||
        word == "int64_t")
      return lexer.fail(type.offset, quote(word) + " is not a type",
                        suggestType(word));
    type.kind = SchemaType::Variable;
  }
  type.name = word;
  return parseAlias();
}

/// The pattern and the annotation come in either order.
ParseResult TypeParser::parseTensor() {
  bool isPatternFirst = lexer.takeIf("<");
  if ((isPatternFirst && parsePattern(lexer, type)) || parseAlias())
    return failure();
  if (!isPatternFirst && lexer.takeIf("<"))
    return parsePattern(lexer, type);
  return success();
}

ParseResult TypeParser::parseClass() {
  constexpr llvm::StringLiteral kAdvice =
      "write '__torch__.torch.classes.NAMESPACE.CLASS'";
  for (StringRef part : {".", "torch", ".", "classes", "."})
    if (lexer.expect(part, kAdvice))
      return failure();
  std::string space, name;
  if (lexer.expectName("a namespace", space) || lexer.expect(".", kAdvice) ||
      lexer.expectName("a class's name", name))
    return failure();
  type.kind = SchemaType::Class;
  type.name = "__torch__.torch.classes." + space + "." + name;
  return success();
}

static bool isDictKey(const SchemaType &type) {
  return type.kind == SchemaType::Tensor ||
         (type.kind == SchemaType::Base && findBaseType(type.name)->isDictKey);
}

ParseResult TypeParser::parseContainer(StringRef name) {
  bool isDict = type.kind == SchemaType::Dict;
  bool isUnion = type.kind == SchemaType::Union;
  size_t wanted = isDict || isUnion ? 2 : 1;
  std::string advice =
      ("write '" + name + (wanted == 2 ? "(str, Tensor)'" : "(Tensor)'")).str();
  if (lexer.expect("(", advice) || parseElements())
    return failure();
  size_t found = type.elements.size();
  if (isUnion ? found < wanted : found != wanted)
    return lexer.fail(type.offset,
                      quote(name) + " takes " +
                          (wanted == 2 ? "two types" : "one type") +
                          (isUnion ? " or more" : "") + ", not " + Twine(found),
                      advice);
  if (isDict && !isDictKey(type.elements.front()))
    return lexer.fail(
        type.elements.front().offset,
        quote(type.elements.front().str()) + " cannot be the key of a 'Dict'",
        "write 'str', 'int', 'float', 'complex', 'bool', 'Device' or 'Tensor'");
  if (isDict || isUnion)
    return parseAlias();
  return success();
}

ParseResult TypeParser::parseElements() {
  return lexer.expectList(")", [&] {
    TypeParser inner(lexer, numFreshSets, type.elements.emplace_back(),
                     depth + 1);
    ParseResult result = inner.parse();
    height = std::max(height, inner.height + 1);
    return result;
  });
}

ParseResult TypeParser::wrap(SchemaType::Kind kind) {
  ++height;
  if (checkNesting())
    return failure();
  lexer.take();
  SchemaType outer{kind};
  outer.offset = type.offset;
  outer.elements.push_back(std::move(type));
  type = std::move(outer);
  return success();
}

ParseResult TypeParser::parseSuffixes() {
  while (true) {
    if (lexer.isAt("?")) {
      if (wrap(SchemaType::Optional))
        return failure();
      continue;
    }
    if (!lexer.isAt("["))
      return success();
    if (wrap(SchemaType::List))
      return failure();
    if (!lexer.takeIf("]"))
      return parseListSize();
    if (parseAlias())
      return failure();
  }
}

ParseResult TypeParser::parseListSize() {
  size_t offset = lexer.peek().offset;
  if (!lexer.isAt(Token::Number))
    return lexer.failExpected("']' or a list's size",
                              "write 'T[]' or 'T[2]' for a list of T");
  int64_t size = 0;
  if (lexer.expectCount("a list's size", INT32_MAX, size) ||
      lexer.expect("]") || parseAlias())
    return failure();
  type.size = size;
  if (lexer.isAt("?") && wrap(SchemaType::Optional))
    return failure();
  if (depth > 0 || lexer.isAt("[") || lexer.isAt("?"))
    return lexer.fail(offset, "a list inside another type cannot have a size",
                      "write '[]'");
  return success();
}

ParseResult TypeParser::parseAlias() {
  if (lexer.takeIf("!")) {
    std::string fresh = "$" + std::to_string(numFreshSets++);
    type.alias = SchemaAlias{{fresh}, {}, /*isWrite=*/true, "!"};
    return success();
  }
  if (!lexer.takeIf("("))
    return success();
  SchemaAlias &alias = type.alias.emplace();
  alias.text = "(";
  if (parseAliasSets(alias.before, alias.text))
    return failure();
  alias.isWrite = lexer.takeIf("!");
  alias.text += alias.isWrite ? "!" : "";
  if (lexer.takeIf("->")) {
    alias.text += " -> ";
    if (parseAliasSets(alias.after, alias.text))
      return failure();
  } else {
    alias.after = alias.before;
  }
  alias.text += ")";
  return lexer.expect(")", "write an annotation such as '(a! -> a|b)'");
}

ParseResult TypeParser::parseAliasSets(std::vector<std::string> &sets,
                                       std::string &text) {
  do {
    if (lexer.takeIf("*")) {
      sets.emplace_back("*");
    } else if (!lexer.isAt(Token::Word)) {
      return lexer.failExpected(
          "an alias set", lexer.isAt(Token::Number)
                              ? "for sizes, write a type such as 'Float(2, 3)'"
                              : "write an annotation such as '(a)' or '(a!)'");
    } else if (!sets.empty() && sets.back() == "*") {
      return lexer.fail(lexer.peek().offset, "an alias set follows '*'",
                        "put '*' last");
    } else if (lexer.expectName("an alias set", sets.emplace_back())) {
      return failure();
    }
  } while (lexer.takeIf("|"));
  text += llvm::join(sets, "|");
  llvm::sort(sets);
  sets.erase(llvm::unique(sets), sets.end());
  return success();
}

ParseResult schema::parseType(Lexer &lexer, unsigned &numFreshSets,
                              SchemaType &type) {
  return TypeParser(lexer, numFreshSets, type, /*depth=*/0).parse();
}
