// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Canonicalisation of programs whose checks may turn out to always fail.
//
// Folding casts can show that two dynamic sizes are static and different. The
// ops that relied on their check are then invalid, but also never reached.

#include "Passes.h"
#include "RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::named;

static bool alwaysFails(Operation &op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call &&
         (call.getCallee() == kFail || call.getCallee() == kFailComparison);
}

/// Any value of `type`, for a use that is never reached.
static Value createStandIn(OpBuilder &builder, Location loc, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return ub::PoisonOp::create(builder, loc, type);
  SmallVector<Value> sizes(tensor.getNumDynamicDims(),
                           arith::ConstantIndexOp::create(builder, loc, 0));
  return tensor::EmptyOp::create(builder, loc, type, sizes);
}

static void dropUnreachedOps(Block *block) {
  auto failure = llvm::find_if(*block, alwaysFails);
  if (failure == block->end() || !block->mightHaveTerminator())
    return;
  auto unreached = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_range(std::next(failure), std::prev(block->end()))));
  OpBuilder builder(block->getTerminator());
  for (Operation *op : llvm::reverse(unreached)) {
    for (Value result : op->getResults())
      if (!result.use_empty())
        result.replaceAllUsesWith(
            createStandIn(builder, op->getLoc(), result.getType()));
    op->erase();
  }
}

namespace {

struct SimplifyPass : CodegenPass<SimplifyPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SimplifyPass)
  static constexpr StringLiteral kName = "named-simplify";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<tensor::TensorDialect, ub::UBDialect>();
  }

  void runOnOperation() override {
    // Upstream's pass cannot serve, since the verifier runs after it.
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    for (Dialect *dialect : context->getLoadedDialects())
      dialect->getCanonicalizationPatterns(patterns);
    for (RegisteredOperationName name : context->getRegisteredOperations())
      name.getCanonicalizationPatterns(patterns, context);
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal().setRegionSimplificationLevel(
        GreedySimplifyRegionLevel::Normal);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns), config);
    getOperation()->walk<WalkOrder::PreOrder>(dropUnreachedOps);
  }
};

} // namespace

std::unique_ptr<Pass> named::createSimplifyPass() {
  return std::make_unique<SimplifyPass>();
}
