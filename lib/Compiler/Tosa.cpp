// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Compiler/Tosa.h"

#include "Codegen/Common/Passes.h"
#include "named/Conversion/NamedToLinalg/Passes.h"

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::named;

static OpPassManager makePipeline() {
  OpPassManager pm(ModuleOp::getOperationName());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createCheckInputPass());
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(tosa::createTosaOptionalDecompositionsPass());
  functions.addPass(createTosaToSCFPass());
  functions.addPass(tosa::createTosaToLinalgNamed());
  functions.addPass(tosa::createTosaToLinalg());
  functions.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
  functions.addPass(createTosaToTensorPass());
  // TOSA lets a dynamic size stretch, so sizes can only now be compared.
  pm.addPass(createConvertNamedToLinalgPass());
  return pm;
}

namespace {
struct LowerTosaPass : CodegenPass<LowerTosaPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerTosaPass)
  static constexpr StringLiteral kName = "named-lower-tosa";

  void getDependentDialects(DialectRegistry &registry) const override {
    makePipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    WalkResult search = getOperation().walk([](Operation *op) {
      return op->getName().getDialectNamespace() == "tosa"
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    if (!search.wasInterrupted())
      return markAllAnalysesPreserved();
    OpPassManager pm = makePipeline();
    if (failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};
} // namespace

std::unique_ptr<Pass> named::createLowerTosaPass() {
  return std::make_unique<LowerTosaPass>();
}
