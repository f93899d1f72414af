// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks a module from C, and reads its findings and names.
//
// RUN: %cc -std=c99 -Wall -Wextra -Werror %s %capi -o %t
// RUN: %t | FileCheck %s

#include "named-c/Analysis.h"
#include "named-c/Registration.h"

#include <stdio.h>

static const char kProgram[] =
    "func.func @f(%x: tensor<4x4xf32> {named.expect = \"batch seq\"}) {\n"
    "  %0 = named.softmax %x over [0] : tensor<4x4xf32>"
    "    loc(\"encoder/softmax\"(\"model.py\":7:0))\n"
    "  %1 = \"my.op\"(%0) : (tensor<4x4xf32>) -> tensor<4x4xf32>\n"
    "  return\n"
    "}";

static void print(MlirStringRef text, void *file) {
  fprintf(file, "<%.*s>", (int)text.length, text.data);
}

static void printFinding(const NamedFinding *finding, void *file) {
  print(finding->rule, file);
  print(finding->scope, file);
  print(finding->message, file);
  fprintf(file, " line %d, %s\n",
          mlirLocationFileLineColRangeGetStartLine(finding->location),
          finding->notes[0].kind == NAMED_NOTE_CAUSE ? "cause" : "other");
}

static void printLoss(MlirOperation op, MlirLocation location, void *file) {
  (void)location;
  print(mlirIdentifierStr(mlirOperationGetName(op)), file);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  namedRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirContextSetAllowUnregisteredDialects(context, true);
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(kProgram));

  // CHECK: <independent><encoder><'named.softmax' op mixes the points of
  // CHECK-SAME: which is independent> line 7, cause
  MlirStringRef batch = mlirStringRefCreateFromCString("batch");
  NamedAnalysisOptions options = {sizeof(options), 1,     &batch, 0, NULL,
                                  printFinding,    stdout};
  NamedAnalysis analysis = namedAnalysisCreate(module, &options);

  // CHECK-NEXT: <batch><seq><my.op> 1.00
  MlirOperation function =
      mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0));
  namedAnalysisDescribe(analysis, mlirBlockGetArgument(body, 0), print, stdout);
  printf(" %.2f\n", namedAnalysisGetCoverage(analysis, printLoss, stdout));
  namedAnalysisDestroy(analysis);

  // CHECK-NEXT: no rule 'batch': 1
  options.numDisabled = 1;
  options.disabled = &batch;
  printf("no rule 'batch': %d\n",
         namedAnalysisIsNull(namedAnalysisCreate(module, &options)));

  // CHECK-NEXT: <_ (group=2 copy=3)>
  const int64_t shape[] = {5, 6};
  NamedSpecCallbacks callbacks = {NULL, NULL, print, stdout};
  namedSpecResolve(mlirStringRefCreateFromCString("... (group=2 copy)"), 2,
                   shape, callbacks);

  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return 0;
}
