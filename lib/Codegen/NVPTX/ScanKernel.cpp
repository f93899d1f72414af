// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scans such as `cumsum`. A team moves along its part of a line; if lines are
// split, a first launch leaves the total of each part.

#include "Codegen/NVPTX/LoopKernels.h"
#include "Codegen/NVPTX/Strategy.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

static bool isPlain(Operation &op) {
  return op.getNumRegions() == 0 && isMemoryEffectFree(&op);
}

bool nvptx::isScan(scf::ForOp loop, Block *block) {
  auto stores = loop.getOps<memref::StoreOp>();
  if (loop.getNumResults() != 1 || !loop.getResult(0).use_empty() ||
      !loop.getInductionVar().getType().isIndex() ||
      !isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()) ||
      !isLaneType(loop.getResultTypes().front()) ||
      !matchCombiner(loop.getRegionIterArgs().front()) ||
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

  Value total = scan.getRegionIterArgs().front();
  Operation *combiner = matchCombiner(cast<BlockArgument>(total));
  Value term = combiner->getOperand(combiner->getOperand(0) == total);
  auto combine = [&](ValueRange lhs, ValueRange rhs) {
    return Values{applyCombiner(b, combiner, lhs[0], rhs[0])};
  };

  auto emitBody = [&](Index stage, Index block, Index thread) {
    Team team(b, plan, block, thread);
    Value identity = arith::ConstantOp::create(b, getNeutral(combiner));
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
      // Runs the loop's body up to the combiner, or past it if that gave `sum`.
      auto run = [&](Value sum) {
        IRMapping mapping = outer;
        mapping.map(scan.getInductionVar(), Value(position));
        mapping.map(combiner->getResult(0), sum);
        for (Operation &op : scan.getBody()->without_terminator()) {
          if (&op == combiner && !sum)
            break;
          if (&op != combiner && (sum || !isa<memref::StoreOp>(op)))
            b.clone(op, mapping);
        }
        return Values{mapping.lookupOrDefault(term)};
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
