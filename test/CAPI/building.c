// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds ops from C, and is told what is wrong with a request.
//
// REQUIRES: compiler
// RUN: %cc -std=c99 -Wall -Wextra -Werror %s %capi -o %t
// RUN: %t | FileCheck %s

#include "named-c/Dialect.h"
#include "named-c/Registration.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Diagnostics.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static MlirContext context;
static MlirLocation location;
static MlirBlock block;

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef part, void *file) {
  fwrite(part.data, 1, part.length, file);
}

static MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic,
                                         void *file) {
  mlirDiagnosticPrint(diagnostic, print, file);
  puts("");
  return mlirLogicalResultSuccess();
}

static void printProblem(NamedProblem problem, void *file) {
  print(namedProblemGetMessage(problem), file);
  for (intptr_t i = 0; i < namedProblemGetNumCulprits(problem); ++i) {
    NamedOperandDim culprit = namedProblemGetCulprit(problem, i);
    printf("\nculprit %d.%d", (int)culprit.operand, (int)culprit.dim);
  }
  for (intptr_t i = 0; i < namedProblemGetNumHints(problem); ++i) {
    printf("\nhint ");
    print(namedProblemGetHint(problem, i), file);
  }
  puts("");
}

static MlirValue argument(const char *type) {
  return mlirBlockAddArgument(block, mlirTypeParseGet(context, text(type)),
                              location);
}

static NamedOpRequest request(const char *name, intptr_t count,
                              const MlirValue *operands) {
  NamedOpRequest result;
  memset(&result, 0, sizeof result);
  result.size = sizeof result;
  result.name = text(name);
  result.location = location;
  result.numOperands = count;
  result.operands = operands;
  return result;
}

/// Prints the type of each result. `name` and `value` are an attribute or null.
static MlirOperation build(NamedOpRequest op, const char *name,
                           const char *value) {
  MlirNamedAttribute attribute;
  if (name) {
    attribute =
        mlirNamedAttributeGet(mlirIdentifierGet(context, text(name)),
                              mlirAttributeParseGet(context, text(value)));
    op.numAttributes = 1;
    op.attributes = &attribute;
  }
  MlirValue results[2];
  MlirOperation built = namedBlockAppendOp(block, &op, results);
  if (mlirOperationIsNull(built))
    return built;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(built); ++i) {
    mlirTypePrint(mlirValueGetType(results[i]), print, stdout);
    puts("");
  }
  return built;
}

static void testAttribute(void) {
  MlirStringRef names[] = {text("N"), text(""), text("N")};
  MlirAttribute dims = namedDimsAttrGetChecked(location, 2, names);
  // CHECK: 1 2 N 0
  printf("%d %d %.1s %d\n", namedAttributeIsADims(dims),
         (int)namedDimsAttrGetRank(dims), namedDimsAttrGetName(dims, 0).data,
         (int)namedDimsAttrGetName(dims, 1).length);
  // CHECK-NEXT: duplicate name 'N'
  namedDimsAttrGetChecked(location, 3, names);
}

static void testMistakes(MlirValue x) {
  MlirValue pair[] = {x, argument("tensor<3x2xf32, #named.dims<C, N>>")};
  NamedOpRequest op = request("named.add", 2, pair);
  op.report = printProblem;
  op.userData = stdout;
  // CHECK-NEXT: 'named.add' op matches 'N' at position 0
  // CHECK-NEXT: culprit 0.0
  // CHECK-NEXT: culprit 1.0
  // CHECK-NEXT: hint 'named.align_to [N, C]' on operand #1
  build(op, NULL, NULL);

  // CHECK-NEXT: 'arith.addf' op is not one that can be built
  build(request("arith.addf", 2, pair), NULL, NULL);
  // CHECK-NEXT: takes 2 tensors, but has 1
  build(request("named.add", 1, pair), NULL, NULL);
  // CHECK-NEXT: requires attribute 'dims'
  build(request("named.transpose", 1, pair), NULL, NULL);
  // CHECK-NEXT: cannot take that value for the attribute 'dims'
  build(request("named.sum", 1, pair), "dims", "1.0");
  // CHECK-NEXT: attribute 'dims' failed to satisfy constraint
  build(request("named.sum", 1, pair), "dims", "[1.0]");
  // CHECK-NEXT: cannot take that value for the attribute 'over'
  build(request("named.exp", 1, pair), "over", "[0]");
  // CHECK-NEXT: needs to be given its element type
  build(request("named.zeros", 0, NULL), NULL, NULL);
  op = request("named.exp", 1, pair);
  op.withOptionalResult = true;
  // CHECK-NEXT: has no optional result
  build(op, NULL, NULL);
  MlirValue index = argument("index");
  op = request("named.exp", 1, pair);
  op.numExtents = 1;
  op.extents = &index;
  // CHECK-NEXT: requires a single operand
  build(op, NULL, NULL);
  pair[1] = argument("tensor<*xf32>");
  // CHECK-NEXT: needs a ranked tensor or a number for operand #1
  build(request("named.add", 2, pair), NULL, NULL);
  pair[1] = argument("tensor<3xcomplex<f32>>");
  // CHECK-NEXT: cannot take elements of complex<f32>
  build(request("named.add", 2, pair), NULL, NULL);
  // CHECK-NEXT: nothing appended: 1
  printf("nothing appended: %d\n",
         mlirOperationIsNull(mlirBlockGetFirstOperation(block)));
}

static void testResults(MlirValue x) {
  MlirValue pair[] = {x, argument("f64")};
  // CHECK-NEXT: tensor<2x3xf32, #named.dims<N, C>>
  build(request("named.mul", 2, pair), NULL, NULL);

  NamedOpRequest op = request("named.max", 1, &x);
  op.withOptionalResult = true;
  // CHECK-NEXT: tensor<3xi32, #named.dims<C>>
  // CHECK-NEXT: tensor<3xi64, #named.dims<C>>
  MlirOperation max = build(op, "dims", "[\"N\"]");
  NamedOperandDim source;
  // CHECK-NEXT: source 0.1
  if (namedOperationGetNameSource(max, 1, 0, &source))
    printf("source %d.%d\n", (int)source.operand, (int)source.dim);

  // CHECK-NEXT: tensor<2xi32>
  MlirOperation diagonal =
      build(request("named.diagonal", 1, &x), "dims", "[0, 1]");
  int64_t strides[] = {3, 1}, stride, offset;
  // CHECK-NEXT: stride 4 from 0
  if (!namedOperationGetViewLayout(max, strides, &stride, &offset) &&
      namedOperationGetViewLayout(diagonal, strides, &stride, &offset))
    printf("stride %" PRId64 " from %" PRId64 "\n", stride, offset);
}

static void printHistory(MlirOperation op, NamedProblem problem,
                         const MlirOperation *causes, void *file) {
  (void)op;
  print(namedProblemGetMessage(problem), file);
  printf("\nafter ");
  print(mlirIdentifierStr(mlirOperationGetName(causes[0])), file);
  puts("");
}

static void testHistory(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  namedRegisterAllDialects(registry);
  mlirContextAppendDialectRegistry(context, registry);
  mlirDialectRegistryDestroy(registry);
  MlirModule module = mlirModuleCreateParse(
      context,
      text("!w = tensor<3xf32, #named.dims<lat>>\n"
           "func.func @f(%w: !w) {\n"
           "  %a = named.align_to %w [lat, lon] : !w -> tensor<3x1xf32>\n"
           "  %s = named.sum %a over [lon] : tensor<3x1xf32> -> tensor<3xf32>\n"
           "  return\n"
           "}"));
  // CHECK-NEXT: 'named.sum' op reduces 'lon'
  // CHECK-NEXT: after named.align_to
  // CHECK-NEXT: followed: 1
  printf("followed: %d\n", mlirLogicalResultIsSuccess(namedModuleCheckHistory(
                               module, printHistory, stdout)));
  mlirModuleDestroy(module);
}

int main(void) {
  context = mlirContextCreate();
  mlirContextAttachDiagnosticHandler(context, printDiagnostic, stdout, NULL);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__named__(), context);
  location = mlirLocationUnknownGet(context);
  block = mlirBlockCreate(0, NULL, NULL);
  MlirValue x = argument("tensor<2x3xi32, #named.dims<N, C>>");
  testAttribute();
  testMistakes(x);
  testResults(x);
  testHistory();
  mlirBlockDestroy(block);
  mlirContextDestroy(context);
  return 0;
}
