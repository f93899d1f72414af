// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Verifies that scheduled ops can share a kernel.

#include "Schedule.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

constexpr int64_t kMaxRowBlock = 1024;

SmallVector<LinalgOp> cpu::getOps(ArrayRef<ScheduledOp> ops) {
  return llvm::map_to_vector(ops,
                             [](const ScheduledOp &each) { return each.op; });
}

/// Whether `reader` visits each element of `written` once, and at the point of
/// `loops` that writes it.
static bool readsInStep(const ScheduledOp &reader, OpOperand &written,
                        ArrayRef<LoopRun> loops) {
  auto getDims = [](const Access &access, ArrayRef<LoopRun> runs) {
    return llvm::map_to_vector(runs, [&](const LoopRun &run) {
      return llvm::map_to_vector(
          run, [&](unsigned loop) { return access.getSoleDim(loop); });
    });
  };
  return llvm::all_of(reader.op->getOpOperands(), [&](OpOperand &operand) {
    return operand.get() != written.get() ||
           getDims(Access(operand), reader.schedule.loops) ==
               getDims(Access(written), loops);
  });
}

std::optional<Mask> cpu::findMaskOf(ArrayRef<ScheduledOp> ops, size_t matmul) {
  if (!ops[matmul].schedule.skips || matmul + 1 == ops.size())
    return std::nullopt;
  LinalgOp op = ops[matmul].op;
  OpOperand &result = *op.getDpsInitOperand(0);
  if (!readsInStep(ops[matmul + 1], result,
                   ArrayRef(ops[matmul].schedule.loops).drop_back()))
    return std::nullopt;
  return findMask(result.get(), getOps(ops), matmul + 1);
}

bool cpu::canInterleave(ArrayRef<ScheduledOp> ops, size_t reduction) {
  if (reduction < 2)
    return false;
  const ScheduledOp &reader = ops[reduction], &writer = ops[reduction - 2];
  LinalgOp op = reader.op, producer = writer.op;
  size_t depth = reader.schedule.shared + 1;
  return !reader.schedule.isMatmul() && isFillOf(ops[reduction - 1].op, op) &&
         reader.schedule.loops.size() == depth &&
         reader.getNumLeadingParallel() + 1 == depth &&
         writer.schedule.loops.size() == depth &&
         producer.getNumReductionLoops() == 0 &&
         producer.getNumDpsInits() == 1 &&
         llvm::is_contained(op.getDpsInputs(), producer.getDpsInits()[0]) &&
         !llvm::is_contained(producer->getOperands(), op.getDpsInits()[0]) &&
         readsInStep(reader, *producer.getDpsInitOperand(0),
                     writer.schedule.loops);
}

static LogicalResult verifyAttention(ArrayRef<ScheduledOp> ops) {
  int64_t rowBlock = ops.front().schedule.rowBlock;
  if (ops.size() < 2 || !ops[1].schedule.isMatmul() || rowBlock > kMaxRowBlock)
    return reject(ops.front().op) << "fused attention starts with a fill and a "
                                     "matmul, and a block has up to "
                                  << kMaxRowBlock << " rows";
  for (auto [index, each] : llvm::enumerate(ops)) {
    const Schedule &schedule = each.schedule;
    ArrayRef<LoopRun> shared =
        ArrayRef(schedule.loops).take_front(schedule.shared);
    if (schedule.rowBlock != rowBlock ||
        llvm::any_of(shared, [](const LoopRun &run) { return run.size() > 1; }))
      return reject(each.op) << "the ops of fused attention share 'row_block', "
                                "and loops that are not collapsed";
    if (!schedule.isMatmul())
      continue;
    if (index == 0 || !isFillOf(ops[index - 1].op, each.op) ||
        ops[index - 1].schedule.loops.size() != shared.size() + 1 ||
        each.getNumLeadingParallel() != shared.size() + 1 ||
        schedule.loops.size() != shared.size() + 2 ||
        schedule.skinnyRows > rowBlock)
      return reject(each.op)
             << "a matmul in fused attention follows its fill, and adds "
                "only n and k to the shared loops";
  }
  return success();
}

LogicalResult cpu::verifyKernel(ArrayRef<ScheduledOp> ops) {
  const ScheduledOp &first = ops.front();
  if (first.schedule.fused)
    return reject(first.op) << "there is no scheduled op just before it";
  bool isAttention = llvm::any_of(
      ops, [](const ScheduledOp &each) { return each.schedule.rowBlock != 0; });
  if (isAttention && failed(verifyAttention(ops)))
    return failure();
  for (auto [index, each] : llvm::enumerate(ops))
    if (each.schedule.interleaved && !canInterleave(ops, index))
      return reject(each.op) << "only a row's pointwise op, a fill and a "
                                "reduction of that row can be interleaved";
  if (ops.size() == 1)
    return success();

  auto isMatmul = [](const ScheduledOp &each) {
    return each.schedule.isMatmul();
  };
  bool hasMatmul = !isAttention && llvm::any_of(ops, isMatmul);
  SmallVector<SharedLoops> members;
  for (const ScheduledOp &each : ops) {
    LinalgOp op = each.op;
    const Schedule &schedule = each.schedule;
    if (schedule.shared == 0 || schedule.shared != first.schedule.shared)
      return reject(op) << "fused ops must share equally many loops";
    SharedLoops &member = members.emplace_back(SharedLoops{op, {}});
    for (int64_t i = 0; i < schedule.shared; ++i) {
      if (schedule.loops[i].size() != first.schedule.loops[i].size())
        return reject(op) << "fused ops must collapse shared loops alike";
      llvm::append_range(member.loops, schedule.loops[i]);
    }
    if (!hasMatmul)
      continue;
    // Only a fill of the matmul's result may come before the matmul.
    size_t position = &each - ops.begin();
    bool isInPlace =
        schedule.isMatmul()
            ? position == 0 || (position == 1 && !first.schedule.isMatmul())
            : op.getNumReductionLoops() == 0;
    if (!isInPlace || member.loops.size() != op.getNumParallelLoops())
      return reject(op) << "a matmul takes one fill before it and pointwise "
                           "ops after it, which share all its parallel loops";
  }
  if (hasMatmul && !first.schedule.isMatmul()) {
    LinalgOp fill = first.op;
    LinalgOp matmul = ops[1].op;
    if (!isFillOf(fill, matmul))
      return reject(fill) << "expected a fill of the matmul's result";
  }
  if (!canShareLoops(members))
    return reject(first.op) << "the fused ops cannot share these loops";
  return success();
}
