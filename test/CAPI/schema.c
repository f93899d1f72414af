// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads a schema from C, and is told where one is wrong.
//
// RUN: %cc -std=c99 -Wall -Wextra -Werror %s %capi -o %t
// RUN: %t | FileCheck %s --match-full-lines

#include "named-c/Schema.h"

#include <inttypes.h>
#include <stdio.h>

static void print(MlirStringRef part, void *file) {
  fwrite(part.data, 1, part.length, file);
}

static void printError(const NamedSchemaError *error, void *file) {
  fprintf(file, "%zu:%zu, byte %zu: ", error->line, error->column,
          error->offset);
  print(error->suggestion, file);
  fputs("\n", file);
}

static void printArgument(NamedSchemaArgument argument) {
  print(namedSchemaArgumentGetName(argument), stdout);
  printf(" at %zu: ", namedSchemaArgumentGetOffset(argument));
  NamedSchemaType type = namedSchemaArgumentGetType(argument);
  namedSchemaTypePrint(type, print, stdout);
  if (namedSchemaTypeGetKind(type) == NAMED_SCHEMA_TYPE_LIST)
    printf(", a list of %" PRIdPTR, namedSchemaTypeGetListSize(type));
  NamedSchemaValue value = namedSchemaArgumentGetDefault(argument);
  if (!namedSchemaValueIsNull(value))
    for (intptr_t i = 0; i < namedSchemaValueGetNumElements(value); ++i)
      printf(" [%" PRId64 "]",
             namedSchemaValueGetInteger(namedSchemaValueGetElement(value, i)));
  NamedSchemaAlias alias = namedSchemaArgumentGetAlias(argument);
  if (!namedSchemaAliasIsNull(alias) && namedSchemaAliasIsWrite(alias))
    printf(", written in %" PRIdPTR, namedSchemaAliasGetNumSets(alias, false));
  puts(namedSchemaArgumentIsKeywordOnly(argument) ? ", keyword" : "");
}

int main(void) {
  // The text need not end in a null, nor outlive the schema.
  char text[] = "my::pool(Tensor(a!)<N> x, int[2] k=3, *, Tensor![] out)->()!";
  NamedSchema schema = namedSchemaParse(
      mlirStringRefCreate(text, sizeof text - 2), printError, stdout);
  text[0] = '?';
  if (namedSchemaIsNull(schema))
    return 1;
  // CHECK: my::pool(Tensor<N>(a!) x, int[2] k=3, *, Tensor![] out) -> ()
  namedSchemaPrint(schema, print, stdout);
  puts("");
  // CHECK-NEXT: x at 23: Tensor<N>(a!), written in 1
  // CHECK-NEXT: k at 33: int[2], a list of 2 [3] [3]
  // CHECK-NEXT: out at 51: Tensor![], a list of -1, written in 0, keyword
  for (intptr_t i = 0; i < namedSchemaGetNumArguments(schema); ++i)
    printArgument(namedSchemaGetArgument(schema, i));
  namedSchemaDestroy(schema);

  // CHECK-NEXT: 2:13, byte 16: write 'SymInt' or 'int'
  MlirStringRef wrong =
      mlirStringRefCreateFromCString("f(\n str a='\xC3\xA9', int64_t b) -> ()");
  if (!namedSchemaIsNull(namedSchemaParse(wrong, printError, stdout)))
    return 1;
  // CHECK-NEXT: 2:6, byte 8: rename it
  namedSchemaReportError(wrong, 8, mlirStringRefCreateFromCString("bad name"),
                         mlirStringRefCreateFromCString("rename it"),
                         printError, stdout);

  MlirStringRef nothing = {NULL, 0};
  return !namedSchemaIsNull(namedSchemaParse(nothing, NULL, NULL));
}
