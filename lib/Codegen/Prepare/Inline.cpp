// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Inlining, so that fusion sees across calls. Upstream's inliner works from the
// leaves up with no limit on size, which takes quadratic time on a chain of
// calls and exponential space when each function calls the next one twice.

#include "named/Codegen/Passes.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

#include <deque>

namespace mlir::named {
#define GEN_PASS_DEF_BOUNDEDINLINEPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// How many ops may be added by copies of a function after its first.
constexpr int64_t kGrowthBudget = 4000;
/// Inlining adds the callee's nesting to the call's; this bounds the sum.
constexpr unsigned kMaxCallDepth = 16;

static bool isNestedTooDeeply(Operation *op) {
  for (unsigned depth = 0; op; op = op->getParentOp())
    if (++depth > kMaxCallDepth)
      return true;
  return false;
}

/// The functions that may be inlined, with their numbers of ops.
static DenseMap<Operation *, int64_t> findCandidates(const CallGraph &graph) {
  DenseMap<Operation *, int64_t> sizes;
  for (auto scc = llvm::scc_begin(&graph); !scc.isAtEnd(); ++scc) {
    if (scc.hasCycle() || scc->front()->isExternal())
      continue;
    auto function = dyn_cast<func::FuncOp>(
        scc->front()->getCallableRegion()->getParentOp());
    if (function && !function.getNoInline() &&
        function.getBody().hasOneBlock() &&
        isa<func::ReturnOp>(function.front().getTerminator()))
      function->walk([&](Operation *) { ++sizes[function]; });
  }
  return sizes;
}

namespace {

struct BoundedInlinePass
    : named::impl::BoundedInlinePassBase<BoundedInlinePass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    DenseMap<Operation *, int64_t> sizes =
        findCandidates(getAnalysis<CallGraph>());
    std::deque<func::CallOp> calls;
    auto collectCalls = [&](Operation *root) {
      root->walk([&](func::CallOp call) { calls.push_back(call); });
    };
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function.isPublic())
        continue;
      collectCalls(function);
      // It is about to grow, and stays in the module whether inlined or not.
      sizes.erase(function);
    }

    DenseSet<Operation *> copied;
    int64_t budget = kGrowthBudget;
    for (; !calls.empty(); calls.pop_front()) {
      func::CallOp call = calls.front();
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      int64_t size = sizes.lookup(callee);
      if (size == 0 || call.getNoInline() || isNestedTooDeeply(call))
        continue;
      if (!copied.insert(callee).second) {
        if (size > budget)
          continue;
        budget -= size;
      }
      OpBuilder builder(call);
      IRMapping mapping;
      mapping.map(callee.getArguments(), call.getOperands());
      for (Operation &op : callee.front().without_terminator())
        collectCalls(builder.clone(op, mapping));
      for (auto [result, value] : llvm::zip_equal(
               call.getResults(), callee.front().back().getOperands()))
        result.replaceAllUsesWith(mapping.lookup(value));
      call.erase();
    }
  }
};

} // namespace
