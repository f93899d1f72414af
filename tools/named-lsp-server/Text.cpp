// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Positions in a document.

#include "Text.h"

#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using mlir::named::Text;

Text::Text(StringRef original) {
  text = original.consume_front("\xEF\xBB\xBF") ? " " : "";
  text += original;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    if (text[offset] == '\r' && text[offset + 1] != '\n')
      text[offset] = '\n';
    if (text[offset] == '\n')
      lineStarts.push_back(offset + 1);
  }
}

StringRef Text::getLine(int line) const {
  if (size_t(line) >= lineStarts.size())
    return str().take_back(0);
  bool isLast = size_t(line) + 1 == lineStarts.size();
  return str().slice(lineStarts[line],
                     isLast ? text.size() : lineStarts[line + 1] - 1);
}

size_t Text::getOffset(lsp::Position position) const {
  return getLine(position.line).take_front(position.character).end() -
         text.data();
}

lsp::Position Text::getPosition(size_t offset) const {
  auto start = std::prev(upper_bound(lineStarts, offset));
  return {int(start - lineStarts.begin()), int(offset - *start)};
}

static int convertColumn(StringRef line, int column, Text::Unit to) {
  bool isToBytes = to == Text::Unit::Bytes;
  int bytes = 0, units = 0;
  while (size_t(bytes) < line.size() && (isToBytes ? units : bytes) < column) {
    int length = getNumBytesForUTF8(line[bytes]);
    bytes += length;
    units += length == 4 ? 2 : 1;
  }
  return isToBytes ? bytes : units;
}

void Text::convert(json::Value &message, Unit to, StringRef uri) const {
  if (json::Array *array = message.getAsArray())
    for (json::Value &element : *array)
      convert(element, to, uri);
  json::Object *object = message.getAsObject();
  if (!object || object->getString("uri").value_or(uri) != uri)
    return;
  if (object->get("character")) {
    lsp::Position position;
    json::Path::Root root;
    if (fromJSON(message, position, root))
      (*object)["character"] =
          convertColumn(getLine(position.line), position.character, to);
    return;
  }
  for (auto &member : *object)
    convert(member.second, to, uri);
}
