// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Random.h"

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;

RuleOr<Signature> named::randomRule(ArrayRef<Dims> operands,
                                    unsigned numTensors, int64_t seed) {
  SignatureBuilder builder(operands, numTensors);
  builder.appendAll();
  for (unsigned parameter : llvm::seq(1U, numTensors))
    builder.broadcastOverResult(parameter);
  builder.takeExtent(seed);
  return builder.finish();
}
