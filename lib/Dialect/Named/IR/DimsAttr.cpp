// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// `#named.dims`, and reading names from and writing them to types.

#include "CustomDirectives.h"
#include "named/Dialect/Named/IR/NamedDialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::named;

#define GET_ATTRDEF_CLASSES
#include "named/Dialect/Named/IR/NamedAttrs.cpp.inc"

void NamedDialect::registerAttributes() { addAttributes<DimsAttr>(); }

Attribute DimsAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<StringAttr> names;
  auto parseName = [&]() -> ParseResult {
    StringAttr &name = names.emplace_back();
    if (succeeded(parser.parseOptionalStar()))
      return success();
    return parseEntry(parser, name);
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     parseName))
    return {};
  return parser.getChecked<DimsAttr>(loc, parser.getContext(), names);
}

void DimsAttr::print(AsmPrinter &printer) const {
  raw_ostream &os = printer.getStream();
  os << '<';
  llvm::interleaveComma(getNames(), os, [&](StringAttr name) {
    os << (name ? name.getValue() : StringRef(kWildcard));
  });
  os << '>';
}

LogicalResult DimsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<StringAttr> names) {
  if (names.size() > kMaxRank)
    return emitError() << "rank " << names.size() << " is over the limit of "
                       << kMaxRank;
  for (auto [position, name] : llvm::enumerate(names)) {
    if (!name)
      continue;
    if (!isValidName(name))
      return emitError() << "'" << name.getValue()
                         << "' is not a name, which is an ASCII identifier";
    size_t first = llvm::find(names, name) - names.begin();
    if (first != position)
      return emitError() << "duplicate name '" << name.getValue()
                         << "', at positions " << first << " and " << position;
  }
  return success();
}

LogicalResult
DimsAttr::verifyEncoding(ArrayRef<int64_t> shape, Type,
                         function_ref<InFlightDiagnostic()> emitError) const {
  if (getNames().size() != shape.size())
    return emitError() << *this << " has " << getNames().size()
                       << (getNames().size() == 1 ? " entry" : " entries")
                       << ", but the tensor has rank " << shape.size();
  if (!multiplySizes(shape))
    return emitError() << "the number of elements of the tensor overflows";
  return success();
}

DimsAttr named::getDimsEncoding(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? dyn_cast_if_present<DimsAttr>(tensor.getEncoding()) : nullptr;
}

Dims named::getWrittenDims(Type type, DimsAttr extra) {
  Dims dims;
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return dims;
  for (int64_t size : tensor.getShape())
    dims.push_back({StringAttr(), size});
  for (DimsAttr attr : {extra, getDimsEncoding(type)})
    if (attr && attr.getNames().size() == dims.size())
      for (auto [dim, name] : llvm::zip_equal(dims, attr.getNames()))
        if (name)
          dim.name = name;
  return dims;
}

RankedTensorType named::withNames(RankedTensorType type, const Dims &dims) {
  if (!dims.hasNames())
    return type.dropEncoding();
  auto names = llvm::map_to_vector(dims, [](Dim dim) { return dim.name; });
  return type.cloneWithEncoding(DimsAttr::get(type.getContext(), names));
}

LogicalResult
named::verifyNamedType(Type type,
                       function_ref<InFlightDiagnostic()> emitError) {
  DimsAttr names = getDimsEncoding(type);
  if (!names)
    return success();
  auto tensor = cast<RankedTensorType>(type);
  return names.verifyEncoding(tensor.getShape(), tensor.getElementType(),
                              emitError);
}
