// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Scans such as `cumsum`. A team moves along its part of a line, with a chunk
// of neighbouring elements for each thread. If lines are split, a first launch
// leaves the total of each part.

#include "LoopKernels.h"
#include "Schedule/Strategy.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

bool nvptx::isPureScalarOp(Operation &op) {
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
                : &op == store || isPureScalarOp(op);
  });
}

scf::ForOp nvptx::findScan(scf::ParallelOp loop) {
  auto work = llvm::make_filter_range(loop.getBody()->without_terminator(),
                                      std::not_fn(isPureScalarOp));
  auto scan = llvm::hasSingleElement(work) ? dyn_cast<scf::ForOp>(*work.begin())
                                           : nullptr;
  return scan && loop.isDefinedOutsideOfLoop(scan.getUpperBound()) &&
                 isScan(scan, loop->getBlock())
             ? scan
             : nullptr;
}

/// Whether neighbouring iterations of `scan` store to neighbouring addresses.
static bool storesContiguously(scf::ForOp scan, memref::StoreOp store) {
  MemRefType type = store.getMemRefType();
  size_t dim = llvm::find(store.getIndices(), scan.getInductionVar()) -
               store.getIndices().begin();
  return type.isStrided() && type.getStridesAndOffset().first[dim] == 1;
}

namespace {

/// The values that the host computes for all threads.
struct Launch {
  scf::ParallelOp loop;
  scf::ForOp scan;
  memref::StoreOp store;
  Step step;
  Iterations &lines;
  Index length;
  ScanPlan plan;
  /// How many chunks each thread takes.
  Index rounds;
};

class Body {
public:
  Body(KernelBuilder &b, Launch &launch, Index stage, Index block,
       Index thread);

  void emit(Partials &partials);

private:
  Values combine(ValueRange lhs, ValueRange rhs) {
    return {launch.step.apply(b, lhs[0], rhs[0])};
  }
  /// Copies the loop's body without its step and store: up to the step, or all
  /// of it if the step gave `sum`.
  IRMapping cloneIteration(Index position, Value sum);
  /// Returns the total of the line up to the end of this round.
  Values scanChunk(Index round, ValueRange before);
  void storeChunk(ArrayRef<Index> positions, ValueRange sums);

  KernelBuilder &b;
  Launch &launch;
  Team team;
  Value identity, isLast;
  /// The values of this team's line, from outside the scan.
  IRMapping line;
};

} // namespace

Body::Body(KernelBuilder &b, Launch &launch, Index stage, Index block,
           Index thread)
    : b(b), launch(launch), team(b, launch.plan.teams, block, thread),
      identity(arith::ConstantOp::create(b, launch.step.getIdentity())),
      isLast(stage.equals(b.index(1))),
      line(launch.lines.enter(b,
                              team.row.min(launch.lines.count - b.index(1)))) {
  for (Operation &op : *launch.loop.getBody()) {
    if (&op == launch.scan)
      break;
    b.clone(op, line);
  }
}

IRMapping Body::cloneIteration(Index position, Value sum) {
  IRMapping mapping = line;
  mapping.map(launch.scan.getInductionVar(), Value(position));
  mapping.map(launch.step.ops.back()->getResult(0), sum);
  for (Operation &op : launch.scan.getBody()->without_terminator()) {
    bool isInStep = llvm::is_contained(launch.step.ops, &op);
    if (isInStep && !sum)
      break;
    if (!isInStep && &op != launch.store)
      b.clone(op, mapping);
  }
  return mapping;
}

Values Body::scanChunk(Index round, ValueRange before) {
  Index first = ((team.split * launch.rounds + round) * team.size + team.rank) *
                b.index(launch.plan.chunk);
  auto getTerm = [&](Index position) {
    return cloneIteration(position, {}).lookupOrDefault(launch.step.term);
  };
  // Positions past the end repeat the last, so that loads need no branch.
  auto getTermIfAny = [&](Index position) -> Value {
    return arith::SelectOp::create(
        b, position.isBelow(launch.length),
        getTerm(position.min(launch.length - b.index(1))), identity);
  };
  SmallVector<Index> positions =
      llvm::map_to_vector(llvm::seq(launch.plan.chunk), [&](int64_t number) {
        return first + b.index(number);
      });
  Value isWhole = positions.back().isBelow(launch.length);
  Values sums = b.branch(
      isWhole, [&] { return llvm::map_to_vector(positions, getTerm); },
      [&] { return llvm::map_to_vector(positions, getTermIfAny); });
  for (size_t number : llvm::seq<size_t>(1, sums.size()))
    sums[number] = combine(sums[number - 1], sums[number]).front();
  std::pair<Value, Value> totals =
      team.scan(sums.back(), identity, [&](ValueRange lhs, ValueRange rhs) {
        return combine(lhs, rhs);
      });
  b.when(b.both(isLast, team.row.isBelow(launch.lines.count)), [&] {
    Values start = combine(before, totals.first);
    for (Value &sum : sums)
      sum = combine(start, sum).front();
    b.branch(
        isWhole,
        [&] {
          storeChunk(positions, sums);
          return Values();
        },
        [&] {
          for (size_t number : llvm::seq(sums.size() - 1))
            b.when(positions[number].isBelow(launch.length), [&] {
              IRMapping iteration =
                  cloneIteration(positions[number], sums[number]);
              b.clone(*launch.store, iteration);
            });
          return Values();
        });
  });
  return combine(before, totals.second);
}

/// Stores one vector if the elements are neighbours in memory, and aligned.
void Body::storeChunk(ArrayRef<Index> positions, ValueRange sums) {
  SmallVector<IRMapping, 0> iterations;
  for (auto [position, sum] : llvm::zip_equal(positions, sums))
    iterations.push_back(cloneIteration(position, sum));
  auto storeEach = [&] {
    for (IRMapping &iteration : iterations)
      b.clone(*launch.store, iteration);
    return Values();
  };
  auto varies = [&](Value index) {
    return !launch.scan.isDefinedOutsideOfLoop(index);
  };
  Type type = launch.store.getValue().getType();
  if (!storesContiguously(launch.scan, launch.store) || !isLaneType(type) ||
      llvm::count_if(launch.store.getIndices(), varies) != 1) {
    storeEach();
    return;
  }
  Value buffer = line.lookupOrDefault(launch.store.getMemRef());
  Index offset = b.getStrides(buffer).getOffset(
      llvm::map_to_vector(launch.store.getIndices(), [&](Value index) {
        return b.index(iterations.front().lookupOrDefault(index));
      }));
  Index lanes = b.index(
      std::min(launch.plan.chunk, kVectorBytes / getElementBytes(type)));
  auto storeAll = [&] {
    b.store(llvm::map_to_vector(iterations,
                                [&](const IRMapping &iteration) {
                                  return iteration.lookupOrDefault(
                                      launch.store.getValue());
                                }),
            b.advance(b.getBase(buffer), offset));
    return Values();
  };
  b.branch((offset % lanes).equals(b.index(0)), storeAll, storeEach);
}

void Body::emit(Partials &partials) {
  auto join = [&](ValueRange lhs, ValueRange rhs) { return combine(lhs, rhs); };
  Values start = b.branch(
      isLast,
      [&] {
        Value init = line.lookupOrDefault(launch.scan.getInitArgs().front());
        if (launch.plan.teams.splits.is(1))
          return Values{init};
        Values share = partials.collect(team, 0, team.split, identity, join);
        return combine(init, team.reduce(share, join));
      },
      [&] { return Values{identity}; });
  Values end = b.fold(
      b.span(launch.rounds), 1, start,
      [&](Index round, ValueRange before) { return scanChunk(round, before); });
  b.when(b.negate(isLast), [&] { partials.store(team, 0, end); });
}

void nvptx::emitScanKernel(KernelBuilder &b, scf::ParallelOp loop,
                           scf::ForOp scan) {
  Iterations lines(b, loop);
  Index length = b.index(
      b.createOrFold<arith::MaxSIOp>(scan.getUpperBound(), Value(b.index(0))));
  memref::StoreOp store = *scan.getOps<memref::StoreOp>().begin();
  ScanPlan plan =
      planScan(b, lines.count, length, !storesContiguously(scan, store));
  const TeamPlan &teams = plan.teams;
  Index rounds =
      length.ceilDiv((teams.splits << teams.sizeLog) * b.index(plan.chunk));
  Launch launch{loop,  scan,   store, *Step::match(scan),
                lines, length, plan,  rounds};
  Partials partials(b, teams, lines.count, 1);
  b.forEachStage(teams.isSplit(b), 1, [&](Index stage) {
    b.launch("scan",
             {teams.rowBlocks * teams.splits, teams.threads, teams.maxThreads,
              teams.residentBlocks},
             [&](Index block, Index thread) {
               Body(b, launch, stage, block, thread).emit(partials);
             });
  });
}
