// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Compiler/Registration.h"
#include "named/Codegen/Passes.h"
#include "named/Conversion/NamedToLinalg/Passes.h"
#include "named/Pipelines/Pipelines.h"
#include "named/Transforms/Grad/Gradients.h"

#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace mlir::named;

namespace {
/// Upstream's pass, after lowering the ops on which it crashes.
struct ExpandStridedMetadata
    : PassWrapper<ExpandStridedMetadata, OperationPass<>> {
  static const Pass &getUpstream() {
    static const Pass *pass =
        memref::createExpandStridedMetadataPass().release();
    return *pass;
  }
  static TypeID resolveTypeID() { return getUpstream().getTypeID(); }
  StringRef getArgument() const override { return getUpstream().getArgument(); }
  StringRef getDescription() const override {
    return getUpstream().getDescription();
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    getUpstream().getDependentDialects(registry);
  }

  void runOnOperation() override {
    OpPassManager pm(getOperation()->getName());
    pm.addPass(createLowerDynamicSplitsPass());
    pm.addPass(memref::createExpandStridedMetadataPass());
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};

} // namespace

void named::registerPassesAndPipelines() {
  registerCheckPasses();
  registerTransformsPasses();
  registerGradTestPasses();
  registerNamedToLinalgPasses();
  registerLoweringTestPasses();
  registerCodegenPasses();
  registerPipelines();
  PassRegistration<ExpandStridedMetadata>();
}
