// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "IteratorTypes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace {
/// What an attribute would mean to those parsers.
struct Summary {
  bool isString = false;
  /// In an array, the first entry that is no string.
  const char *badEntry = nullptr;
  /// In a dictionary, the `badEntry` of its `iterator_types`.
  const char *badIteratorType = nullptr;
};

class Scanner {
public:
  explicit Scanner(StringRef text) : rest(text) { advance(); }
  const char *run();

private:
  void advance();
  Summary readAttribute();
  /// Moves to the next comma or closing bracket of the current list.
  void skipEntry();

  StringRef token, rest;
  StringMap<Summary> aliases;
};
} // namespace

void Scanner::advance() {
  while ((rest = rest.ltrim(StringRef(" \t\r\n\0", 5))).starts_with("//"))
    rest = rest.substr(rest.find_first_of("\r\n"));
  size_t length = 1;
  if (rest.starts_with('"')) {
    while (length < rest.size() && rest[length] != '"' && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    ++length;
  } else if (!rest.empty() &&
             (isAlnum(rest[0]) || StringRef("_#!%@^").contains(rest[0]))) {
    length = rest.find_if_not(
        [isName = !isAlnum(rest[0])](char c) {
          return isAlnum(c) || StringRef("_$.").contains(c) ||
                 (isName && c == '-');
        },
        1);
  }
  token = rest.take_front(length);
  rest = rest.substr(length);
}

void Scanner::skipEntry() {
  for (size_t depth = 0; !token.empty(); advance()) {
    bool closes = StringRef(")]}").contains(token[0]);
    if (depth == 0 && (closes || token == ","))
      return;
    depth += StringRef("([{").contains(token[0]);
    depth -= closes;
  }
}

/// Reads all of an array or a dictionary, and the first token of anything else.
Summary Scanner::readAttribute() {
  StringRef first = token;
  advance();
  if (first != "[" && first != "{")
    return first.starts_with('"') ? Summary{true} : aliases.lookup(first);
  Summary summary;
  while (!token.empty() && !StringRef(")]}").contains(token[0])) {
    const char *start = token.data();
    if (first == "[") {
      if (!readAttribute().isString && !summary.badEntry)
        summary.badEntry = start;
    } else if (token.trim('"') == "iterator_types") {
      advance();
      if (token == "=") {
        advance();
        summary.badIteratorType = readAttribute().badEntry;
      }
    }
    skipEntry();
    if (token == ",")
      advance();
  }
  advance();
  return summary;
}

const char *Scanner::run() {
  while (!token.empty()) {
    StringRef word = token;
    advance();
    if (word.starts_with('#') && token == "=") {
      advance();
      Summary summary = readAttribute();
      aliases[word] = summary;
    } else if (word == "linalg.generic" || word == "vector.contract") {
      if (const char *bad = readAttribute().badIteratorType)
        return bad;
    }
  }
  return nullptr;
}

std::optional<size_t> mlir::named::findBadIteratorType(StringRef text) {
  const char *bad =
      text.contains("iterator_types") ? Scanner(text).run() : nullptr;
  return bad ? std::optional<size_t>(bad - text.data()) : std::nullopt;
}
