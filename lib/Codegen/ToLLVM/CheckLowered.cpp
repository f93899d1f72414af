// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reports the ops that no lowering has handled.

#include "named/Codegen/Passes.h"

namespace mlir::named {
#define GEN_PASS_DEF_CHECKLOWEREDPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {

struct CheckLoweredPass : named::impl::CheckLoweredPassBase<CheckLoweredPass> {
  void runOnOperation() override {
    // Casts surround any op that was left behind, which is the better culprit.
    Operation *culprit = nullptr;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      StringRef dialect = op->getName().getDialectNamespace();
      if (op == getOperation() ||
          llvm::is_contained({"llvm", "nvvm", "omp"}, dialect) ||
          op->getName().getStringRef() == "gpu.binary")
        return WalkResult::advance();
      bool isCast = isa<UnrealizedConversionCastOp>(op);
      if (!culprit || !isCast)
        culprit = op;
      return isCast ? WalkResult::advance() : WalkResult::interrupt();
    });
    if (!culprit)
      return;
    emitError(culprit->getLoc())
        << "cannot compile '" << culprit->getName() << "' of type "
        << FunctionType::get(&getContext(), culprit->getOperandTypes(),
                             culprit->getResultTypes());
    signalPassFailure();
  }
};

} // namespace
