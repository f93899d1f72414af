// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// CSE in linear time. Upstream's hash of an op ignores its regions, so the
// values that they capture are hashed into a temporary attribute.

#include "named/Codegen/Passes.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::named {
#define GEN_PASS_DEF_TENSORCSEPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

constexpr StringLiteral kCapturesAttr = "named.captures";
/// A mark keeps an op from standing in for its equal in a nested region, so
/// shorter functions get none.
constexpr unsigned kMinOps = 256;

/// Gives each op of `body` that captures values a hash of how they are
/// computed, so values that are about to be merged count as the same.
static void markCaptures(Region &body) {
  if (!llvm::hasNItemsOrMore(body.getOps(), kMinOps))
    return;
  DenseMap<Value, llvm::hash_code> hashes;
  auto hash = [&](Value value) {
    return hashes.lookup_or(value, hash_value(value));
  };
  for (Operation &op : body.getOps()) {
    uint64_t captures = 0;
    visitUsedValuesDefinedAbove(
        op.getRegions(), [&](OpOperand *use) { captures += hash(use->get()); });
    if (captures != 0)
      op.setDiscardableAttr(kCapturesAttr, Builder(&op).getI64IntegerAttr(
                                               static_cast<int64_t>(captures)));
    llvm::hash_code own = OperationEquivalence::computeHash(
        &op, hash, OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
    for (OpResult result : op.getResults())
      hashes[result] = llvm::hash_combine(own, result.getResultNumber());
  }
}

namespace {

struct TensorCSEPass : named::impl::TensorCSEPassBase<TensorCSEPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    DominanceInfo dominance;
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      markCaptures(function.getFunctionBody());
      eliminateCommonSubExpressions(rewriter, dominance, function);
      for (Operation &op : function.getFunctionBody().getOps())
        op.removeDiscardableAttr(kCapturesAttr);
    }
  }
};

} // namespace
