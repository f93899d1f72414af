// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads an equation, and gives each of its letters an axis.

#include "named/Rules/Einsum.h"

#include "SignatureBuilder.h"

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

  static std::optional<Word> parse(StringRef text) {
    auto [before, after] = text.split(kEllipsis);
    std::string letters = (before + after).str();
    llvm::sort(letters);
    if (!llvm::all_of(letters, llvm::isAlpha) ||
        llvm::adjacent_find(letters) != letters.end())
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

RuleOr<Signature> named::einsumRule(ArrayRef<Dims> operands, StringRef equation,
                                    unsigned numResults) {
  auto refuse = [&](const Twine &reason) {
    return Malformed{("has the equation '" + equation + "', " + reason).str()};
  };
  std::string text = equation.str();
  llvm::erase(text, ' ');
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
    std::optional<Word> word = Word::parse(entry);
    if (!word)
      return refuse("where '" + entry +
                    "' is not distinct letters and at most one '...'");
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
  if (maxCovered && !result.hasEllipsis)
    return refuse("whose result lacks the '...' of an operand");

  SignatureBuilder builder(operands, operands.size());
  for (Key key : result.getKeys(maxCovered)) {
    SmallVector<OperandDim, 2> column = std::exchange(columns[key], {});
    if (column.empty())
      return refuse("where no operand has '" + Twine(char(key)) + "'");
    OperandDim leader = builder.match(column);
    bool isCovered = key < 0;
    if (isCovered)
      builder.checkAlignment(column, leader);
    builder.append(builder.inherit(
        builder.shareAxis(column, AxisKind::Parallel, /*stretch=*/isCovered),
        leader));
  }
  for (const auto &column : llvm::make_second_range(columns)) {
    if (column.empty())
      continue;
    builder.shareAxis(column, AxisKind::Reduced, /*stretch=*/false);
    tieLoosely(builder, column);
  }
  return builder.finish(numResults);
}
