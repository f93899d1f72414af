// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The pass `named-grad`.

#include "named/Builder/FunctionPass.h"
#include "named/Builder/Functions.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Transforms/Grad/Gradients.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::named {
#define GEN_PASS_DEF_NAMEDGRADPASS
#include "named/Dialect/Named/Transforms/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
struct NamedGradPass
    : FunctionPass<named::impl::NamedGradPassBase<NamedGradPass>> {
  using FunctionPass::FunctionPass;
  LogicalResult transform(FunctionCopy &copy) override;
};

} // namespace

LogicalResult NamedGradPass::transform(FunctionCopy &copy) {
  Block &body = copy.function.front();
  std::optional<SmallVector<BlockArgument>> inputs =
      copy.select(argnums.empty() ? ArrayRef<unsigned>{0} : *argnums,
                  isFloatTensor, "a tensor of floats");
  if (!inputs)
    return failure();
  std::optional<SmallVector<Value>> results =
      copy.copyOriginal(body.getArguments());
  if (!results)
    return failure();

  SmallVector<Value> outputs, seeds;
  if (vjp) {
    for (Value result : *results) {
      if (!isFloatTensor(result.getType()))
        continue;
      outputs.push_back(result);
      seeds.push_back(body.addArgument(result.getType(), result.getLoc()));
    }
  } else if (!results->empty() && isFloatTensor(results->front().getType()) &&
             getWrittenDims(results->front().getType()).empty()) {
    outputs = {results->front()};
    seeds = {nullptr};
  } else {
    return emitAt(copy.function)
           << "needs a float tensor of rank 0 as its first result; reduce it, "
              "or use 'vjp'";
  }
  std::optional<SmallVector<Value>> gradients =
      appendGradients(body, outputs, seeds, ArrayRef(*inputs),
                      [&](Value old, Value replacement) {
                        llvm::replace(*results, old, replacement);
                      });
  if (!gradients)
    return failure();
  copy.keepsResults = value;
  if (!value)
    results->clear();
  results->append(*gradients);
  copy.finish(*results);
  return success();
}

namespace {
struct TestDerivativesPass
    : PassWrapper<TestDerivativesPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestDerivativesPass)

  StringRef getArgument() const override { return "test-named-derivatives"; }
  StringRef getDescription() const override {
    return "List the ops of each loaded dialect that gradients do not know of "
           "(for tests; not stable)";
  }

  void runOnOperation() override {
    for (RegisteredOperationName name : getContext().getRegisteredOperations())
      if (!isKnownToGradients(name))
        llvm::outs() << name << " has neither a derivative nor an opt-out\n";
  }
};
} // namespace

void named::registerGradTestPasses() {
  PassRegistration<TestDerivativesPass>();
}
