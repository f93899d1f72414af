// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks the names in a file of any dialects, and prints what it finds.

#include "named-c/Registration.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/Pass.h"

#include <stdio.h>

static void print(MlirStringRef text, void *stream) {
  fwrite(text.data, 1, text.length, stream);
}

static void printLocation(MlirLocation location, FILE *stream) {
  if (!mlirLocationIsAFileLineColRange(location)) {
    mlirLocationPrint(location, print, stream);
    return;
  }
  print(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)),
        stream);
  fprintf(stream, ":%d:%d", mlirLocationFileLineColRangeGetStartLine(location),
          mlirLocationFileLineColRangeGetStartColumn(location));
}

static MlirLogicalResult report(MlirDiagnostic diagnostic, void *stream) {
  static const char *const severities[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  printLocation(mlirDiagnosticGetLocation(diagnostic), stream);
  fprintf(stream, ": %s: ", severities[mlirDiagnosticGetSeverity(diagnostic)]);
  mlirDiagnosticPrint(diagnostic, print, stream);
  fputc('\n', stream);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); ++i)
    report(mlirDiagnosticGetNote(diagnostic, i), stream);
  return mlirLogicalResultSuccess();
}

static bool check(MlirModule module, const char *pipeline) {
  MlirPassManager passes = mlirPassManagerCreate(mlirModuleGetContext(module));
  bool isGood = mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
                    mlirPassManagerGetAsOpPassManager(passes),
                    mlirStringRefCreateFromCString(pipeline), print, stderr)) &&
                mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(
                    passes, mlirModuleGetOperation(module)));
  mlirPassManagerDestroy(passes);
  return isGood;
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    fputs("usage: check-names FILE ['named-verify{strict}']\n", stderr);
    return 2;
  }
  namedRegisterPassesAndPipelines();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  namedRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  // StableHLO, and ops that have a schema, need no dialect.
  mlirContextSetAllowUnregisteredDialects(context, true);
  mlirContextAttachDiagnosticHandler(context, report, stdout, NULL);

  MlirModule module = mlirModuleCreateParseFromFile(
      context, mlirStringRefCreateFromCString(argv[1]));
  bool isGood = false;
  if (!mlirModuleIsNull(module)) {
    isGood = check(module, argc == 3 ? argv[2] : "named-verify");
    mlirModuleDestroy(module);
  }
  mlirContextDestroy(context);
  return !isGood;
}
