// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parsing, reading and printing operator schemas, from C.
//
// docs/checker/schemas.md has the grammar. Every other handle and string that a
// `NamedSchema` gives lives as long as it does. A position must be less than
// its count. An offset counts bytes in the text that was parsed.

#ifndef NAMED_C_SCHEMA_H
#define NAMED_C_SCHEMA_H

// NOLINTBEGIN
#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct NamedSchema {
  void *ptr;
} NamedSchema;

/// An argument or a result.
typedef struct NamedSchemaArgument {
  const void *ptr;
} NamedSchemaArgument;

typedef struct NamedSchemaType {
  const void *ptr;
} NamedSchemaType;

/// An alias annotation, such as `(a! -> a|b)`.
typedef struct NamedSchemaAlias {
  const void *ptr;
} NamedSchemaAlias;

/// A default.
typedef struct NamedSchemaValue {
  const void *ptr;
} NamedSchemaValue;

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

/// Valid during the callback only. Later releases may add fields at the end.
typedef struct NamedSchemaError {
  /// All of the below, and then the line with a caret.
  MlirStringRef message;
  MlirStringRef problem;
  /// May be empty.
  MlirStringRef suggestion;
  size_t offset;
  /// From 1. Columns count characters.
  size_t line, column;
} NamedSchemaError;

typedef void (*NamedSchemaErrorCallback)(const NamedSchemaError *error,
                                         void *userData);

/// Reports a mistake that the caller has found in `text` as the parser would.
MLIR_CAPI_EXPORTED void
namedSchemaReportError(MlirStringRef text, size_t offset, MlirStringRef problem,
                       MlirStringRef suggestion,
                       NamedSchemaErrorCallback onError, void *userData);

//===----------------------------------------------------------------------===//
// Schemas
//===----------------------------------------------------------------------===//

/// Parses exactly one schema. Otherwise calls `onError`, unless that is null,
/// and returns null.
MLIR_CAPI_EXPORTED NamedSchema namedSchemaParse(
    MlirStringRef text, NamedSchemaErrorCallback onError, void *userData);

static inline bool namedSchemaIsNull(NamedSchema schema) { return !schema.ptr; }

MLIR_CAPI_EXPORTED void namedSchemaDestroy(NamedSchema schema);

/// Prints one line that parses to the same schema.
MLIR_CAPI_EXPORTED void namedSchemaPrint(NamedSchema schema,
                                         MlirStringCallback callback,
                                         void *userData);

/// With its namespace, if it has one.
MLIR_CAPI_EXPORTED MlirStringRef namedSchemaGetName(NamedSchema schema);
MLIR_CAPI_EXPORTED MlirStringRef namedSchemaGetOverload(NamedSchema schema);
MLIR_CAPI_EXPORTED size_t namedSchemaGetOffset(NamedSchema schema);

MLIR_CAPI_EXPORTED intptr_t namedSchemaGetNumArguments(NamedSchema schema);
MLIR_CAPI_EXPORTED NamedSchemaArgument
namedSchemaGetArgument(NamedSchema schema, intptr_t position);
MLIR_CAPI_EXPORTED intptr_t namedSchemaGetNumReturns(NamedSchema schema);
MLIR_CAPI_EXPORTED NamedSchemaArgument namedSchemaGetReturn(NamedSchema schema,
                                                            intptr_t position);

/// Whether the arguments, or the results, end in `...`.
MLIR_CAPI_EXPORTED bool namedSchemaIsVararg(NamedSchema schema);
MLIR_CAPI_EXPORTED bool namedSchemaIsVarret(NamedSchema schema);

//===----------------------------------------------------------------------===//
// Arguments and results
//===----------------------------------------------------------------------===//

/// Empty for a result without one.
MLIR_CAPI_EXPORTED MlirStringRef
namedSchemaArgumentGetName(NamedSchemaArgument argument);
/// Of the name or, without one, of the type.
MLIR_CAPI_EXPORTED size_t
namedSchemaArgumentGetOffset(NamedSchemaArgument argument);
MLIR_CAPI_EXPORTED NamedSchemaType
namedSchemaArgumentGetType(NamedSchemaArgument argument);
MLIR_CAPI_EXPORTED bool
namedSchemaArgumentIsKeywordOnly(NamedSchemaArgument argument);

/// Null without one.
MLIR_CAPI_EXPORTED NamedSchemaValue
namedSchemaArgumentGetDefault(NamedSchemaArgument argument);

/// The annotation that PyTorch gives the whole argument, or null. A list
/// without its own is in no set, and is written if its elements are.
MLIR_CAPI_EXPORTED NamedSchemaAlias
namedSchemaArgumentGetAlias(NamedSchemaArgument argument);

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

typedef enum NamedSchemaTypeKind {
  NAMED_SCHEMA_TYPE_TENSOR,
  /// `int`, `Scalar`, `Dimname`, ...
  NAMED_SCHEMA_TYPE_BASE,
  NAMED_SCHEMA_TYPE_VARIABLE,
  NAMED_SCHEMA_TYPE_CLASS,
  // These have elements.
  NAMED_SCHEMA_TYPE_LIST,
  NAMED_SCHEMA_TYPE_OPTIONAL,
  NAMED_SCHEMA_TYPE_FUTURE,
  NAMED_SCHEMA_TYPE_AWAIT,
  NAMED_SCHEMA_TYPE_RREF,
  NAMED_SCHEMA_TYPE_DICT,
  NAMED_SCHEMA_TYPE_TUPLE,
  NAMED_SCHEMA_TYPE_UNION,
} NamedSchemaTypeKind;

MLIR_CAPI_EXPORTED NamedSchemaTypeKind
namedSchemaTypeGetKind(NamedSchemaType type);
MLIR_CAPI_EXPORTED void namedSchemaTypePrint(NamedSchemaType type,
                                             MlirStringCallback callback,
                                             void *userData);

/// Of a base type, a variable or a class; otherwise empty.
MLIR_CAPI_EXPORTED MlirStringRef namedSchemaTypeGetName(NamedSchemaType type);

MLIR_CAPI_EXPORTED intptr_t namedSchemaTypeGetNumElements(NamedSchemaType type);
MLIR_CAPI_EXPORTED NamedSchemaType
namedSchemaTypeGetElement(NamedSchemaType type, intptr_t position);

/// The 2 of `int[2]` and of `int[2]?`, or -1.
MLIR_CAPI_EXPORTED intptr_t namedSchemaTypeGetListSize(NamedSchemaType type);

/// The annotation on this very type, or null.
MLIR_CAPI_EXPORTED NamedSchemaAlias
namedSchemaTypeGetAlias(NamedSchemaType type);

/// The number of entries in a tensor's name pattern, or -1 without one.
MLIR_CAPI_EXPORTED intptr_t
namedSchemaTypeGetNumPatternDims(NamedSchemaType type);
/// Prints `N`, `$t`, `*` or `...`.
MLIR_CAPI_EXPORTED void
namedSchemaTypePrintPatternDim(NamedSchemaType type, intptr_t position,
                               MlirStringCallback callback, void *userData);

/// The size `*` of a refined tensor. Any other negative size is a symbol: -2 is
/// `SS(-2)`.
#define NAMED_SCHEMA_UNKNOWN_SIZE INT64_MIN

/// The `Float` of a refined tensor; empty for any other type. The functions
/// after this one take only refined tensors.
MLIR_CAPI_EXPORTED MlirStringRef namedSchemaTypeGetDType(NamedSchemaType type);
MLIR_CAPI_EXPORTED intptr_t namedSchemaTypeGetRank(NamedSchemaType type);
MLIR_CAPI_EXPORTED int64_t namedSchemaTypeGetSize(NamedSchemaType type,
                                                  intptr_t position);
MLIR_CAPI_EXPORTED bool namedSchemaTypeHasStrides(NamedSchemaType type);
MLIR_CAPI_EXPORTED int64_t namedSchemaTypeGetStride(NamedSchemaType type,
                                                    intptr_t position);
/// 0 or 1, or -1 if not given.
MLIR_CAPI_EXPORTED int namedSchemaTypeGetRequiresGrad(NamedSchemaType type);
/// Empty if not given.
MLIR_CAPI_EXPORTED MlirStringRef namedSchemaTypeGetDevice(NamedSchemaType type);

//===----------------------------------------------------------------------===//
// Alias annotations
//===----------------------------------------------------------------------===//

static inline bool namedSchemaAliasIsNull(NamedSchemaAlias alias) {
  return !alias.ptr;
}

MLIR_CAPI_EXPORTED bool namedSchemaAliasIsWrite(NamedSchemaAlias alias);

/// The sets before the call, or `after` it, in sorted order.
MLIR_CAPI_EXPORTED intptr_t namedSchemaAliasGetNumSets(NamedSchemaAlias alias,
                                                       bool after);
MLIR_CAPI_EXPORTED MlirStringRef namedSchemaAliasGetSet(NamedSchemaAlias alias,
                                                        bool after,
                                                        intptr_t position);

//===----------------------------------------------------------------------===//
// Defaults
//===----------------------------------------------------------------------===//

typedef enum NamedSchemaValueKind {
  NAMED_SCHEMA_VALUE_NONE,
  // These have an integer.
  NAMED_SCHEMA_VALUE_BOOL,
  NAMED_SCHEMA_VALUE_INT,
  // These have a real.
  NAMED_SCHEMA_VALUE_FLOAT,
  NAMED_SCHEMA_VALUE_IMAGINARY,
  // These have a text.
  NAMED_SCHEMA_VALUE_STRING,
  NAMED_SCHEMA_VALUE_DEVICE,
  /// `int[2] stride=1` has two elements.
  NAMED_SCHEMA_VALUE_LIST,
} NamedSchemaValueKind;

static inline bool namedSchemaValueIsNull(NamedSchemaValue value) {
  return !value.ptr;
}

MLIR_CAPI_EXPORTED NamedSchemaValueKind
namedSchemaValueGetKind(NamedSchemaValue value);
MLIR_CAPI_EXPORTED void namedSchemaValuePrint(NamedSchemaValue value,
                                              MlirStringCallback callback,
                                              void *userData);
MLIR_CAPI_EXPORTED int64_t namedSchemaValueGetInteger(NamedSchemaValue value);
MLIR_CAPI_EXPORTED double namedSchemaValueGetReal(NamedSchemaValue value);
MLIR_CAPI_EXPORTED MlirStringRef
namedSchemaValueGetText(NamedSchemaValue value);
MLIR_CAPI_EXPORTED intptr_t
namedSchemaValueGetNumElements(NamedSchemaValue value);
MLIR_CAPI_EXPORTED NamedSchemaValue
namedSchemaValueGetElement(NamedSchemaValue value, intptr_t position);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_SCHEMA_H
