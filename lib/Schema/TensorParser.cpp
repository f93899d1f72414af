// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses what a schema says of a tensor's dimensions: names and refinements.

#include "Parser.h"
#include "Vocabulary.h"
#include "named/Rules/Dims.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::schema;

static ParseResult failRank(Lexer &lexer, size_t offset) {
  return lexer.fail(offset, "the rank is over the limit of " + Twine(kMaxRank));
}

static ParseResult parsePatternDim(Lexer &lexer, PatternDim &dim) {
  dim.offset = lexer.peek().offset;
  if (lexer.takeIf(kWildcard)) {
    dim.kind = PatternDim::Any;
  } else if (lexer.takeIf(kEllipsis)) {
    dim.kind = PatternDim::Ellipsis;
  } else {
    bool isVariable = lexer.takeIf("$");
    dim.kind = isVariable ? PatternDim::Variable : PatternDim::Literal;
    if (isVariable)
      return lexer.expectWord("a variable's name", dim.name);
    if (!lexer.isAt(Token::Word))
      return lexer.failExpected(
          "a name, a '$variable', '*' or '...'",
          lexer.isAt(Token::Number)
              ? "for sizes, write a type such as 'Float(2, 3)<N, C>'"
              : "");
    dim.name = lexer.take().text;
  }
  return success();
}

static ParseResult checkUnique(Lexer &lexer, ArrayRef<PatternDim> earlier,
                               const PatternDim &dim) {
  if (dim.kind == PatternDim::Any ||
      llvm::none_of(earlier, [&](const PatternDim &other) {
        return other.kind == dim.kind && other.name == dim.name;
      }))
    return success();
  if (dim.kind == PatternDim::Ellipsis)
    return lexer.fail(dim.offset, "the pattern has '...' twice",
                      "write '*' for each dimension of one of them");
  return lexer.fail(
      dim.offset,
      "the pattern has " +
          quote((dim.kind == PatternDim::Variable ? "$" : "") + dim.name) +
          " twice",
      "a tensor's names differ, so write another name or '*'");
}

ParseResult schema::parsePattern(Lexer &lexer, SchemaType &tensor) {
  size_t offset = lexer.peek().offset;
  std::vector<PatternDim> &dims = tensor.pattern.emplace();
  size_t rank = 0;
  if (lexer.expectList(">", [&]() -> ParseResult {
        PatternDim dim;
        if (parsePatternDim(lexer, dim) || checkUnique(lexer, dims, dim))
          return failure();
        rank += dim.kind != PatternDim::Ellipsis;
        if (rank > kMaxRank)
          return failRank(lexer, dim.offset);
        dims.push_back(std::move(dim));
        return success();
      }))
    return failure();

  if (!tensor.refinement)
    return success();
  size_t numSizes = tensor.refinement->sizes.size();
  bool isOpen = rank < dims.size();
  if (isOpen ? rank <= numSizes : rank == numSizes)
    return success();
  return lexer.fail(offset,
                    "the pattern is for rank " + Twine(rank) +
                        (isOpen ? " or more" : "") +
                        ", but the sizes are for rank " + Twine(numSizes),
                    "write '*' for a size or a name that is not known");
}

static ParseResult parseSize(Lexer &lexer, RefinedSize &size) {
  size.offset = lexer.peek().offset;
  if (lexer.takeIf("*"))
    return success();
  if (!lexer.takeIf("SS")) {
    size.kind = RefinedSize::Static;
    if (!lexer.isAt(Token::Number))
      return lexer.failExpected("a size",
                                "write '*' for one that is not known");
    return lexer.expectCount("a size", INT64_MAX, size.value);
  }
  constexpr llvm::StringLiteral kAdvice = "write a symbol such as 'SS(-2)'";
  size.kind = RefinedSize::Symbol;
  if (lexer.expect("(", kAdvice) || lexer.expect("-", kAdvice) ||
      lexer.expectCount("a symbol", INT64_MAX, size.value))
    return failure();
  if (size.value == 0)
    return lexer.fail(size.offset, "a symbol's number is negative, not 0",
                      kAdvice);
  size.value = -size.value;
  return lexer.expect(")");
}

static ParseResult parseDevice(Lexer &lexer, std::string &device) {
  if (!isDeviceType(lexer.peek().text))
    return lexer.failExpected(
        "a device", "write one such as cpu or cuda:1, without quotes");
  device = lexer.take().text;
  if (!lexer.takeIf(":"))
    return success();
  int64_t index = 0;
  if (lexer.expectCount("a device's index", kMaxDeviceIndex, index))
    return failure();
  device += ":" + std::to_string(index);
  return success();
}

static ParseResult parseOption(Lexer &lexer, TensorRefinement &refinement) {
  Token option = lexer.take();
  auto start = [&](bool isGiven) {
    return isGiven ? lexer.fail(option.offset,
                                quote(option.text) + " is given twice",
                                "remove one of them")
                   : lexer.expect("=");
  };
  if (option.text == "device")
    return failure(start(!refinement.device.empty()) ||
                   parseDevice(lexer, refinement.device));
  if (option.text == "strides") {
    if (start(refinement.strides.has_value()) || lexer.expect("["))
      return failure();
    std::vector<int64_t> &strides = refinement.strides.emplace();
    return lexer.expectList("]", [&] {
      return lexer.expectCount("a stride", INT64_MAX, strides.emplace_back());
    });
  }
  if (option.text != "requires_grad")
    return lexer.fail(option.offset,
                      quote(option.text) + " is no option of a tensor",
                      "write 'strides', 'requires_grad' or 'device'; names "
                      "follow the sizes, as in 'Float(*, *)<N, C>'");
  if (start(refinement.requiresGrad.has_value()))
    return failure();
  if (!lexer.isAt(Token::Number))
    return lexer.failExpected("a number", "write 0 or 1");
  int64_t number = 0;
  if (lexer.expectCount("'requires_grad'", INT32_MAX, number))
    return failure();
  refinement.requiresGrad = number != 0;
  return success();
}

ParseResult schema::parseRefinement(Lexer &lexer,
                                    TensorRefinement &refinement) {
  size_t stridesOffset = 0;
  if (lexer.expectList(")", [&]() -> ParseResult {
        size_t offset = lexer.peek().offset;
        if (lexer.isAt("strides"))
          stridesOffset = offset;
        if (lexer.isAt(Token::Word) && !lexer.isAt("SS"))
          return parseOption(lexer, refinement);
        if (parseSize(lexer, refinement.sizes.emplace_back()))
          return failure();
        if (refinement.requiresGrad.has_value() || !refinement.device.empty())
          return lexer.fail(offset, "a size follows an option",
                            "put the sizes first");
        if (refinement.sizes.size() > kMaxRank)
          return failRank(lexer, offset);
        return success();
      }))
    return failure();
  size_t rank = refinement.sizes.size();
  if (refinement.strides && refinement.strides->size() != rank)
    return lexer.fail(stridesOffset,
                      "the strides are for rank " +
                          Twine(refinement.strides->size()) +
                          ", but the sizes are for rank " + Twine(rank),
                      "write one stride for each size");
  return success();
}
