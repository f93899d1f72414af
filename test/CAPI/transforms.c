// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds the gradient for each example from C, and shards it.
//
// REQUIRES: compiler
// RUN: %cc -std=c99 -Wall -Wextra -Werror %s %capi -o %t
// RUN: %t 2>&1 | FileCheck %s

#include "named-c/Transforms.h"
#include "named-c/Dialect.h"
#include "named-c/Registration.h"

#include <stdio.h>
#include <stdlib.h>

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void require(bool holds) {
  if (!holds)
    exit(1);
}

static MlirValue append(MlirBlock block, const char *name, MlirValue operand) {
  NamedOpRequest request = {.size = sizeof request,
                            .name = text(name),
                            .location = mlirValueGetLocation(operand),
                            .numOperands = 1,
                            .operands = &operand};
  MlirValue result;
  require(!mlirOperationIsNull(namedBlockAppendOp(block, &request, &result)));
  return result;
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  namedRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  MlirModule module = mlirModuleCreateParse(
      context, text("!x = tensor<4x3xf32, #named.dims<N, C>>\n"
                    "func.func @f(%x: !x) -> !x { return %x : !x }"));
  MlirOperation function =
      mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  MlirBlock block =
      mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0));
  MlirOperation end = mlirBlockGetTerminator(block);
  mlirOperationRemoveFromParent(end);

  MlirValue x = mlirBlockGetArgument(block, 0), ones = {NULL}, gradient, result;
  MlirLocation place = mlirValueGetLocation(x);
  require(mlirValueIsNull(namedBlockAppendExample(block, place, x, text("B"))));
  MlirValue example = namedBlockAppendExample(block, place, x, text("N"));
  MlirValue wave = append(block, "named.sin", example);
  MlirValue test = append(block, "named.isnan", example);
  bool isConnected = false;
  namedBlockFindConnectedInputs(block, 1, &wave, 1, &example, &isConnected);
  require(isConnected);
  namedBlockFindConnectedInputs(block, 1, &test, 1, &example, &isConnected);
  require(!isConnected);
  // CHECK: error: gradients need tensors of floats, not 'tensor<3xi1
  require(mlirLogicalResultIsFailure(namedBlockAppendGradients(
      block, 1, &test, &ones, 1, &example, &gradient)));
  require(mlirLogicalResultIsSuccess(namedBlockAppendGradients(
      block, 1, &wave, &ones, 1, &example, &gradient)));
  require(mlirLogicalResultIsSuccess(namedExamplesBatch(
      1, &example, text("N"), 1, &gradient, &result, NULL, NULL)));
  mlirOperationSetOperand(end, 0, result);
  mlirBlockAppendOwnedOperation(block, end);

  int64_t dims[2];
  require(mlirLogicalResultIsSuccess(
      namedFunctionShard(function, text("N"), 2, dims)));
  require(dims[0] == 0 && dims[1] == 0 && mlirOperationVerify(function));
  // CHECK: func.func @f(%[[X:.*]]: tensor<2x3xf32, #named.dims<N, C>>)
  // CHECK: named.cos %[[X]]
  mlirOperationDump(function);

  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
  return 0;
}
