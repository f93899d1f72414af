// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks a call by its schema from C, and calls MLIR text.
//
// REQUIRES: compiler
// RUN: %cc -std=c99 -Wall -Wextra -Werror %s %capi -o %t
// RUN: %t | FileCheck %s

#include "named-c/Operators.h"
#include "named-c/Registration.h"

#include <stdio.h>

#define TEXT mlirStringRefCreateFromCString

static void show(MlirStringRef part, void *end) {
  printf("%.*s%s", (int)part.length, part.data, (const char *)end);
}

static void showMistake(const NamedSchemaError *error, void *end) {
  printf("%zu: ", error->column);
  show(error->problem, end);
}

static void showProblem(NamedProblem problem, void *end) {
  show(namedProblemGetMessage(problem), end);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  namedRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  MlirModule module = mlirModuleCreateParse(
      context, TEXT("%x = named.zeros : tensor<2x3xf32, #named.dims<N, *>>"));
  MlirBlock block = mlirModuleGetBody(module);
  MlirValue x = mlirOperationGetResult(mlirBlockGetFirstOperation(block), 0);

  // CHECK: 15: result #0 has '$n', which no input binds
  if (!namedSchemaRuleIsNull(
          namedSchemaRuleCreate(TEXT("f() -> Tensor<$n>"), showMistake, "\n")))
    return 1;

  NamedSchemaRule rule = namedSchemaRuleCreate(
      TEXT("f(Tensor<$n, C> x) -> Tensor<C, $n>"), NULL, NULL);
  NamedSchemaTensor operand = {0, x}, result = {1, x};
  NamedSchemaCall call = {.size = sizeof call,
                          .location = mlirLocationUnknownGet(context),
                          .numOperands = 1,
                          .operands = &operand,
                          .results = &result,
                          .report = showProblem,
                          .userData = "\n"};
  MlirType types[2];
  // CHECK-NEXT: tensor<2x3xf32, #named.dims<N, C>>
  if (mlirLogicalResultIsSuccess(namedSchemaRuleCheck(rule, &call, types)))
    mlirTypePrint(types[0], show, "");
  puts("");
  // CHECK-NEXT: 'f' op gives 'C' {{.*}} its implementation writes 'N'
  call.numResults = 1;
  namedSchemaRuleCheck(rule, &call, types);
  // CHECK-NEXT: 'f' op needs ranked tensors, in slots that it has
  operand.slot = 1;
  namedSchemaRuleCheck(rule, &call, types);
  namedSchemaRuleDestroy(rule);

  // CHECK-NEXT: <program>:1:1: error:
  namedModuleImportFunction(module, TEXT("?"), TEXT("f"), show, "\n");
  MlirOperation function = namedModuleImportFunction(
      module, TEXT("func.func @main(%x: tensor<?x3xf32>) { return }"),
      TEXT("f"), show, "\n");
  // CHECK: @f takes 1 argument(s), not 0
  namedBlockAppendCall(block, call.location, function, 0, &x, NULL, show, "\n");
  // CHECK: func.func private @f(
  // CHECK: named.rename {{.*}} [*, *]
  // CHECK: call @f({{.*}}) : (tensor<?x3xf32>) -> ()
  namedBlockAppendCall(block, call.location, function, 1, &x, NULL, show, "\n");
  mlirOperationPrint(mlirModuleGetOperation(module), show, "");

  int isValid = mlirOperationVerify(mlirModuleGetOperation(module));
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return !isValid;
}
