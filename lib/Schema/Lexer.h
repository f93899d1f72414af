// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The tokens of a schema, and the first mistake among them.

#ifndef NAMED_LIB_SCHEMA_LEXER_H
#define NAMED_LIB_SCHEMA_LEXER_H

#include "named/Schema/Schema.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::named::schema {

constexpr llvm::StringLiteral kByteOrderMark = "\xEF\xBB\xBF";

/// The length of the UTF-8 character that starts `text`, or 0 if none does.
size_t getCharacterLength(StringRef text);

/// `text` in quotes, cut short if it is long.
std::string quote(StringRef text);

struct Token {
  enum Kind : uint8_t {
    Word,
    /// All that looks like one number, whether or not it is valid.
    Number,
    /// With its quotes.
    String,
    UnclosedString,
    /// `->`, `...`, or any other one character.
    Symbol,
    End,
  };

  Kind kind = End;
  StringRef text;
  size_t offset = 0;
  /// Whether a line break lies between it and the token before.
  bool startsLine = false;
};

/// A cursor over the tokens. Whatever returns failure has recorded the mistake,
/// and its caller gives up.
class Lexer {
public:
  explicit Lexer(StringRef source);

  const Token &peek() const { return token; }
  bool isAt(StringRef text) const { return token.text == text; }
  bool isAt(Token::Kind kind) const { return token.kind == kind; }

  Token take();
  bool takeIf(StringRef text);
  ParseResult expect(StringRef text, const Twine &suggestion = "");
  /// Takes any word. `what` is its role, as in "an overload name".
  ParseResult expectWord(const Twine &what, std::string &word);
  /// Takes a word that PyTorch does not reserve.
  ParseResult expectName(const Twine &what, std::string &name);
  /// Takes decimal digits whose value is at most `limit`.
  ParseResult expectCount(const Twine &what, int64_t limit, int64_t &count);
  /// Takes items that commas separate, if there are any, and then `close`.
  ParseResult expectList(StringRef close, function_ref<ParseResult()> item);

  ParseResult fail(size_t offset, const Twine &problem,
                   const Twine &suggestion = "");
  /// Fails at the next token, which is not `what`.
  ParseResult failExpected(const Twine &what, const Twine &suggestion = "");
  llvm::Error takeError();

private:
  StringRef source, rest;
  Token token;
  std::optional<SchemaError> error;
};

} // namespace mlir::named::schema

#endif // NAMED_LIB_SCHEMA_LEXER_H
