// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Calls classify.mlir from C:
//
//   named-compile examples/classify.mlir -o classify.o --emit object
//   cc examples/call.c classify.o -I. -lm -o call

#include "classify.h"

#include <stdio.h>

static NamedTensor makeMatrix(float *data, int64_t *shape) {
  NamedTensor tensor = {.data = data,
                        .device = {NAMED_DEVICE_CPU, 0},
                        .ndim = 2,
                        .dtype = {NAMED_FLOAT, 32, 1},
                        .shape = shape};
  return tensor;
}

static int32_t classify(const NamedTensor *arguments) {
  NamedManagedTensor *result;
  char message[512];
  int32_t status =
      classify_call(arguments, 2, &result, 1, NULL, message, sizeof(message));
  if (status != NAMED_OK) {
    printf("status %d: %s\n", (int)status, message);
    return status;
  }
  const float *scores = result->dl_tensor.data;
  const int64_t *shape = result->dl_tensor.shape;
  for (int64_t row = 0; row < shape[0]; ++row)
    printf("%.3f %.3f\n", scores[row * shape[1]], scores[row * shape[1] + 1]);
  result->deleter(result);
  return status;
}

int main(void) {
  const NamedFunction *function = classify_function();
  for (size_t i = 0; i < function->num_arguments; ++i) {
    const char *const *names = function->arguments[i].names;
    printf("argument #%zu: %s, %s\n", i, names[0], names[1]);
  }

  float x[] = {1, 2, 3, 0, 0, -1};
  float weights[] = {1, 0, 0, 1, 0.5f, 0};
  int64_t xShape[] = {2, 3}, weightsShape[] = {3, 2};
  NamedTensor arguments[] = {makeMatrix(x, xShape),
                             makeMatrix(weights, weightsShape)};
  if (classify(arguments) != NAMED_OK)
    return 1;

  // A mistake: three rows of two features.
  arguments[0].shape = weightsShape;
  return classify(arguments) != NAMED_BAD_ARGUMENT;
}
