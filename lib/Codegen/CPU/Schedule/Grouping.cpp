// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decides which ops share a kernel.

#include "Grouping.h"

#include "OpAnalysis.h"
#include "Strategy.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;
using linalg::LinalgOp;

/// Keeps the pairwise checks, and the code of one kernel, small.
constexpr size_t kMaxFusedOps = 24;
constexpr size_t kMaxEpilogueOps = 2;
/// A matmul of fewer columns spends its time fetching the left factor.
constexpr int64_t kMinColumns = 256;

/// Adds `op` to `members`, which stay in program order, if it can share their
/// loops and `accept` agrees.
static bool join(SmallVector<SharedLoops> &members, LinalgOp op,
                 function_ref<bool(const SharedLoops &)> accept) {
  if (members.size() == kMaxFusedOps)
    return false;
  for (const SharedLoops &member : members) {
    std::optional<SharedLoops> match = matchLoops(op, member);
    if (!match)
      continue;
    SmallVector<SharedLoops> grown = members;
    auto isEarlier = [&](const SharedLoops &other) {
      return other.op->isBeforeInBlock(op);
    };
    grown.insert(llvm::partition_point(grown, isEarlier), *match);
    if (!canShareLoops(grown) || !accept(*match))
      return false;
    members = std::move(grown);
    return true;
  }
  return false;
}

static bool isFill(Operation *op) { return isa<linalg::FillOp>(op); }

static unsigned translate(unsigned loop, const SharedLoops &from,
                          const SharedLoops &to) {
  return to.loops[llvm::find(from.loops, loop) - from.loops.begin()];
}

/// Whether `epilogue` lets the matmul's `columns` be collapsed into runs as
/// long as they would be without it, or long enough.
static bool keepsColumnsLong(const SharedLoops &matmul,
                             const SharedLoops &epilogue,
                             ArrayRef<unsigned> columns) {
  LinalgOp op = matmul.op;
  LoopRun alone = splitAtGaps(*op.getDpsInitOperand(0), columns).back();
  LoopRun together =
      joinRuns(alone, [&](unsigned outer, unsigned inner) {
        return canCollapse(epilogue.op, translate(outer, matmul, epilogue),
                           translate(inner, matmul, epilogue));
      }).back();
  return together == alone || getExtent(matmul.op, together) >= kMinColumns;
}

/// Forms the kernel of the matmul `ops[anchor]`, and says where it starts.
static std::pair<size_t, Kernel> formMatmul(ArrayRef<LinalgOp> ops,
                                            size_t anchor,
                                            const ContractionLoops &loops,
                                            const CPUTarget &target) {
  LinalgOp op = ops[anchor];
  SharedLoops matmul{op, {}};
  op.getParallelDims(matmul.loops);
  SmallVector<SharedLoops> members = {matmul};
  for (LinalgOp next : ops.drop_front(anchor + 1).take_front(kMaxEpilogueOps))
    if (!join(members, next, [&](const SharedLoops &match) {
          return next.getNumLoops() == match.loops.size() &&
                 keepsColumnsLong(matmul, match, loops.n) &&
                 !isStridedAlong(next,
                                 translate(loops.n.back(), matmul, match));
        }))
      break;
  size_t first = anchor;
  if (anchor > 0 && isFillOf(ops[anchor - 1], op) &&
      join(members, ops[anchor - 1], [&](const SharedLoops &match) {
        return llvm::size(match.loops) == LinalgOp(match.op).getNumLoops();
      }))
    --first;

  auto mayJoin = [&](unsigned outer, unsigned inner) {
    auto allows = [&](OpOperand &operand) {
      return Access(operand).canCollapse(outer, inner) ||
             (isWindowed(operand) && !llvm::is_contained(loops.batch, outer));
    };
    return llvm::all_of(members, [&](const SharedLoops &member) {
      if (member.op == op && isMultiplyAdd(op))
        return llvm::all_of(op->getOpOperands(), allows);
      return canCollapse(member.op, translate(outer, matmul, member),
                         translate(inner, matmul, member));
    });
  };
  ScheduledOp main{op, scheduleMatmul(op, loops, mayJoin, target)};
  unsigned shared = main.getNumLeadingParallel();
  main.schedule.shared = members.size() > 1 ? shared : 0;
  Kernel kernel;
  for (const SharedLoops &member : members) {
    if (member.op == op) {
      kernel.push_back(main);
      continue;
    }
    SmallVector<LoopRun> runs(ArrayRef(main.schedule.loops).take_front(shared));
    for (LoopRun &run : runs)
      for (unsigned &loop : run)
        loop = translate(loop, matmul, member);
    kernel.push_back(
        {member.op, scheduleVectorKernel(member.op, runs, shared, target)});
  }
  return {first, kernel};
}

/// The loop nest of an op that runs one row at a time. Unless it `mayStride`,
/// that must not stop it from reading and writing whole vectors.
static std::optional<SmallVector<LoopRun>> getRowNest(const SharedLoops &member,
                                                      bool mayStride = false) {
  std::optional<LoopOrder> order = chooseOrder(member.op, member.loops);
  if (!order || matchMatmul(member.op))
    return std::nullopt;
  ArrayRef<unsigned> own = ArrayRef(*order).drop_front(member.loops.size());
  if (!mayStride && !own.empty() && isStridedAlong(member.op, own.back()))
    return std::nullopt;
  SmallVector<LoopRun> runs = llvm::map_to_vector(
      member.loops, [](unsigned loop) { return LoopRun{loop}; });
  llvm::append_range(runs, collapse(member.op, own));
  return runs;
}

/// Adds ops from the start of `rest` for as long as they join, or until
/// `isLast`. A fill has no buffer in common with the rows until its reduction
/// has joined.
static void joinFollowing(SmallVector<SharedLoops> &members,
                          ArrayRef<LinalgOp> rest,
                          function_ref<bool(const SharedLoops &)> accept,
                          function_ref<bool(LinalgOp)> isLast = nullptr) {
  while (!rest.empty()) {
    size_t count = 1;
    while (count < rest.size() && isFill(rest[count - 1]))
      ++count;
    SmallVector<SharedLoops> grown = members;
    if (!llvm::all_of(llvm::reverse(rest.take_front(count)),
                      [&](LinalgOp next) { return join(grown, next, accept); }))
      return;
    members = std::move(grown);
    if (isLast && isLast(rest[count - 1]))
      return;
    rest = rest.drop_front(count);
  }
}

/// Fuses the neighbors of the reduction `ops[anchor]` along the loops that lie
/// outside its reduced ones in memory. The kernel is empty if nothing is
/// gained.
static std::pair<size_t, Kernel> formRows(ArrayRef<LinalgOp> ops, size_t anchor,
                                          const CPUTarget &target) {
  LinalgOp op = ops[anchor];
  LoopOrder order = getMemoryOrder(op);
  ArrayRef<unsigned> rows = ArrayRef(order).take_until(
      [&](unsigned loop) { return isReduction(op, loop); });
  int64_t rowSize = getExtent(op, ArrayRef(order).drop_front(rows.size()));
  bool isKnown = rowSize != std::numeric_limits<int64_t>::max();
  SmallVector<SharedLoops> members = {{op, LoopOrder(rows)}};
  if (rows.empty() || (isKnown && rowSize > target.l2Bytes / 4) ||
      !getRowNest(members.front()))
    return {};

  auto accept = [](const SharedLoops &match) {
    return getRowNest(match).has_value();
  };
  size_t first = anchor;
  while (first > 0 && join(members, ops[first - 1], accept))
    --first;
  joinFollowing(members, ops.drop_front(anchor + 1), accept);
  if (llvm::count_if(members, [](SharedLoops &member) {
        return member.op.getNumLoops() > member.loops.size() &&
               !isFill(member.op);
      }) < 2)
    return {};

  Kernel kernel;
  auto shared = static_cast<int64_t>(rows.size());
  for (const SharedLoops &member : members)
    kernel.push_back(
        {member.op,
         scheduleVectorKernel(member.op, *getRowNest(member), shared, target)});
  interleaveRows(kernel);
  planRowTraffic(kernel, target);
  return {first, kernel};
}

/// The roles of the loops of a matmul that runs in blocks of the last shared
/// loop, if it adds one run of columns and one of terms.
static std::optional<ContractionLoops>
getAttentionLoops(const SharedLoops &member) {
  LinalgOp op = member.op;
  std::optional<ContractionLoops> loops = matchMatmul(op);
  if (!loops)
    return std::nullopt;
  unsigned row = member.loops.back();
  if (llvm::is_contained(loops->n, row))
    std::swap(loops->m, loops->n);
  llvm::erase_if(loops->n, [&](unsigned loop) {
    return llvm::is_contained(member.loops, loop);
  });
  if (!llvm::is_contained(loops->m, row) ||
      collapse(op, loops->n).size() != 1 ||
      collapse(op, loops->k).size() != 1 ||
      member.loops.size() + loops->n.size() != op.getNumParallelLoops())
    return std::nullopt;
  loops->m = {row};
  loops->batch.assign(member.loops.begin(), member.loops.end() - 1);
  return loops;
}

/// Fuses the matmul `ops[anchor]` with reductions over its `columns` and with
/// a matmul that sums over them, as in attention. `rows` are its other side.
static Kernel formAttention(ArrayRef<LinalgOp> ops, size_t anchor,
                            const ContractionLoops &loops,
                            ArrayRef<unsigned> rows, ArrayRef<unsigned> columns,
                            const CPUTarget &target) {
  LinalgOp op = ops[anchor];
  if (anchor == 0 ||
      !isWorthFusingAttention(getExtent(op, columns), getExtent(op, loops.k)))
    return {};
  SmallVector<SharedLoops> members = {{op, loops.batch}};
  auto singles = joinRuns(rows, [](unsigned, unsigned) { return false; });
  for (const LoopRun &run : putLongestLast(op, singles))
    members.front().loops.push_back(run.front());
  auto accept = [](const SharedLoops &match) {
    return getAttentionLoops(match) || getRowNest(match, /*mayStride=*/true);
  };
  auto isMatmul = [](LinalgOp each) { return matchMatmul(each).has_value(); };
  if (!getAttentionLoops(members.front()) ||
      !join(members, ops[anchor - 1], accept))
    return {};
  joinFollowing(members, ops.drop_front(anchor + 1), accept, isMatmul);
  ArrayRef<LinalgOp> fused = ops.slice(anchor - 1, members.size());
  auto reduces = [](LinalgOp each) { return each.getNumReductionLoops() != 0; };
  if (llvm::count_if(fused, reduces) < 3 || !isMatmul(fused.back()) ||
      !isFillOf(fused[0], op) || !isFillOf(fused.end()[-2], fused.back()) ||
      !isTemporary(op.getDpsInits().front(), fused))
    return {};
  size_t last = members.size() - 1;
  for (LinalgOp next :
       ops.drop_front(anchor + last).take_front(kMaxEpilogueOps))
    if (reduces(next) || isFill(next) || !join(members, next, accept))
      break;

  Kernel kernel;
  auto shared = static_cast<int64_t>(members.front().loops.size());
  for (const SharedLoops &member : members) {
    Schedule schedule;
    if (std::optional<ContractionLoops> roles = getAttentionLoops(member)) {
      auto mayJoin = [&](unsigned outer, unsigned) {
        return llvm::is_contained(roles->n, outer);
      };
      schedule = scheduleMatmul(member.op, *roles, mayJoin, target);
      schedule.shared = shared;
      schedule.skips = true;
      schedule.pairs = false;
    } else if (auto runs = getRowNest(member, /*mayStride=*/true)) {
      schedule = scheduleVectorKernel(member.op, *runs, shared, target);
    }
    kernel.push_back({member.op, schedule});
  }
  kernel[1].schedule.skips = findMaskOf(kernel, 1).has_value();
  int64_t rowBlock = chooseRowBlock(kernel[1].schedule, kernel[last].schedule);
  for (ScheduledOp &member : kernel)
    member.schedule.rowBlock = rowBlock;
  interleaveRows(kernel);
  return kernel;
}

std::pair<size_t, Kernel> cpu::formKernel(ArrayRef<LinalgOp> ops, size_t anchor,
                                          bool isNested,
                                          const CPUTarget &target) {
  LinalgOp op = ops[anchor];
  std::optional<ContractionLoops> loops = matchMatmul(op);
  if (!loops && (isNested || op.getNumReductionLoops() == 0))
    return {};
  if (!loops)
    return formRows(ops, anchor, target);
  if (!isNested) {
    Kernel attention =
        formAttention(ops, anchor, *loops, loops->m, loops->n, target);
    if (attention.empty())
      attention =
          formAttention(ops, anchor, *loops, loops->n, loops->m, target);
    if (!attention.empty())
      return {anchor - 1, attention};
  }
  return formMatmul(ops, anchor, *loops, target);
}
