// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Compiler/Registration.h"

#include "named/Analysis/NameAnalysis.h"
#include "named/Conversion/NamedToLinalg/Passes.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/Transforms/Passes.h"
#include "named/Dialect/Named/Transforms/Transforms.h"
#include "named/Pipelines/Pipelines.h"

using namespace mlir;

void named::registerDialects(DialectRegistry &registry) {
  registry.insert<NamedDialect>();
  registerSignatureModels(registry);
}

void named::registerPassesAndPipelines() {
  registerTransformsPasses();
  registerTransformTestPasses();
  registerNamedToLinalgPasses();
  registerPipelines();
  registerMendedUpstreamPasses();
}
