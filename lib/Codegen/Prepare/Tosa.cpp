// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Bounds.h"
#include "named/Codegen/Passes.h"

#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::named {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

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
  return pm;
}

namespace {
struct LowerTosaPass : named::impl::LowerTosaPassBase<LowerTosaPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    makePipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    // What an op lowers to inherits its location, and nothing else.
    DenseSet<Location> origins;
    getOperation().walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() != "tosa")
        return;
      op->setLoc(NameLoc::get(op->getName().getIdentifier(), op->getLoc()));
      origins.insert(op->getLoc());
    });
    if (origins.empty())
      return markAllAnalysesPreserved();
    OpPassManager pm = makePipeline();
    if (failed(runPipeline(pm, getOperation())))
      return signalPassFailure();
    getOperation().walk([&](Operation *op) {
      if (!origins.contains(op->getLoc()))
        return;
      auto origin = cast<NameLoc>(op->getLoc());
      op->setLoc(origin.getChildLoc());
      markForBoundsChecks(op, origin.getName());
    });
  }
};
} // namespace
