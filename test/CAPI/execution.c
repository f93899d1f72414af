// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs passes, and compiles and calls a function, from C.
//
// REQUIRES: compiler
// RUN: %cc -std=c99 -Wall -Wextra -Werror %s %capi -o %t
// RUN: env NAMED_CACHE_SIZE=0 %t | FileCheck %s
// TARGETS: cpu cuda-emulated cuda

#include "named-c/Execution.h"
#include "named-c/Registration.h"

#include "mlir-c/Pass.h"

#include <stdio.h>

static const char kProgram[] =
    "!x = tensor<?x2xf32, #named.dims<N, C>>\n"
    "func.func @main(%x: !x) -> tensor<?xf32> {\n"
    "  %s = named.sum %x over [C] : !x -> tensor<?xf32>\n"
    "  return %s : tensor<?xf32>\n"
    "}\n";

static MlirStringRef text(const char *string) {
  return mlirStringRefCreateFromCString(string);
}

static void print(MlirStringRef part, void *file) {
  fwrite(part.data, 1, part.length, file);
}

static void runPasses(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  namedRegisterAllDialects(registry);
  namedRegisterPassesAndPipelines();
  namedRegisterPassesAndPipelines();
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  MlirModule module = mlirModuleCreateParse(context, text(kProgram));
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(passes),
                               text("named-to-cpu"), print, stdout);
  mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  // CHECK: llvm.func @main_named_entry
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  mlirPassManagerDestroy(passes);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  mlirDialectRegistryDestroy(registry);
}

static NamedExecutable compile(const char *program, uint32_t flags) {
  NamedDevice device;
  namedDeviceParse(text(""), &device, print, stdout);
  return namedExecutableCompile(text(program), text(""), device, flags, print,
                                stdout);
}

static NamedExecutable compileWith(const char *options, uint32_t flags) {
  NamedDevice cpu = {NAMED_DEVICE_CPU, 0};
  return namedExecutableCompileWithOptions(
      mlirStringRefCreateFromCString(kProgram),
      mlirStringRefCreateFromCString(""), cpu, flags,
      mlirStringRefCreateFromCString(options), NULL, NULL, print, stdout);
}

int main(void) {
  runPasses();

  // CHECK: <program>:1:1: error:
  // CHECK: null: 1
  printf("null: %d\n", namedExecutableIsNull(compile("?", 0)));
  // CHECK: the flags 0x80 are unknown
  compile(kProgram, 0x80);

  namedExecutableDestroy(compile(kProgram, NAMED_COMPILE_STRICT));
  NamedExecutable sum = compile(kProgram, NAMED_COMPILE_STRICT);
  // CHECK: compiled 1, found 1
  printf("compiled %d, found %d\n",
         (int)namedCacheGetCount(NAMED_CACHE_COMPILED),
         (int)namedCacheGetCount(NAMED_CACHE_MEMORY_HITS));

  // Options choose what is compiled, and are part of the cache's key.
  // CHECK: invalid pipeline options 'chip=sm_80': no such option chip
  compileWith("chip=sm_80", 0);
  // CHECK: vector
  // CHECK-SAME: 100
  compileWith("vector-bits=100", 0);
  for (int i = 0; i < 2; ++i) {
    namedExecutableDestroy(compileWith("vector-bits=128", 0));
    namedExecutableDestroy(compileWith("vector-bits=256", 0));
    namedExecutableDestroy(
        compileWith("vector-bits=128", NAMED_COMPILE_UNCACHED));
  }
  // CHECK: compiled 3, found 3
  printf("compiled %d, found %d\n",
         (int)namedCacheGetCount(NAMED_CACHE_COMPILED),
         (int)namedCacheGetCount(NAMED_CACHE_MEMORY_HITS));

  size_t count;
  const NamedValue *value = namedExecutableGetResults(sum, &count);
  // CHECK: 1 result: N, -1, f32
  printf("%zu result: %s, %d, %s\n", count, value->names[0],
         (int)value->shape[0], value->element_type);

  // The columns of a 2x3 matrix, from the last.
  float data[] = {1, 2, 3, 10, 20, 30};
  int64_t shape[] = {3, 2}, strides[] = {-1, 3};
  NamedTensor x = {.data = data,
                   .byte_offset = 2 * sizeof(float),
                   .device = {NAMED_DEVICE_CPU, 0},
                   .ndim = 2,
                   .dtype = {NAMED_FLOAT, 32, 1},
                   .shape = shape,
                   .strides = strides};
  NamedManagedTensor *result;
  // CHECK: has 1 result(s), but got room for 0
  namedExecutableCall(sum, 1, &x, 0, NULL, 0, 0, print, stdout);
  // CHECK: threads must be from 0 to 1024, not -1
  namedExecutableCall(sum, 1, &x, 1, &result, -1, 0, print, stdout);
  if (result || mlirLogicalResultIsFailure(namedExecutableCall(
                    sum, 1, &x, 1, &result, 0, NAMED_CALL_RESULTS_ON_DEVICE,
                    print, stdout)))
    return 1;
  namedExecutableDestroy(sum);

  // Into the first row, reversed again.
  x.ndim = 1;
  namedTensorAssign(&x, &result->dl_tensor, print, stdout);
  result->deleter(result);
  // CHECK: sums: 11 22 33, then 10
  printf("sums: %g %g %g, then %g\n", data[0], data[1], data[2], data[3]);

  x.data = NULL;
  // CHECK: its data is null
  return namedTensorClone(&x, x.device, print, stdout) ||
         namedTensorClone(&x, x.device, NULL, NULL);
}
