// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PanelCache.h"

#include "../Schedule/Factors.h"

#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// A cache holds its memory for the whole loop.
constexpr int64_t kMaxElements = int64_t{1} << 22;

static std::optional<SetVector<Value>> findWritten(Operation *loop) {
  SetVector<Value> buffers;
  WalkResult result = loop->walk([&](Operation *op) -> WalkResult {
    if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>) ||
        isa<RegionBranchOpInterface>(op))
      return success();
    if (!isa<MemoryEffectOpInterface>(op))
      return failure();
    for (Value operand : op->getOperands())
      if (hasEffect<MemoryEffects::Write>(op, operand))
        buffers.insert(operand);
    return success();
  });
  return result.wasInterrupted() ? std::nullopt : std::optional(buffers);
}

bool PanelCacheFinder::mayChange(Operation *loop, Value buffer) {
  auto [entry, isNew] = written.try_emplace(loop);
  std::optional<SetVector<Value>> &targets = entry->second;
  if (isNew)
    targets = findWritten(loop);
  return !targets || llvm::any_of(*targets, [&](Value target) {
    return !LocalAliasAnalysis().alias(buffer, target).isNo();
  });
}

std::optional<PanelCache>
PanelCacheFinder::allocate(ArrayRef<ScheduledOp> kernel) {
  const ScheduledOp *matmul = llvm::find_if(
      kernel, [](const ScheduledOp &each) { return each.schedule.isMatmul(); });
  if (matmul == kernel.end())
    return std::nullopt;
  const Schedule &schedule = matmul->schedule;
  linalg::LinalgOp op = matmul->op;
  unsigned parallel = matmul->getNumLeadingParallel();
  // Two threads may pack one block, which is harmless only if they just store.
  if (schedule.rowBlock != 0 || schedule.pairs ||
      schedule.loops.size() != parallel + 1)
    return std::nullopt;
  const LoopRun &n = schedule.loops[parallel - 1], &k = schedule.loops.back();
  Factor right = getFactors(op, n.back()).right;
  AffineMap map = op.getMatchingIndexingMap(right.input);
  Value weight = right.input->get();
  auto type = cast<MemRefType>(weight.getType());
  if (right.isComputed || !type.hasStaticShape() ||
      type.getNumElements() > kMaxElements || !map.isProjectedPermutation() ||
      map.getNumResults() != n.size() + k.size() ||
      !llvm::all_of(llvm::concat<const unsigned>(n, k),
                    [&](unsigned loop) { return map.isFunctionOfDim(loop); }))
    return std::nullopt;

  Operation *loop = nullptr;
  for (Operation *outer = op->getParentOp();
       isa<scf::ForOp, scf::WhileOp, scf::IfOp>(outer) &&
       !outer->isAncestor(weight.getParentBlock()->getParentOp());
       outer = outer->getParentOp())
    if (!isa<scf::IfOp>(outer) && !mayChange(outer, weight))
      loop = outer;
  if (!loop)
    return std::nullopt;

  ImplicitLocOpBuilder b(op.getLoc(), loop);
  int64_t size = getExtent(op, k) *
                 int64_t(llvm::alignTo(getExtent(op, n), schedule.getWidth()));
  PanelCache cache{
      memref::AllocOp::create(
          b,
          MemRefType::get(size, getElementTypeOrSelf(op.getDpsInits().front())),
          b.getI64IntegerAttr(kCacheLineBytes)),
      memref::AllocOp::create(b, MemRefType::get({}, b.getIndexType()))};
  memref::StoreOp::create(b, arith::ConstantIndexOp::create(b, 0),
                          cache.isFilled);
  b.setInsertionPointAfter(loop);
  memref::DeallocOp::create(b, cache.panels);
  memref::DeallocOp::create(b, cache.isFilled);
  return cache;
}
