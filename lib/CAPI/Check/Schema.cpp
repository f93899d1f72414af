// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for operator schemas.

#include "named-c/Schema.h"

#include "named/Schema/Schema.h"

#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"

using namespace mlir;
using namespace mlir::named;

static_assert(NAMED_SCHEMA_TYPE_UNION == int(SchemaType::Union) &&
                  NAMED_SCHEMA_VALUE_LIST == int(SchemaValue::List),
              "the kinds are listed in the same order");

static const Schema &get(NamedSchema schema) {
  return *static_cast<const Schema *>(schema.ptr);
}
static const SchemaArgument &get(NamedSchemaArgument argument) {
  return *static_cast<const SchemaArgument *>(argument.ptr);
}
static const SchemaType &get(NamedSchemaType type) {
  return *static_cast<const SchemaType *>(type.ptr);
}
static const SchemaAlias &get(NamedSchemaAlias alias) {
  return *static_cast<const SchemaAlias *>(alias.ptr);
}
static const SchemaValue &get(NamedSchemaValue value) {
  return *static_cast<const SchemaValue *>(value.ptr);
}

template <typename T>
static const T *getOrNull(const std::optional<T> &value) {
  return value ? &*value : nullptr;
}

template <typename T>
static void print(const T &value, MlirStringCallback callback, void *userData) {
  detail::CallbackOstream stream(callback, userData);
  value.print(stream);
}

static void report(const SchemaError &error, NamedSchemaErrorCallback onError,
                   void *userData) {
  if (!onError)
    return;
  std::string message = error.message();
  NamedSchemaError fields = {
      wrap(message), wrap(error.problem), wrap(error.suggestion),
      error.offset,  error.line,          error.column};
  onError(&fields, userData);
}

void namedSchemaReportError(MlirStringRef text, size_t offset,
                            MlirStringRef problem, MlirStringRef suggestion,
                            NamedSchemaErrorCallback onError, void *userData) {
  report(SchemaError(unwrap(text), offset, unwrap(problem).str(),
                     unwrap(suggestion).str()),
         onError, userData);
}

NamedSchema namedSchemaParse(MlirStringRef text,
                             NamedSchemaErrorCallback onError, void *userData) {
  llvm::Expected<Schema> schema = parseSchema(unwrap(text));
  if (schema)
    return {new Schema(std::move(*schema))};
  llvm::handleAllErrors(schema.takeError(), [&](const SchemaError &error) {
    report(error, onError, userData);
  });
  return {nullptr};
}

void namedSchemaDestroy(NamedSchema schema) {
  delete static_cast<Schema *>(schema.ptr);
}

void namedSchemaPrint(NamedSchema schema, MlirStringCallback callback,
                      void *userData) {
  print(get(schema), callback, userData);
}

MlirStringRef namedSchemaGetName(NamedSchema schema) {
  return wrap(get(schema).name);
}

MlirStringRef namedSchemaGetOverload(NamedSchema schema) {
  return wrap(get(schema).overload);
}

size_t namedSchemaGetOffset(NamedSchema schema) { return get(schema).offset; }

intptr_t namedSchemaGetNumArguments(NamedSchema schema) {
  return get(schema).arguments.size();
}

NamedSchemaArgument namedSchemaGetArgument(NamedSchema schema,
                                           intptr_t position) {
  return {&get(schema).arguments[position]};
}

intptr_t namedSchemaGetNumReturns(NamedSchema schema) {
  return get(schema).returns.size();
}

NamedSchemaArgument namedSchemaGetReturn(NamedSchema schema,
                                         intptr_t position) {
  return {&get(schema).returns[position]};
}

bool namedSchemaIsVararg(NamedSchema schema) { return get(schema).isVararg; }

bool namedSchemaIsVarret(NamedSchema schema) { return get(schema).isVarret; }

MlirStringRef namedSchemaArgumentGetName(NamedSchemaArgument argument) {
  return wrap(get(argument).name);
}

size_t namedSchemaArgumentGetOffset(NamedSchemaArgument argument) {
  return get(argument).offset;
}

NamedSchemaType namedSchemaArgumentGetType(NamedSchemaArgument argument) {
  return {&get(argument).type};
}

bool namedSchemaArgumentIsKeywordOnly(NamedSchemaArgument argument) {
  return get(argument).isKeywordOnly;
}

NamedSchemaValue namedSchemaArgumentGetDefault(NamedSchemaArgument argument) {
  return {getOrNull(get(argument).defaultValue)};
}

NamedSchemaAlias namedSchemaArgumentGetAlias(NamedSchemaArgument argument) {
  std::optional<SchemaAlias> alias = get(argument).getAlias();
  if (!alias || !alias->before.empty())
    return {getOrNull(get(argument).type.getRequired().alias)};
  // The annotation that a list takes from its elements is not in the schema.
  static const SchemaAlias inNoSet[] = {{{}, {}, false}, {{}, {}, true}};
  return {&inNoSet[alias->isWrite]};
}

NamedSchemaTypeKind namedSchemaTypeGetKind(NamedSchemaType type) {
  return static_cast<NamedSchemaTypeKind>(get(type).kind);
}

void namedSchemaTypePrint(NamedSchemaType type, MlirStringCallback callback,
                          void *userData) {
  print(get(type), callback, userData);
}

MlirStringRef namedSchemaTypeGetName(NamedSchemaType type) {
  return wrap(get(type).name);
}

intptr_t namedSchemaTypeGetNumElements(NamedSchemaType type) {
  return get(type).elements.size();
}

NamedSchemaType namedSchemaTypeGetElement(NamedSchemaType type,
                                          intptr_t position) {
  return {&get(type).elements[position]};
}

intptr_t namedSchemaTypeGetListSize(NamedSchemaType type) {
  return get(type).getRequired().size.value_or(-1);
}

NamedSchemaAlias namedSchemaTypeGetAlias(NamedSchemaType type) {
  return {getOrNull(get(type).alias)};
}

intptr_t namedSchemaTypeGetNumPatternDims(NamedSchemaType type) {
  return get(type).pattern ? intptr_t(get(type).pattern->size()) : -1;
}

void namedSchemaTypePrintPatternDim(NamedSchemaType type, intptr_t position,
                                    MlirStringCallback callback,
                                    void *userData) {
  print((*get(type).pattern)[position], callback, userData);
}

MlirStringRef namedSchemaTypeGetDType(NamedSchemaType type) {
  return wrap(get(type).refinement ? StringRef(get(type).refinement->dtype)
                                   : "");
}

intptr_t namedSchemaTypeGetRank(NamedSchemaType type) {
  return get(type).refinement->sizes.size();
}

int64_t namedSchemaTypeGetSize(NamedSchemaType type, intptr_t position) {
  const RefinedSize &size = get(type).refinement->sizes[position];
  return size.kind == RefinedSize::Unknown ? NAMED_SCHEMA_UNKNOWN_SIZE
                                           : size.value;
}

bool namedSchemaTypeHasStrides(NamedSchemaType type) {
  return get(type).refinement->strides.has_value();
}

int64_t namedSchemaTypeGetStride(NamedSchemaType type, intptr_t position) {
  return (*get(type).refinement->strides)[position];
}

int namedSchemaTypeGetRequiresGrad(NamedSchemaType type) {
  std::optional<bool> requiresGrad = get(type).refinement->requiresGrad;
  return requiresGrad.has_value() ? *requiresGrad : -1;
}

MlirStringRef namedSchemaTypeGetDevice(NamedSchemaType type) {
  return wrap(get(type).refinement->device);
}

bool namedSchemaAliasIsWrite(NamedSchemaAlias alias) {
  return get(alias).isWrite;
}

intptr_t namedSchemaAliasGetNumSets(NamedSchemaAlias alias, bool after) {
  return (after ? get(alias).after : get(alias).before).size();
}

MlirStringRef namedSchemaAliasGetSet(NamedSchemaAlias alias, bool after,
                                     intptr_t position) {
  return wrap((after ? get(alias).after : get(alias).before)[position]);
}

NamedSchemaValueKind namedSchemaValueGetKind(NamedSchemaValue value) {
  return static_cast<NamedSchemaValueKind>(get(value).kind);
}

void namedSchemaValuePrint(NamedSchemaValue value, MlirStringCallback callback,
                           void *userData) {
  print(get(value), callback, userData);
}

int64_t namedSchemaValueGetInteger(NamedSchemaValue value) {
  return get(value).integer;
}

double namedSchemaValueGetReal(NamedSchemaValue value) {
  return get(value).real;
}

MlirStringRef namedSchemaValueGetText(NamedSchemaValue value) {
  return wrap(get(value).text);
}

intptr_t namedSchemaValueGetNumElements(NamedSchemaValue value) {
  return get(value).elements.size();
}

NamedSchemaValue namedSchemaValueGetElement(NamedSchemaValue value,
                                            intptr_t position) {
  return {&get(value).elements[position]};
}
