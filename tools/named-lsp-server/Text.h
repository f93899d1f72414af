// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The text of a document, and the two ways to count its columns.

#ifndef NAMED_TOOLS_LSP_TEXT_H
#define NAMED_TOOLS_LSP_TEXT_H

#include "Protocol.h"

#include "llvm/Support/JSON.h"

namespace mlir::named {

namespace json = llvm::json;

/// MLIR counts columns in bytes, and editors in UTF-16 code units. Everything
/// in this tool uses bytes, and is converted on its way in and out.
class Text {
public:
  /// Positions are kept, but a byte-order mark becomes a space, and a lone
  /// carriage return, which MLIR would not count, a line feed.
  explicit Text(llvm::StringRef original);

  llvm::StringRef str() const { return text; }

  /// A position past the end of its line, or of the text, is at that end.
  size_t getOffset(llvm::lsp::Position position) const;
  llvm::lsp::Position getPosition(size_t offset) const;

  enum class Unit : uint8_t { Bytes, UTF16 };

  /// Converts each position in `message` from the other unit, but for those in
  /// another file than `uri`.
  void convert(json::Value &message, Unit to, llvm::StringRef uri) const;

private:
  /// Without its line feed. Empty past the end.
  llvm::StringRef getLine(int line) const;

  std::string text;
  std::vector<size_t> lineStarts = {0};
};

} // namespace mlir::named

#endif // NAMED_TOOLS_LSP_TEXT_H
