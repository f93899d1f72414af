// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads an equation, and gives each of its letters an axis.

#include "named/Rules/Einsum.h"

#include "named/Rules/SignatureBuilder.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

namespace {
/// A letter or, if negative, a position under the ellipsis, from its end.
using Key = int;

struct Word {
  StringRef before, after;
  bool hasEllipsis = false;

  static std::optional<Word> parse(StringRef text, bool mayRepeat) {
    auto [before, after] = text.split(kEllipsis);
    std::string letters = (before + after).str();
    llvm::sort(letters);
    if (!llvm::all_of(letters, llvm::isAlpha) ||
        (!mayRepeat &&
         std::adjacent_find(letters.begin(), letters.end()) != letters.end()))
      return std::nullopt;
    return Word{before, after, letters.size() != text.size()};
  }

  unsigned getNumLetters() const { return before.size() + after.size(); }

  SmallVector<Key> getKeys(unsigned numCovered) const {
    SmallVector<Key> keys(before.begin(), before.end());
    llvm::append_range(keys, llvm::seq<Key>(-Key(numCovered), 0));
    llvm::append_range(keys, after);
    return keys;
  }
};
} // namespace

/// Each named dimension is compared with the first that has a name.
static void tieLoosely(SignatureBuilder &builder, ArrayRef<OperandDim> column) {
  const OperandDim *named = llvm::find_if(
      column, [&](OperandDim dim) { return builder.get(dim).name; });
  OperandDim leader = named == column.end() ? column.front() : *named;
  for (OperandDim dim : column)
    if (!(dim == leader))
      builder.signature.ties.push_back({leader, dim, /*loose=*/true});
}

/// The result of an equation that has only `inputs`.
static std::string findImplicitResult(StringRef inputs) {
  std::string letters;
  for (char letter : inputs)
    if (llvm::isAlpha(letter) && inputs.count(letter) == 1)
      letters += letter;
  llvm::sort(letters);
  return kEllipsis.str() + letters;
}

/// A diagonal needs a square, so a size 1 does not broadcast within an operand.
static bool mayBroadcast(const SignatureBuilder &builder,
                         ArrayRef<OperandDim> column) {
  auto isUnit = [&](OperandDim dim) { return builder.get(dim).size == 1; };
  return std::adjacent_find(
             column.begin(), column.end(), [&](OperandDim a, OperandDim b) {
               return a.operand == b.operand && isUnit(a) != isUnit(b);
             }) == column.end();
}

/// `isContraction` chooses `einsumProductRule` over `einsumRule`.
static RuleOr<Signature> applyEquation(ArrayRef<Dims> operands,
                                       StringRef equation, unsigned numResults,
                                       bool isContraction) {
  auto refuse = [&](const Twine &reason) {
    return Malformed{("has the equation '" + equation + "', " + reason).str()};
  };
  std::string text = equation.str();
  llvm::erase(text, ' ');
  if (isContraction && !StringRef(text).contains("->"))
    text += "->" + findImplicitResult(text);
  if (StringRef(text).count("->") != 1)
    return refuse("which needs one '->'");
  auto [inputs, output] = StringRef(text).split("->");
  SmallVector<StringRef> texts;
  inputs.split(texts, ',');
  if (texts.size() != operands.size())
    return refuse("which is for " + Twine(texts.size()) + " operands, not " +
                  Twine(operands.size()));
  texts.push_back(output);
  SmallVector<Word> words;
  for (StringRef entry : texts) {
    bool mayRepeat = isContraction && words.size() < operands.size();
    std::optional<Word> word = Word::parse(entry, mayRepeat);
    if (!word)
      return refuse("where '" + entry + "' is not " +
                    (mayRepeat ? "" : "distinct ") +
                    "letters and at most one '...'");
    words.push_back(*word);
  }
  Word result = words.pop_back_val();

  llvm::MapVector<Key, SmallVector<OperandDim, 2>> columns;
  unsigned maxCovered = 0;
  for (auto [operand, word, dims] : llvm::enumerate(words, operands)) {
    unsigned numLetters = word.getNumLetters();
    if (word.hasEllipsis ? dims.size() < numLetters : dims.size() != numLetters)
      return BadRank{unsigned(operand),
                     llvm::formatv("'{0}' needs rank {1}{2}", texts[operand],
                                   numLetters,
                                   word.hasEllipsis ? " or more" : "")};
    unsigned numCovered = dims.size() - numLetters;
    maxCovered = std::max(maxCovered, numCovered);
    for (auto [dim, key] : llvm::enumerate(word.getKeys(numCovered)))
      columns[key].push_back({unsigned(operand), unsigned(dim)});
  }
  if (maxCovered && !result.hasEllipsis && !isContraction)
    return refuse("whose result lacks the '...' of an operand");

  SignatureBuilder builder(operands, operands.size());
  auto unify = [&](Key key, ArrayRef<OperandDim> column, AxisKind kind) {
    OperandDim leader = builder.match(column);
    bool isCovered = key < 0;
    if (isCovered)
      builder.checkAlignment(column, leader);
    bool broadcast =
        isCovered || (isContraction && mayBroadcast(builder, column));
    return builder.inherit(builder.shareAxis(column, kind, broadcast), leader);
  };
  for (Key key : result.getKeys(result.hasEllipsis ? maxCovered : 0)) {
    SmallVector<OperandDim, 2> column = std::exchange(columns[key], {});
    if (column.empty())
      return refuse("where no operand has '" + Twine(char(key)) + "'");
    builder.append(unify(key, column, AxisKind::Parallel));
  }
  for (const auto &[key, column] : columns) {
    if (column.empty())
      continue;
    if (isContraction) {
      unify(key, column, AxisKind::Reduced);
    } else {
      builder.shareAxis(column, AxisKind::Reduced);
      tieLoosely(builder, column);
    }
  }
  return builder.finish(numResults);
}

RuleOr<Signature> named::einsumRule(ArrayRef<Dims> operands, StringRef equation,
                                    unsigned numResults) {
  return applyEquation(operands, equation, numResults, /*isContraction=*/false);
}

RuleOr<Signature> named::einsumProductRule(ArrayRef<Dims> operands,
                                           StringRef equation) {
  return applyEquation(operands, equation, 1, /*isContraction=*/true);
}
