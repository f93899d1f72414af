// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shows where in a schema's text a mistake lies.

#include "Lexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::named;

/// The most characters that an excerpt has on each side of the mistake.
constexpr size_t kContext = 100;
constexpr llvm::StringLiteral kLineBreaks = "\r\n";

char SchemaError::ID;

/// Takes one character, or one byte if that starts none.
static StringRef takeCharacter(StringRef &text) {
  StringRef character =
      text.take_front(std::max<size_t>(schema::getCharacterLength(text), 1));
  text = text.drop_front(character.size());
  return character;
}

/// Moves up to `kContext` characters from `text` to `shown`, leaving out what a
/// terminal would act on. Returns the width that they take.
static size_t show(StringRef &text, std::string &shown) {
  size_t total = 0;
  for (size_t count = 0; count < kContext && !text.empty(); ++count) {
    StringRef character = takeCharacter(text);
    int width = schema::getCharacterLength(character)
                    ? llvm::sys::unicode::columnWidthUTF8(character)
                    : -1;
    shown += width >= 0 ? character : character == "\t" ? " " : "?";
    total += width >= 0 ? width : 1;
  }
  return total;
}

SchemaError::SchemaError(StringRef text, size_t offset, std::string problem,
                         std::string suggestion)
    : offset(offset), problem(std::move(problem)),
      suggestion(std::move(suggestion)) {
  StringRef before = text.take_front(offset), after = text.substr(offset);
  if (!before.consume_front(schema::kByteOrderMark) && before.empty())
    after.consume_front(schema::kByteOrderMark);
  line += before.count('\n') + before.count('\r') - before.count("\r\n");
  hasManyLines = text.rtrim().find_first_of(kLineBreaks) != StringRef::npos;
  // `npos + 1` is 0.
  before = before.substr(before.find_last_of(kLineBreaks) + 1);
  after = after.take_front(after.find_first_of(kLineBreaks));
  for (StringRef rest = before; !rest.empty(); takeCharacter(rest))
    ++column;

  for (size_t left = column - 1; left > kContext; --left)
    takeCharacter(before);
  excerpt = column - 1 > kContext ? "  ..." : "  ";
  size_t indent = excerpt.size();
  indent += show(before, excerpt);
  show(after, excerpt);
  excerpt += after.empty() ? "\n" : "...\n";
  excerpt.append(indent, ' ') += '^';
}

void SchemaError::log(raw_ostream &os) const {
  if (hasManyLines)
    os << "line " << line << ", ";
  os << "column " << column << ": " << problem;
  if (!suggestion.empty())
    os << "; " << suggestion;
  os << '\n' << excerpt;
}

std::error_code SchemaError::convertToErrorCode() const {
  return std::make_error_code(std::errc::invalid_argument);
}
