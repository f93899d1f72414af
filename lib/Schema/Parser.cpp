// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses a schema's name, arguments and results, and files of schemas.

#include "Parser.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::schema;

namespace {

class SchemaParser {
public:
  SchemaParser(Lexer &lexer, Schema &schema) : lexer(lexer), schema(schema) {}

  ParseResult parse();

private:
  ParseResult parseName();
  ParseResult parseArgument();
  ParseResult parseResults();
  ParseResult parseResult(bool isInParentheses);
  /// Parses what follows a `(`: items, of which the last may be `...`.
  ParseResult parseVariadic(bool &isVariadic, function_ref<ParseResult()> item);

  Lexer &lexer;
  Schema &schema;
  unsigned numFreshSets = 0;
  bool isPastStar = false;
  /// The position of the first argument with a default.
  std::optional<size_t> firstDefault;
};

} // namespace

ParseResult SchemaParser::parse() {
  if (parseName() ||
      lexer.expect("(", "write 'namespace::name.overload(arguments)'") ||
      parseVariadic(schema.isVararg, [&] { return parseArgument(); }))
    return failure();
  if (schema.isVararg && firstDefault) {
    const SchemaArgument &argument = schema.arguments[*firstDefault];
    return lexer.fail(argument.defaultValue->offset,
                      "argument " + quote(argument.name) +
                          " has a default, but the arguments end in '...'",
                      "remove one of the two");
  }
  return parseResults();
}

ParseResult SchemaParser::parseName() {
  // Unlike PyTorch we take keywords here, for ops such as `stablehlo::and`.
  schema.offset = lexer.peek().offset;
  if (lexer.expectWord("an operator's name", schema.name))
    return failure();
  if (lexer.takeIf(":")) {
    std::string name;
    if (lexer.expect(":", "write '::' after a namespace") ||
        lexer.expectWord("an operator's name", name))
      return failure();
    schema.name += "::" + name;
  }
  if (!lexer.takeIf("."))
    return success();
  size_t offset = lexer.peek().offset;
  if (lexer.expectWord("an overload name", schema.overload))
    return failure();
  if (schema.overload == "default")
    return lexer.fail(offset, "'default' cannot be an overload name",
                      "leave it out, which gives the default overload");
  if (StringRef(schema.overload).starts_with("__"))
    return lexer.fail(offset, "an overload name cannot start with '__'",
                      "remove the underscores");
  return success();
}

ParseResult SchemaParser::parseVariadic(bool &isVariadic,
                                        function_ref<ParseResult()> item) {
  return lexer.expectList(")", [&]() -> ParseResult {
    if (!lexer.isAt("..."))
      return item();
    size_t offset = lexer.take().offset;
    isVariadic = true;
    if (lexer.isAt(","))
      return lexer.fail(offset, "'...' is not last", "move it to the end");
    return success();
  });
}

ParseResult SchemaParser::parseArgument() {
  if (lexer.takeIf("*")) {
    isPastStar = true;
    if (lexer.isAt(Token::Word))
      return lexer.failExpected("',' after '*'",
                                "write '...' for any number of arguments");
    return success();
  }
  SchemaArgument &argument = schema.arguments.emplace_back();
  argument.isKeywordOnly = isPastStar;
  if (parseType(lexer, numFreshSets, argument.type))
    return failure();
  argument.offset = lexer.peek().offset;
  if (!lexer.isAt(Token::Word))
    return lexer.failExpected(
        "an argument's name",
        "write a type without a namespace and then a name, as in 'Tensor x'");
  if (lexer.expectName("an argument's name", argument.name))
    return failure();

  if (lexer.takeIf("=")) {
    firstDefault = firstDefault.value_or(schema.arguments.size() - 1);
    return parseDefault(lexer, argument.type, argument.defaultValue.emplace());
  }
  // PyTorch excuses lists, whose defaults its old models did not save.
  if (firstDefault && !isPastStar && argument.type.kind != SchemaType::List)
    return lexer.fail(
        argument.offset,
        "argument " + quote(argument.name) + " has no default, but follows " +
            quote(schema.arguments[*firstDefault].name) + ", which has one",
        "give it a default, or put '*' before it");
  return success();
}

ParseResult SchemaParser::parseResults() {
  if (lexer.expect("->", "write the results, or '-> ()' for none"))
    return failure();
  if (lexer.takeIf("("))
    return parseVariadic(schema.isVarret, [&] { return parseResult(true); });
  schema.isVarret = lexer.takeIf("...");
  if (schema.isVarret)
    return success();
  return parseResult(false);
}

ParseResult SchemaParser::parseResult(bool isInParentheses) {
  SchemaArgument &result = schema.returns.emplace_back();
  result.offset = lexer.peek().offset;
  if (parseType(lexer, numFreshSets, result.type))
    return failure();
  // A word on the next line starts the next schema.
  if (lexer.isAt(Token::Word) &&
      (isInParentheses || !lexer.peek().startsLine)) {
    result.offset = lexer.peek().offset;
    if (lexer.expectName("a result's name", result.name))
      return failure();
  }
  if (lexer.isAt("="))
    return lexer.fail(lexer.peek().offset, "a result cannot have a default",
                      "remove it");
  return success();
}

/// Parses a schema, which ends the text or, if `mayContinue`, a line.
static ParseResult parseToEnd(Lexer &lexer, Schema &schema, bool mayContinue) {
  if (SchemaParser(lexer, schema).parse())
    return failure();
  if (lexer.isAt(Token::End) || (mayContinue && lexer.peek().startsLine))
    return success();
  StringRef suggestion;
  if (lexer.isAt(",") || lexer.isAt("[") || lexer.isAt("?"))
    suggestion = "put parentheses around all the results";
  else if (lexer.isAt(Token::Word))
    suggestion = mayContinue ? "start each schema on a new line"
                             : "give one schema at a time";
  return lexer.failExpected("the end of the schema", suggestion);
}

llvm::Expected<Schema> named::parseSchema(StringRef text) {
  Lexer lexer(text);
  Schema schema;
  if (parseToEnd(lexer, schema, /*mayContinue=*/false))
    return lexer.takeError();
  return schema;
}

llvm::Expected<std::vector<Schema>> named::parseSchemas(StringRef text) {
  Lexer lexer(text);
  std::vector<Schema> schemas;
  while (!lexer.isAt(Token::End))
    if (parseToEnd(lexer, schemas.emplace_back(), /*mayContinue=*/true))
      return lexer.takeError();
  return schemas;
}
