// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes the ops of attention adjacent. Only neighbors share a kernel, and the
// values or the mask may be computed between the scores and their use.

#include "Contractions.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::named {
#define GEN_PASS_DEF_GROUPATTENTIONPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using linalg::GenericOp;

/// Bounds the search from each contraction.
constexpr size_t kMaxVisited = 32;

bool named::isContraction(linalg::LinalgOp op) {
  return op.getNumReductionLoops() != 0 && op.getNumDpsInputs() == 2 &&
         llvm::none_of(op.getIndexingMapsArray(), [&](AffineMap map) {
           return map.getNumResults() == op.getNumLoops();
         });
}

/// The ops that `factor` comes from, back to the nearest contractions, in
/// order.
static SmallVector<GenericOp> findSources(OpOperand &factor) {
  SetVector<GenericOp> sources;
  auto visit = [&](Value value) {
    auto op = value.getDefiningOp<GenericOp>();
    if (op && op->getBlock() == factor.getOwner()->getBlock() &&
        op.hasPureTensorSemantics() && isMemoryEffectFree(op) &&
        sources.size() < kMaxVisited)
      sources.insert(op);
  };
  visit(factor.get());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t next = 0; next < sources.size(); ++next)
    if (GenericOp op = sources[next]; !isContraction(op))
      llvm::for_each(op.getInputs(), visit);
  SmallVector<GenericOp> ordered(sources.getArrayRef());
  llvm::sort(ordered,
             [](GenericOp a, GenericOp b) { return a->isBeforeInBlock(b); });
  return ordered;
}

/// The ops from the last contraction before `factor` to it, if they reduce it
/// and nothing else uses them.
static SmallVector<GenericOp> findChain(OpOperand &factor) {
  SetVector<Operation *> chain;
  auto isInChain = [&](Value value) {
    return chain.contains(value.getDefiningOp());
  };
  for (GenericOp op : findSources(factor)) {
    if (isContraction(op))
      chain.clear();
    if (isContraction(op) || llvm::any_of(op.getInputs(), isInChain))
      chain.insert(op);
  }
  auto ops = llvm::map_to_vector(chain, llvm::CastTo<GenericOp>);
  auto reduces = [](GenericOp op) { return op.getNumReductionLoops() != 0; };
  auto staysInside = [&](Operation *op) {
    return llvm::all_of(op->getUsers(), [&](Operation *user) {
      return user == factor.getOwner() || chain.contains(user);
    });
  };
  if (llvm::count_if(ops, reduces) < 2 || !llvm::all_of(chain, staysInside))
    return {};
  return ops;
}

namespace {

struct GroupAttentionPass
    : named::impl::GroupAttentionPassBase<GroupAttentionPass> {
  void runOnOperation() override {
    // A move makes the block's order stale, so all chains are found first.
    SmallVector<std::pair<GenericOp, SmallVector<GenericOp>>, 0> chains;
    getOperation().walk([&](GenericOp op) {
      if (isContraction(op))
        for (OpOperand *factor : op.getDpsInputOperands())
          chains.emplace_back(op, findChain(*factor));
    });
    for (auto &[contraction, chain] : llvm::reverse(chains))
      for (GenericOp op : chain)
        op->moveBefore(contraction);
  }
};

} // namespace
