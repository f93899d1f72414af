// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CustomDirectives.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>
#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::named;

bool named::isEntry(Attribute attr, unsigned allowed) {
  if (auto position = dyn_cast_if_present<IntegerAttr>(attr))
    return (allowed & kDim) && position.getType().isSignlessInteger(64);
  auto text = dyn_cast_if_present<StringAttr>(attr);
  if (!text || !isa<NoneType>(text.getType()))
    return false;
  if (text == kWildcard)
    return allowed & kName;
  if (text == kEllipsis)
    return allowed & kRest;
  return isValidName(text);
}

bool named::isDimPair(Attribute attr) {
  auto pair = dyn_cast_if_present<ArrayAttr>(attr);
  if (!pair)
    return isEntry(attr, kDim);
  return pair.size() == 2 && isEntry(pair[0], kDim) && isEntry(pair[1], kDim);
}

LogicalResult named::verifyChoice(Operation *op, StringRef name,
                                  ArrayRef<StringRef> choices) {
  auto given = op->getAttrOfType<StringAttr>(name);
  if (llvm::is_contained(choices, given.strref()))
    return success();
  return op->emitOpError("needs the '")
         << name << "' \"" << llvm::join(choices.drop_back(), "\", \"")
         << "\" or \"" << choices.back() << "\", but has " << given;
}

SmallVector<DimRef> named::toRefs(ArrayAttr dims) {
  return llvm::map_to_vector(dims, DimRef::from);
}

std::optional<SmallVector<DimRef>> named::toOptionalRefs(ArrayAttr dims) {
  return dims ? std::optional(toRefs(dims)) : std::nullopt;
}

SmallVector<StringAttr> named::toNames(ArrayAttr names) {
  return llvm::to_vector(names.getAsRange<StringAttr>());
}

SmallVector<DimPair> named::toPairs(ArrayAttr pairs) {
  if (!pairs)
    return {};
  return llvm::map_to_vector(pairs, [](Attribute attr) -> DimPair {
    if (auto pair = dyn_cast<ArrayAttr>(attr))
      return {DimRef::from(pair[0]), DimRef::from(pair[1])};
    return {DimRef::from(attr), std::nullopt};
  });
}

//===----------------------------------------------------------------------===//
// Names and positions
//===----------------------------------------------------------------------===//

/// Parses an integer that fits an i64 as a signed value. `parseInteger` alone
/// would also take those that fit it unsigned.
static ParseResult parseSigned(AsmParser &parser, int64_t &value) {
  SMLoc loc = parser.getCurrentLocation();
  APInt wide;
  if (parser.parseInteger(wide))
    return failure();
  if (!wide.isSignedIntN(64) || ShapedType::isDynamic(wide.getSExtValue()))
    return parser.emitError(loc, "integer value too large");
  value = wide.getSExtValue();
  return success();
}

ParseResult named::parseEntry(AsmParser &parser, StringAttr &entry) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef text;
  if (succeeded(parser.parseOptionalKeyword(&text))) {
    if (!isValidName(text))
      return parser.emitError(loc, "'")
             << text << "' is not a name, which has only letters, digits and _";
  } else if (succeeded(parser.parseOptionalStar())) {
    text = kWildcard;
  } else if (succeeded(parser.parseOptionalEllipsis())) {
    text = kEllipsis;
  } else {
    return parser.emitError(
        loc, "expected a name, which is an ASCII identifier without quotes");
  }
  entry = parser.getBuilder().getStringAttr(text);
  return success();
}

ParseResult named::parseEntry(AsmParser &parser, Attribute &entry) {
  // `true` and `false` are names, but would also parse as integers.
  char next = *parser.getCurrentLocation().getPointer();
  if (next != '-' && !llvm::isDigit(next)) {
    StringAttr name;
    ParseResult result = parseEntry(parser, name);
    entry = name;
    return result;
  }
  int64_t position = 0;
  ParseResult result = parseSigned(parser, position);
  entry = parser.getBuilder().getI64IntegerAttr(position);
  return result;
}

void named::printEntry(AsmPrinter &printer, Operation *, Attribute entry) {
  if (auto text = dyn_cast<StringAttr>(entry))
    printer << text.getValue();
  else
    printer << cast<IntegerAttr>(entry).getInt();
}

static ParseResult
parseList(AsmParser &parser, ArrayAttr &list,
          function_ref<ParseResult(Attribute &)> parseElement) {
  SmallVector<Attribute> elements;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parseElement(elements.emplace_back());
      }))
    return failure();
  list = parser.getBuilder().getArrayAttr(elements);
  return success();
}

static void printList(AsmPrinter &printer, size_t size,
                      function_ref<void(size_t)> printElement) {
  printer << '[';
  llvm::interleaveComma(llvm::seq(size), printer, printElement);
  printer << ']';
}

ParseResult named::parseEntries(AsmParser &parser, ArrayAttr &entries) {
  return parseList(parser, entries,
                   [&](Attribute &entry) { return parseEntry(parser, entry); });
}

void named::printEntries(AsmPrinter &printer, Operation *op,
                         ArrayAttr entries) {
  printList(printer, entries.size(),
            [&](size_t index) { printEntry(printer, op, entries[index]); });
}

ParseResult named::parseOptionalEntries(AsmParser &parser, ArrayAttr &entries) {
  if (*parser.getCurrentLocation().getPointer() != '[')
    return success();
  return parseEntries(parser, entries);
}

void named::printOptionalEntries(AsmPrinter &printer, Operation *op,
                                 ArrayAttr entries) {
  if (!entries)
    return;
  printer << ' ';
  printEntries(printer, op, entries);
}

ParseResult named::parseRenaming(AsmParser &parser, ArrayAttr &dims,
                                 ArrayAttr &names) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Attribute> from;
  if (parseList(parser, names, [&](Attribute &entry) -> ParseResult {
        if (parseEntry(parser, entry))
          return failure();
        if (failed(parser.parseOptionalArrow()))
          return success();
        from.push_back(entry);
        return parseEntry(parser, entry);
      }))
    return failure();
  if (from.empty())
    return success();
  if (from.size() != names.size())
    return parser.emitError(
        loc, "expected either names or 'OLD -> NEW' pairs, but not both");
  dims = parser.getBuilder().getArrayAttr(from);
  return success();
}

void named::printRenaming(AsmPrinter &printer, Operation *op, ArrayAttr dims,
                          ArrayAttr names) {
  printList(printer, names.size(), [&](size_t index) {
    if (dims) {
      printEntry(printer, op, dims[index]);
      printer << " -> ";
    }
    printEntry(printer, op, names[index]);
  });
}

ParseResult named::parsePairs(AsmParser &parser, ArrayAttr &pairs) {
  return parseList(parser, pairs, [&](Attribute &entry) -> ParseResult {
    if (parseEntry(parser, entry))
      return failure();
    if (failed(parser.parseOptionalEqual()))
      return success();
    Attribute partner;
    if (parseEntry(parser, partner))
      return failure();
    entry = parser.getBuilder().getArrayAttr({entry, partner});
    return success();
  });
}

void named::printPairs(AsmPrinter &printer, Operation *op, ArrayAttr pairs) {
  printList(printer, pairs.size(), [&](size_t index) {
    auto pair = dyn_cast<ArrayAttr>(pairs[index]);
    if (!pair)
      return printEntry(printer, op, pairs[index]);
    printEntry(printer, op, pair[0]);
    printer << " = ";
    printEntry(printer, op, pair[1]);
  });
}

//===----------------------------------------------------------------------===//
// Numbers
//===----------------------------------------------------------------------===//

static ParseResult parseExtentValue(AsmParser &parser, int64_t &value) {
  value = ShapedType::kDynamic;
  return succeeded(parser.parseOptionalQuestion()) ? success()
                                                   : parseSigned(parser, value);
}

static void printExtentValue(AsmPrinter &printer, int64_t value) {
  if (ShapedType::isDynamic(value))
    printer << '?';
  else
    printer << value;
}

ParseResult named::parseExtent(AsmParser &parser, IntegerAttr &extent) {
  int64_t value = 0;
  ParseResult result = parseExtentValue(parser, value);
  extent = parser.getBuilder().getI64IntegerAttr(value);
  return result;
}

void named::printExtent(AsmPrinter &printer, Operation *, IntegerAttr extent) {
  printExtentValue(printer, extent.getInt());
}

ParseResult named::parseExtents(AsmParser &parser, DenseI64ArrayAttr &extents) {
  SmallVector<int64_t> values;
  ParseResult result =
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parseExtentValue(parser, values.emplace_back());
      });
  extents = parser.getBuilder().getDenseI64ArrayAttr(values);
  return result;
}

void named::printExtents(AsmPrinter &printer, Operation *,
                         DenseI64ArrayAttr extents) {
  printList(printer, extents.size(),
            [&](size_t index) { printExtentValue(printer, extents[index]); });
}

ParseResult named::parseNamedSizes(AsmParser &parser, ArrayAttr &names,
                                   DenseI64ArrayAttr &sizes) {
  SmallVector<int64_t> values;
  ParseResult result = parseList(parser, names, [&](Attribute &name) {
    return failure(parseEntry(parser, name) || parser.parseEqual() ||
                   parseExtentValue(parser, values.emplace_back()));
  });
  sizes = parser.getBuilder().getDenseI64ArrayAttr(values);
  return result;
}

void named::printNamedSizes(AsmPrinter &printer, Operation *op, ArrayAttr names,
                            DenseI64ArrayAttr sizes) {
  printList(printer, names.size(), [&](size_t index) {
    printEntry(printer, op, names[index]);
    printer << " = ";
    printExtentValue(printer, sizes[index]);
  });
}

ParseResult named::parseNumber(AsmParser &parser, Attribute &number) {
  SMLoc loc = parser.getCurrentLocation();
  Builder &builder = parser.getBuilder();
  bool negative = succeeded(parser.parseOptionalMinus());
  if (*parser.getCurrentLocation().getPointer() == '-')
    return parser.emitError(loc, "expected a number");

  APInt integer;
  OptionalParseResult isInteger = parser.parseOptionalInteger(integer);
  if (isInteger.has_value()) {
    if (failed(*isInteger))
      return failure();
    integer = integer.zext(integer.getBitWidth() + 1);
    if (negative)
      integer.negate();
    if (!integer.isSignedIntN(64))
      return parser.emitError(loc, "integer value too large");
    number = builder.getI64IntegerAttr(integer.getSExtValue());
    return success();
  }

  double value = std::numeric_limits<double>::infinity();
  if (succeeded(parser.parseOptionalKeyword("nan")))
    value = std::numeric_limits<double>::quiet_NaN();
  else if (parser.parseOptionalKeyword("inf") && parser.parseFloat(value))
    return failure();
  number = builder.getF64FloatAttr(negative ? -value : value);
  return success();
}

void named::printNumber(AsmPrinter &printer, Operation *op, Attribute number) {
  if (auto integer = dyn_cast<IntegerAttr>(number))
    printer << integer.getInt();
  else
    printFloat(printer, op, cast<FloatAttr>(number));
}

ParseResult named::parseFloat(AsmParser &parser, FloatAttr &number) {
  Attribute parsed;
  if (parseNumber(parser, parsed))
    return failure();
  if (auto integer = dyn_cast<IntegerAttr>(parsed))
    parsed = parser.getBuilder().getF64FloatAttr(double(integer.getInt()));
  number = cast<FloatAttr>(parsed);
  return success();
}

void named::printFloat(AsmPrinter &printer, Operation *, FloatAttr number) {
  // The shortest exact form. MLIR's own falls back on hexadecimal, which would
  // read as an integer here.
  double value = number.getValueAsDouble();
  char buffer[32];
  char *end = std::to_chars(std::begin(buffer), std::end(buffer), value).ptr;
  StringRef text(buffer, end - buffer);
  StringRef mantissa = text.substr(0, text.find('e'));
  bool needsPoint = std::isfinite(value) && !mantissa.contains('.');
  printer << mantissa << (needsPoint ? ".0" : "")
          << text.drop_front(mantissa.size());
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

ParseResult TypeParser::parse(OpAsmParser &parser) const {
  SMLoc loc = parser.getCurrentLocation();
  size_t numOperands =
      std::accumulate(groupSizes.begin(), groupSizes.end(), size_t(0));
  SmallVector<Type> types;
  if (parser.parseTypeList(types))
    return failure();
  if (succeeded(parser.parseOptionalArrow())) {
    if (types.size() != numOperands)
      return parser.emitError(
                 loc, "needs a type for each operand before '->', which is ")
             << numOperands << ", but has " << types.size();
    if (parser.parseTypeList(types))
      return failure();
  } else if (types.size() == 1) {
    types.resize(numOperands + 1, types.front());
  } else {
    return parser.emitError(loc, "needs '->' and the result types, or else "
                                 "one type for all operands and the result");
  }

  size_t maxResults = groups.size() - groupSizes.size();
  if (size_t numResults = types.size() - numOperands; numResults > maxResults)
    return parser.emitError(loc, "has ")
           << numResults << " result types, but gives at most " << maxResults;
  ArrayRef<Type> rest = types;
  for (auto [index, group] : llvm::enumerate(groups)) {
    ArrayRef<Type> own =
        rest.take_front(index < groupSizes.size() ? groupSizes[index] : 1);
    rest = rest.drop_front(own.size());
    if (group.second)
      group.second->assign(own.begin(), own.end());
    else if (!own.empty())
      *group.first = own.front();
  }
  return success();
}
