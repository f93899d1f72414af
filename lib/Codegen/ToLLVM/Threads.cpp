// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decides which parallel loops get threads, and how many.

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::named {
#define GEN_PASS_DEF_SERIALIZELOOPSPASS
#define GEN_PASS_DEF_SETTEAMSIZEPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// Collectives and recursion stay on the calling thread, and a reduction's
/// rounding would depend on the team's size.
static bool canRunOnThreads(scf::ParallelOp loop,
                            const CallStateAnalysis &analysis) {
  WalkResult result = loop->walk([&](Operation *op) {
    return analysis.usesCallState(op) ? WalkResult::interrupt()
                                      : WalkResult::advance();
  });
  return loop.getNumResults() == 0 && !result.wasInterrupted();
}

namespace {

struct SerializeLoopsPass
    : named::impl::SerializeLoopsPassBase<SerializeLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    DenseSet<Operation *> threaded;
    if (keepThreads) {
      CallStateAnalysis analysis(getOperation());
      getOperation().walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
        if (!canRunOnThreads(loop, analysis))
          return WalkResult::advance();
        threaded.insert(loop);
        return WalkResult::skip();
      });
    }
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([&](Operation *op) {
      return !isa<scf::ParallelOp>(op) || threaded.contains(op);
    });
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

struct SetTeamSizePass : named::impl::SetTeamSizePassBase<SetTeamSizePass> {
  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    getOperation().walk([&](omp::ParallelOp region) {
      OpBuilder builder(region);
      region.getNumThreadsMutable().assign(runtime.call(
          builder, region.getLoc(), kNumThreads, {}, builder.getI32Type()));
    });
  }
};

} // namespace
