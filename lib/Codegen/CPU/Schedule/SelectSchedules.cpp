// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Records each op's schedule.

#include "Grouping.h"
#include "OpAnalysis.h"
#include "Strategy.h"
#include "named/Codegen/CPU/Host.h"
#include "named/Codegen/Loops/ReorderableRuns.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::named {
#define GEN_PASS_DEF_CPUSELECTSCHEDULESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

namespace {

struct SelectSchedulesPass
    : named::impl::CPUSelectSchedulesPassBase<SelectSchedulesPass> {
  using Base::Base;

  void runOnOperation() override;
  void scheduleBlock(Block &block, bool isNested);
  void scheduleNeighbors(ArrayRef<LinalgOp> ops, bool isNested);
  void leaveToLoops(LinalgOp op, StringRef reason) const {
    if (remarks)
      emitRemark(op.getLoc()) << "runs as plain loops: " << reason;
  }

  CPUTarget target;
  /// Gathered last, since each move makes a block's order stale.
  SmallVector<SmallVector<LinalgOp>, 0> kernels;
};

} // namespace

/// `ops` have nothing between them that they cannot sink past. Inside a
/// parallel loop there are no more threads to use.
void SelectSchedulesPass::scheduleNeighbors(ArrayRef<LinalgOp> ops,
                                            bool isNested) {
  auto record = [&](Kernel kernel) {
    kernels.push_back(getOps(kernel));
    for (ScheduledOp &member : kernel) {
      member.schedule.fused = &member != &kernel.front();
      if (isNested)
        member.schedule.grain = 0;
      member.schedule.attachTo(member.op);
    }
  };
  auto recordAlone = [&](ArrayRef<LinalgOp> singles) {
    for (LinalgOp op : singles) {
      if (std::optional<LoopOrder> order = chooseOrder(op))
        record(
            {{op, scheduleVectorKernel(op, collapse(op, *order), 0, target)}});
      else
        leaveToLoops(op, "a reduction that must keep its order has no "
                         "parallel loop");
    }
  };

  for (size_t anchor = 0; anchor < ops.size();) {
    auto [first, kernel] = formKernel(ops, anchor, isNested, target);
    if (kernel.empty()) {
      ++anchor;
      continue;
    }
    recordAlone(ops.take_front(first));
    record(kernel);
    ops = ops.drop_front(first + kernel.size());
    anchor = 0;
  }
  recordAlone(ops);
}

void SelectSchedulesPass::scheduleBlock(Block &block, bool isNested) {
  for (Operation &op : block)
    if (!isa<LinalgOp>(op))
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          scheduleBlock(nested,
                        isNested || op.hasTrait<OpTrait::HasParallelRegion>());
  auto hasKernel = [&](LinalgOp op) {
    std::optional<StringRef> obstacle = findObstacle(op);
    if (obstacle)
      leaveToLoops(op, *obstacle);
    return !obstacle;
  };
  for (ArrayRef<LinalgOp> run : findReorderableRuns(block, hasKernel))
    scheduleNeighbors(run, isNested);
}

void SelectSchedulesPass::runOnOperation() {
  ModuleOp module = getOperation();
  target = completeTarget({vectorBits, vectorRegisters, l1Bytes, l2Bytes,
                           hasFMA.getValue(), hasBF16Dot});
  if (failed(verifyTarget(target, module.getLoc())))
    return signalPassFailure();
  convertStridedCopies(module);
  scheduleBlock(*module.getBody(), /*isNested=*/false);
  for (ArrayRef<LinalgOp> kernel : std::exchange(kernels, {}))
    gather(kernel);
}
