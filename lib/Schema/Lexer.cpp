// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Splits a schema into tokens, as TorchScript's lexer does.

#include "Lexer.h"

#include "Vocabulary.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::schema;
using llvm::isDigit;

size_t schema::getCharacterLength(StringRef text) {
  return text.empty()
             ? 0
             : llvm::getUTF8SequenceSize(text.bytes_begin(), text.bytes_end());
}

std::string schema::quote(StringRef text) {
  constexpr size_t kMaxLength = 64;
  return ("'" + text.take_front(kMaxLength) +
          (text.size() > kMaxLength ? "...'" : "'"))
      .str();
}

static bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Drops spaces and comments. Returns whether they hold a line break.
static bool skipSpace(StringRef &text) {
  bool breaksLine = false;
  while (!text.empty()) {
    if (text.front() == '#') {
      text = text.substr(text.find_first_of("\r\n"));
    } else if (llvm::isSpace(text.front())) {
      breaksLine |= text.front() == '\n' || text.front() == '\r';
      text = text.drop_front();
    } else if (!text.consume_front("\\\n") && !text.consume_front("\\\r\n")) {
      break;
    }
  }
  return breaksLine;
}

static size_t measureNumber(StringRef text) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    char c = text[length];
    bool isSign =
        (c == '+' || c == '-') && llvm::toLower(text[length - 1]) == 'e';
    if (!isWordCharacter(c) && c != '.' && !isSign)
      break;
  }
  return length;
}

/// Returns 0 if the string does not end.
static size_t measureString(StringRef text) {
  bool isTriple = text.starts_with("'''") || text.starts_with("\"\"\"");
  StringRef quotes = text.take_front(isTriple ? 3 : 1);
  for (size_t i = quotes.size(); i < text.size(); ++i) {
    if (text.substr(i).starts_with(quotes))
      return i + quotes.size();
    if (text[i] == '\n' && !isTriple)
      break;
    i += text[i] == '\\';
  }
  return 0;
}

static std::pair<Token::Kind, size_t> measureToken(StringRef text) {
  if (text.empty())
    return {Token::End, 0};
  char first = text.front();
  if (isDigit(first) || (first == '.' && text.size() > 1 && isDigit(text[1])))
    return {Token::Number, measureNumber(text)};
  if (isWordCharacter(first))
    return {Token::Word, text.take_while(isWordCharacter).size()};
  if (first == '"' || first == '\'') {
    if (size_t length = measureString(text))
      return {Token::String, length};
    return {Token::UnclosedString, 1};
  }
  for (StringRef symbol : {"->", "..."})
    if (text.starts_with(symbol))
      return {Token::Symbol, symbol.size()};
  return {Token::Symbol, std::max<size_t>(getCharacterLength(text), 1)};
}

Lexer::Lexer(StringRef source) : source(source), rest(source) {
  rest.consume_front(kByteOrderMark);
  take();
}

Token Lexer::take() {
  Token taken = token;
  token.startsLine = skipSpace(rest);
  auto [kind, length] = measureToken(rest);
  token.kind = kind;
  token.text = rest.take_front(length);
  // What is missing at the end belongs right after the last token.
  token.offset = kind == Token::End ? taken.offset + taken.text.size()
                                    : source.size() - rest.size();
  rest = rest.drop_front(length);
  return taken;
}

bool Lexer::takeIf(StringRef text) {
  if (!isAt(text))
    return false;
  take();
  return true;
}

ParseResult Lexer::expect(StringRef text, const Twine &suggestion) {
  if (!takeIf(text))
    return failExpected(quote(text), suggestion);
  return success();
}

ParseResult Lexer::expectWord(const Twine &what, std::string &word) {
  if (!isAt(Token::Word))
    return failExpected(what);
  word = take().text;
  return success();
}

ParseResult Lexer::expectName(const Twine &what, std::string &name) {
  if (isReserved(token.text))
    return fail(token.offset,
                quote(token.text) + " is a Python keyword, and cannot be " +
                    what,
                "write '" + token.text + "_'");
  return expectWord(what, name);
}

ParseResult Lexer::expectCount(const Twine &what, int64_t limit,
                               int64_t &count) {
  if (!isAt(Token::Number) || !llvm::all_of(token.text, isDigit))
    return failExpected(what, "write a whole number, 0 or more");
  if (token.text.getAsInteger(10, count) || count > limit)
    return fail(token.offset,
                "the number " + quote(token.text) + " is too large for " + what,
                "write at most " + Twine(limit));
  take();
  return success();
}

ParseResult Lexer::expectList(StringRef close,
                              function_ref<ParseResult()> item) {
  if (takeIf(close))
    return success();
  while (succeeded(item())) {
    if (takeIf(close))
      return success();
    size_t comma = token.offset;
    if (!takeIf(","))
      return failExpected("',' or " + quote(close));
    if (isAt(close))
      return fail(comma, "a list cannot end in a comma", "remove it");
  }
  return failure();
}

ParseResult Lexer::fail(size_t offset, const Twine &problem,
                        const Twine &suggestion) {
  error.emplace(source, offset, problem.str(), suggestion.str());
  return failure();
}

static std::string describe(const Token &token) {
  if (token.kind == Token::End)
    return "the end of the text";
  if (token.kind == Token::String)
    return "a string";
  if (token.kind == Token::UnclosedString)
    return "a string that is not closed";
  if (llvm::isPrint(token.text.front()))
    return quote(token.text);
  const llvm::UTF8 *begin = token.text.bytes_begin();
  llvm::UTF32 code = 0;
  if (llvm::convertUTF8Sequence(&begin, token.text.bytes_end(), &code,
                                llvm::strictConversion) != llvm::conversionOK)
    return "the byte 0x" + llvm::toHex(token.text);
  return "the character U+" +
         llvm::utohexstr(code, /*LowerCase=*/false, code > 0xFFFF ? 0 : 4);
}

/// Advice on a token that is wrong wherever it stands.
static StringRef adviseOn(const Token &token) {
  if (token.kind == Token::UnclosedString)
    return "add the closing quote";
  if (token.kind != Token::Symbol)
    return "";
  if (!getCharacterLength(token.text) || token.text.front() == '\0')
    return "save the text as UTF-8, not as UTF-16 or in another encoding";
  if (!llvm::isASCII(token.text))
    return "write ASCII outside strings and comments";
  return llvm::StringSwitch<StringRef>(token.text)
      .Case("/", "start a comment with '#'")
      .Case("&", "write the type without 'const' and '&'")
      .Case(";", "remove it")
      .Default("");
}

ParseResult Lexer::failExpected(const Twine &what, const Twine &suggestion) {
  StringRef advice = adviseOn(token);
  return fail(token.offset, "expected " + what + ", found " + describe(token),
              advice.empty() ? suggestion.str() : advice.str());
}

llvm::Error Lexer::takeError() {
  return llvm::make_error<SchemaError>(std::move(*error));
}
