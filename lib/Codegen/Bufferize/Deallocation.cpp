// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Speeds up and refines deallocation. Upstream frees all buffers of a block
// with one `bufferization.dealloc`, and simplifies that by comparing each pair
// of them.

#include "WrittenArguments.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::named {
#define GEN_PASS_DEF_CLONEBORROWEDRESULTSPASS
#define GEN_PASS_DEF_SPLITDEALLOCSPASS
#define GEN_PASS_DEF_FREEEARLYPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static auto getBuffers(Operation *op) {
  return llvm::make_filter_range(op->getResults(), [](Value result) {
    return isa<BaseMemRefType>(result.getType());
  });
}

/// Whether the buffers that `op` gives are new. Two results of one call may be
/// the same.
static bool allocates(Operation *op) {
  return isa<memref::AllocOp, bufferization::CloneOp, func::CallOp>(op);
}

static Value skipViews(Value buffer) {
  return memref::skipViewLikeOps(cast<MemrefValue>(buffer));
}

static void cloneBorrowedResults(func::ReturnOp op) {
  OpBuilder builder(op);
  for (OpOperand &result : op->getOpOperands()) {
    if (!isa<MemRefType>(result.get().getType()))
      continue;
    Value source = skipViews(result.get());
    if (isa<BlockArgument>(source)
            ? source.getParentBlock()->isEntryBlock()
            : isa<memref::GetGlobalOp>(source.getDefiningOp()))
      result.set(bufferization::CloneOp::create(builder, result.get().getLoc(),
                                                result.get()));
  }
}

/// The op that allocates the memory of `buffer`, if only views lie between.
static Operation *findAllocation(Value buffer) {
  Operation *op = skipViews(buffer).getDefiningOp();
  return op && allocates(op) ? op : nullptr;
}

/// Whether the buffers of `op` have no other aliases than their views, and no
/// other owner than `dealloc`.
static bool hasOnlyViews(Operation *op, bufferization::DeallocOp dealloc) {
  Block *block = dealloc->getBlock();
  SmallVector<Value> pending(getBuffers(op));
  while (!pending.empty()) {
    Value buffer = pending.pop_back_val();
    for (Operation *user : buffer.getUsers()) {
      if (user == dealloc || user == &block->back() || allocates(user))
        continue;
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (view && view.getViewSource() == buffer)
        llvm::append_range(pending, getBuffers(user));
      else if (!getBuffers(user).empty() ||
               user->hasTrait<OpTrait::IsTerminator>() ||
               isa<bufferization::DeallocOp, RegionBranchOpInterface>(user))
        return false;
    }
  }
  return true;
}

/// Takes the buffers whose ownership is statically known out of `dealloc`.
static void splitDealloc(bufferization::DeallocOp dealloc) {
  DenseSet<Operation *> retained;
  for (Value buffer : dealloc.getRetained())
    retained.insert(findAllocation(buffer));
  DenseMap<Operation *, bool> isKnown;
  for (auto [buffer, condition] :
       llvm::zip_equal(dealloc.getMemrefs(), dealloc.getConditions())) {
    Operation *op = findAllocation(buffer);
    if (!op)
      continue;
    auto [entry, isNew] = isKnown.try_emplace(op, true);
    if (isNew)
      entry->second =
          op->getBlock() == dealloc->getBlock() && hasOnlyViews(op, dealloc) &&
          (!retained.contains(op) || llvm::hasSingleElement(getBuffers(op)));
    entry->second &= matchPattern(condition, m_One());
  }

  ImplicitLocOpBuilder b(dealloc.getLoc(), dealloc);
  SmallVector<Value> buffers, conditions, kept, ownerships;
  DenseSet<Operation *> freed;
  for (auto [buffer, condition] :
       llvm::zip_equal(dealloc.getMemrefs(), dealloc.getConditions())) {
    Operation *op = findAllocation(buffer);
    if (!isKnown.lookup(op)) {
      buffers.push_back(buffer);
      conditions.push_back(condition);
    } else if (!retained.contains(op) && freed.insert(op).second) {
      // The runtime ignores the second release of a buffer.
      for (Value result : getBuffers(op))
        memref::DeallocOp::create(b, result);
    }
  }
  Value yes = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (auto [buffer, ownership] :
       llvm::zip_equal(dealloc.getRetained(), dealloc.getResults())) {
    if (isKnown.lookup(findAllocation(buffer))) {
      ownership.replaceAllUsesWith(yes);
    } else {
      kept.push_back(buffer);
      ownerships.push_back(ownership);
    }
  }
  auto rest = bufferization::DeallocOp::create(b, buffers, conditions, kept);
  for (auto [old, fresh] : llvm::zip_equal(ownerships, rest.getResults()))
    old.replaceAllUsesWith(fresh);
  dealloc.erase();
}

/// Moves each `memref.dealloc` of what `block` allocates up to its last use.
static void freeEarly(Block *block) {
  auto deallocs = llvm::to_vector(block->getOps<memref::DeallocOp>());
  if (deallocs.empty())
    return;
  // For each op, the last that uses its buffers or what may alias them.
  DenseMap<Operation *, Operation *> lastUsers;
  for (Operation &op : llvm::reverse(*block)) {
    Operation *last = &op;
    for (Value buffer : getBuffers(&op)) {
      for (Operation *user : buffer.getUsers()) {
        Operation *outer = block->findAncestorOpInBlock(*user);
        if (!outer)
          outer = &block->back();
        else if (isa<memref::DeallocOp>(outer) && allocates(&op))
          continue;
        else if (!allocates(outer))
          outer = lastUsers.lookup_or(outer, &block->back());
        if (last->isBeforeInBlock(outer))
          last = outer;
      }
    }
    lastUsers[&op] = last;
  }
  // A move makes the block's order stale, so all places are found first.
  SmallVector<std::pair<Operation *, Operation *>> moves;
  for (memref::DeallocOp dealloc : deallocs) {
    Operation *op = dealloc.getMemref().getDefiningOp();
    if (op && op->getBlock() == block && allocates(op) &&
        lastUsers.at(op)->isBeforeInBlock(dealloc))
      moves.emplace_back(dealloc, lastUsers.at(op));
  }
  for (auto [dealloc, last] : moves)
    dealloc->moveAfter(last);
}

namespace {

struct CloneBorrowedResultsPass
    : named::impl::CloneBorrowedResultsPassBase<CloneBorrowedResultsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<cf::ControlFlowDialect, scf::SCFDialect>();
  }

  void runOnOperation() override {
    getOperation().walk(storeWrites);
    getOperation().walk(cloneBorrowedResults);
  }
};

struct SplitDeallocsPass
    : named::impl::SplitDeallocsPassBase<SplitDeallocsPass> {
  void runOnOperation() override { getOperation().walk(splitDealloc); }
};

struct FreeEarlyPass : named::impl::FreeEarlyPassBase<FreeEarlyPass> {
  void runOnOperation() override { getOperation().walk(freeEarly); }
};

} // namespace
