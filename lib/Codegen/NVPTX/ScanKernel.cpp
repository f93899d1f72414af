// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scans such as `cumsum`. A team moves along its part of a line; if lines are
// split, a first launch leaves the total of each part.

#include "Codegen/NVPTX/LoopKernels.h"
#include "Codegen/NVPTX/Strategy.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

static bool isPlain(Operation &op) {
  return op.getNumRegions() == 0 && isMemoryEffectFree(&op);
}

namespace {
/// The associative step by which a loop adds `term` to its one total: a
/// combiner, or `log(exp(total) + exp(term))`.
struct Step {
  static std::optional<Step> match(scf::ForOp loop);

  TypedAttr getIdentity() const { return getNeutral(ops.front()); }
  Value apply(KernelBuilder &b, Value lhs, Value rhs) const;

  /// The first has the step's identity. The last gives the new total, and is
  /// the only one that other ops see.
  SmallVector<Operation *> ops;
  Value term;
};
} // namespace

/// The ops of `high + log1p(exp(low == high ? 0 : low - high))`, if that is how
/// `result` follows from the maximum and minimum of two values.
static SmallVector<Operation *> matchLogAddExp(Value result) {
  SmallVector<Operation *> ops;
  auto take = [&](auto kind, Value value) {
    auto op = value.getDefiningOp<decltype(kind)>();
    ops.insert(ops.begin(), op);
    return op;
  };
  auto sum = take(arith::AddFOp(), result);
  auto log = sum ? take(math::Log1pOp(), sum.getRhs()) : nullptr;
  auto exp = log ? take(math::ExpOp(), log.getOperand()) : nullptr;
  auto gap = exp ? take(arith::SelectOp(), exp.getOperand()) : nullptr;
  auto apart = gap ? take(arith::SubFOp(), gap.getFalseValue()) : nullptr;
  if (!apart || !matchPattern(gap.getTrueValue(), m_AnyZeroFloat()))
    return {};
  auto isEqual = take(arith::CmpFOp(), gap.getCondition());
  auto low = take(arith::MinimumFOp(), apart.getLhs());
  auto high = take(arith::MaximumFOp(), apart.getRhs());
  if (!isEqual || !low || !high || sum.getLhs() != high ||
      isEqual.getPredicate() != arith::CmpFPredicate::OEQ ||
      !llvm::equal(isEqual->getOperands(), apart->getOperands()) ||
      !llvm::equal(low->getOperands(), high->getOperands()))
    return {};
  return ops;
}

std::optional<Step> Step::match(scf::ForOp loop) {
  BlockArgument total = loop.getRegionIterArgs().front();
  Step step;
  if (Operation *combiner = matchCombiner(total))
    step.ops = {combiner};
  else
    step.ops = matchLogAddExp(loop.getYieldedValues().front());
  if (step.ops.empty() || llvm::count(step.ops[0]->getOperands(), total) != 1)
    return std::nullopt;
  step.term = step.ops[0]->getOperand(step.ops[0]->getOperand(0) == total);
  auto isInStep = [&](Operation *op) {
    return llvm::is_contained(step.ops, op);
  };
  if (!llvm::all_of(total.getUsers(), isInStep) ||
      !llvm::all_of(llvm::drop_end(step.ops), [&](Operation *op) {
        return llvm::all_of(op->getUsers(), isInStep);
      }))
    return std::nullopt;
  return step;
}

Value Step::apply(KernelBuilder &b, Value lhs, Value rhs) const {
  if (ops.size() == 1)
    return applyCombiner(b, ops.front(), lhs, rhs);
  Value high = arith::MaximumFOp::create(b, lhs, rhs);
  Value low = arith::MinimumFOp::create(b, lhs, rhs);
  Value isEqual =
      arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, low, high);
  Value apart = arith::SubFOp::create(b, low, high);
  Value gap = arith::SelectOp::create(b, isEqual, b.zero(low.getType()), apart);
  return arith::AddFOp::create(
      b, high, math::Log1pOp::create(b, math::ExpOp::create(b, gap)));
}

bool nvptx::isScan(scf::ForOp loop, Block *block) {
  auto stores = loop.getOps<memref::StoreOp>();
  if (loop.getNumResults() != 1 || !loop.getResult(0).use_empty() ||
      !loop.getInductionVar().getType().isIndex() ||
      !isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()) ||
      !isLaneType(loop.getResultTypes().front()) || !Step::match(loop) ||
      !llvm::hasSingleElement(stores))
    return false;
  memref::StoreOp store = *stores.begin();
  if (!loop.isDefinedOutsideOfLoop(store.getMemRef()) ||
      !llvm::is_contained(store.getIndices(), loop.getInductionVar()))
    return false;
  return llvm::all_of(*loop.getBody(), [&](Operation &op) {
    auto load = dyn_cast<memref::LoadOp>(op);
    return load ? areDisjoint(load.getMemRef(), store.getMemRef(), block)
                : &op == store || isPlain(op);
  });
}

scf::ForOp nvptx::findScan(scf::ParallelOp loop) {
  auto work = llvm::make_filter_range(loop.getBody()->without_terminator(),
                                      std::not_fn(isPlain));
  auto scan = llvm::hasSingleElement(work) ? dyn_cast<scf::ForOp>(*work.begin())
                                           : nullptr;
  return scan && loop.isDefinedOutsideOfLoop(scan.getUpperBound()) &&
                 isScan(scan, loop->getBlock())
             ? scan
             : nullptr;
}

static bool storesContiguously(scf::ForOp scan) {
  memref::StoreOp store = *scan.getOps<memref::StoreOp>().begin();
  MemRefType type = store.getMemRefType();
  size_t dim = llvm::find(store.getIndices(), scan.getInductionVar()) -
               store.getIndices().begin();
  return type.isStrided() && type.getStridesAndOffset().first[dim] == 1;
}

void nvptx::emitScanKernel(KernelBuilder &b, scf::ParallelOp loop,
                           scf::ForOp scan) {
  Iterations lines(b, loop);
  Index length = b.index(
      b.createOrFold<arith::MaxSIOp>(scan.getUpperBound(), Value(b.index(0))));
  TeamPlan plan = planScan(b, lines.count, length, !storesContiguously(scan));
  Index rounds = length.ceilDiv(plan.splits << plan.sizeLog);
  Partials partials(b, plan, lines.count, 1);

  Step step = *Step::match(scan);
  auto combine = [&](ValueRange lhs, ValueRange rhs) {
    return Values{step.apply(b, lhs[0], rhs[0])};
  };

  auto emitBody = [&](Index stage, Index block, Index thread) {
    Team team(b, plan, block, thread);
    Value identity = arith::ConstantOp::create(b, step.getIdentity());
    Value isLast = stage.equals(b.index(1));
    IRMapping outer = lines.enter(b, team.row.min(lines.count - b.index(1)));
    for (Operation &op : *loop.getBody()) {
      if (&op == scan)
        break;
      b.clone(op, outer);
    }

    auto scanOnce = [&](Index round, ValueRange before) {
      Index position = (team.split * rounds + round) * team.size + team.rank;
      Value isInside =
          b.both(team.row.isBelow(lines.count), position.isBelow(length));
      // Runs the loop's body up to the step, or past it if that gave `sum`.
      auto run = [&](Value sum) {
        IRMapping mapping = outer;
        mapping.map(scan.getInductionVar(), Value(position));
        mapping.map(step.ops.back()->getResult(0), sum);
        for (Operation &op : scan.getBody()->without_terminator()) {
          bool isInStep = llvm::is_contained(step.ops, &op);
          if (isInStep && !sum)
            break;
          if (!isInStep && (sum || !isa<memref::StoreOp>(op)))
            b.clone(op, mapping);
        }
        return Values{mapping.lookupOrDefault(step.term)};
      };
      Values own = b.branch(
          isInside, [&] { return run({}); }, [&] { return Values{identity}; });
      std::pair<Value, Value> sums = team.scan(own.front(), identity, combine);
      b.when(b.both(isInside, isLast),
             [&] { run(combine(before, sums.first).front()); });
      return combine(before, sums.second);
    };

    Values start = b.branch(
        isLast,
        [&] {
          Value init = outer.lookupOrDefault(scan.getInitArgs().front());
          if (plan.splits.is(1))
            return Values{init};
          return combine(init, team.reduce(partials.collect(team, 0, team.split,
                                                            identity, combine),
                                           combine));
        },
        [&] { return Values{identity}; });
    Values end = b.fold(b.span(rounds), 1, start, scanOnce);
    b.when(b.negate(isLast), [&] { partials.store(team, 0, end); });
  };

  b.forEachStage(plan.isSplit(b), 1, [&](Index stage) {
    b.launch(
        "scan", {plan.rowBlocks * plan.splits, plan.threads, plan.maxThreads},
        [&](Index block, Index thread) { emitBody(stage, block, thread); });
  });
}
