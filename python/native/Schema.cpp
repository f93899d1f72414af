// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses a schema into the tuples that `_native.pyi` describes.

#include "named-c/Schema.h"
#include "Mistake.h"

#include <memory>

namespace nb = nanobind;
using namespace mlir::named::python;

static MlirStringRef refer(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

template <typename Print, typename... Arguments>
static nb::str printToStr(Print print, Arguments... arguments) {
  std::string text;
  print(arguments..., appendTo, &text);
  return toPython(text);
}

template <typename Get>
static nb::object collect(intptr_t count, Get get) {
  nb::list items;
  for (intptr_t i = 0; i < count; ++i)
    items.append(get(i));
  return nb::tuple(items);
}

static nb::object convert(NamedSchemaAlias alias) {
  if (namedSchemaAliasIsNull(alias))
    return nb::none();
  auto getSets = [&](bool after) {
    return collect(namedSchemaAliasGetNumSets(alias, after), [&](intptr_t i) {
      return toPython(namedSchemaAliasGetSet(alias, after, i));
    });
  };
  return nb::make_tuple(getSets(false), getSets(true),
                        namedSchemaAliasIsWrite(alias));
}

static nb::object convertRefinement(NamedSchemaType type) {
  MlirStringRef dtype = namedSchemaTypeGetDType(type);
  if (dtype.length == 0)
    return nb::none();
  intptr_t rank = namedSchemaTypeGetRank(type);
  nb::object sizes = collect(rank, [&](intptr_t i) {
    int64_t size = namedSchemaTypeGetSize(type, i);
    return size == NAMED_SCHEMA_UNKNOWN_SIZE ? nb::none() : nb::cast(size);
  });
  nb::object strides = nb::none();
  if (namedSchemaTypeHasStrides(type))
    strides = collect(
        rank, [&](intptr_t i) { return namedSchemaTypeGetStride(type, i); });
  int requiresGrad = namedSchemaTypeGetRequiresGrad(type);
  return nb::make_tuple(toPython(dtype), sizes, strides,
                        requiresGrad < 0 ? nb::none()
                                         : nb::cast(requiresGrad != 0),
                        toPython(namedSchemaTypeGetDevice(type)));
}

static nb::object convert(NamedSchemaType type) {
  nb::object pattern = nb::none();
  if (intptr_t count = namedSchemaTypeGetNumPatternDims(type); count >= 0)
    pattern = collect(count, [&](intptr_t i) {
      return printToStr(namedSchemaTypePrintPatternDim, type, i);
    });
  return nb::make_tuple(
      printToStr(namedSchemaTypePrint, type), int(namedSchemaTypeGetKind(type)),
      toPython(namedSchemaTypeGetName(type)),
      collect(namedSchemaTypeGetNumElements(type),
              [&](intptr_t i) {
                return convert(namedSchemaTypeGetElement(type, i));
              }),
      namedSchemaTypeGetListSize(type), convert(namedSchemaTypeGetAlias(type)),
      pattern, convertRefinement(type));
}

static nb::object convert(NamedSchemaValue value) {
  switch (namedSchemaValueGetKind(value)) {
  case NAMED_SCHEMA_VALUE_NONE:
    break;
  case NAMED_SCHEMA_VALUE_BOOL:
    return nb::cast(namedSchemaValueGetInteger(value) != 0);
  case NAMED_SCHEMA_VALUE_INT:
    return nb::cast(namedSchemaValueGetInteger(value));
  case NAMED_SCHEMA_VALUE_FLOAT:
    return nb::cast(namedSchemaValueGetReal(value));
  case NAMED_SCHEMA_VALUE_IMAGINARY:
    return nb::handle(reinterpret_cast<PyObject *>(&PyComplex_Type))(
        0, namedSchemaValueGetReal(value));
  case NAMED_SCHEMA_VALUE_STRING:
  case NAMED_SCHEMA_VALUE_DEVICE: {
    // Octal escapes can spell any bytes.
    MlirStringRef text = namedSchemaValueGetText(value);
    return nb::bytes(text.data, text.length)
        .attr("decode")("utf-8", "surrogateescape");
  }
  case NAMED_SCHEMA_VALUE_LIST:
    return collect(namedSchemaValueGetNumElements(value), [&](intptr_t i) {
      return convert(namedSchemaValueGetElement(value, i));
    });
  }
  return nb::none();
}

static nb::object convert(NamedSchemaArgument argument) {
  NamedSchemaValue value = namedSchemaArgumentGetDefault(argument);
  bool hasDefault = !namedSchemaValueIsNull(value);
  return nb::make_tuple(toPython(namedSchemaArgumentGetName(argument)),
                        convert(namedSchemaArgumentGetType(argument)),
                        hasDefault ? printToStr(namedSchemaValuePrint, value)
                                   : nb::str(""),
                        hasDefault ? convert(value) : nb::none(),
                        namedSchemaArgumentIsKeywordOnly(argument),
                        convert(namedSchemaArgumentGetAlias(argument)),
                        namedSchemaArgumentGetOffset(argument));
}

static nb::object convert(NamedSchema schema) {
  return nb::make_tuple(
      printToStr(namedSchemaPrint, schema),
      toPython(namedSchemaGetName(schema)),
      toPython(namedSchemaGetOverload(schema)),
      collect(namedSchemaGetNumArguments(schema),
              [&](intptr_t i) {
                return convert(namedSchemaGetArgument(schema, i));
              }),
      collect(
          namedSchemaGetNumReturns(schema),
          [&](intptr_t i) { return convert(namedSchemaGetReturn(schema, i)); }),
      namedSchemaIsVararg(schema), namedSchemaIsVarret(schema),
      namedSchemaGetOffset(schema));
}

void mlir::named::python::bindSchema(nb::module_ &module) {
  module.def("parse_schema", [](const nb::bytes &text) {
    Mistake mistake;
    NamedSchema schema =
        namedSchemaParse(refer(text), Mistake::record, &mistake);
    if (namedSchemaIsNull(schema))
      return nb::make_tuple(nb::none(), mistake.toTuple());
    std::unique_ptr<void, void (*)(void *)> owner(
        schema.ptr, [](void *ptr) { namedSchemaDestroy({ptr}); });
    return nb::make_tuple(convert(schema), nb::none());
  });
  module.def("describe_schema_error", [](const nb::bytes &text, size_t offset,
                                         const nb::bytes &problem,
                                         const nb::bytes &suggestion) {
    Mistake mistake;
    namedSchemaReportError(refer(text), offset, refer(problem),
                           refer(suggestion), Mistake::record, &mistake);
    return mistake.toTuple();
  });
}
