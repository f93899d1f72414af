// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reductions, and row ops such as softmax that take several passes. A team of
// threads owns each row. What a thread has computed from its first chunks stays
// in registers, and what lies beyond them is read and computed again.

#include "Kernels.h"
#include "named/Codegen/Loops/Summation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

namespace {

/// The folds of one pass, for each of the rows that a thread has. Their states
/// are joined into one list: by fold, then by row.
class PassState {
public:
  PassState(KernelBuilder &b, const Nest &nest, ArrayRef<Fold> folds,
            int64_t rows)
      : b(b), nest(nest), folds(folds), rows(rows) {}

  Values getTerms() const {
    Values terms;
    for (const Fold &fold : folds)
      terms.append(fold.terms);
    return terms;
  }

  Values getIdentity() const {
    return map(
        [&](const Fold &fold, int64_t, Slice) { return fold.getIdentity(b); });
  }

  /// The positions in the state that hold sums of floats.
  SmallVector<size_t> findFloatSums() const {
    SmallVector<size_t> sums;
    size_t first = 0;
    for (const Fold &fold : folds)
      for (int64_t row = 0; row < rows; ++row, first += fold.getStateSize())
        for (auto [number, result] : llvm::enumerate(fold.results))
          if (result.getDefiningOp<arith::AddFOp>())
            sums.push_back(first + number);
    return sums;
  }

  Values combine(ValueRange lhs, ValueRange rhs) const {
    return map([&](const Fold &fold, int64_t, Slice slice) {
      return fold.combine(b, slice(lhs), slice(rhs));
    });
  }

  /// Adds the lanes of `chunk`, unless it is inactive or not `isCounted`.
  Values accumulate(ValueRange state, Evaluator &chunk, Value isCounted) const {
    const Point &point = chunk.point;
    return map([&](const Fold &fold, int64_t row, Slice slice) {
      Values own = slice(state);
      for (int64_t step : llvm::seq(point.lanes / rows)) {
        Value isValid = b.both(isCounted, point.hasLane(b, step));
        own = fold.accumulate(b, own, chunk.getLane(fold.terms, row + step),
                              getPosition(fold, point, step), isValid);
      }
      return own;
    });
  }

  void finish(ValueRange state, Evaluator &row) const {
    for (const Fold &fold : folds) {
      SmallVector<Values> states;
      for (int64_t count = 0; count < rows; ++count) {
        states.emplace_back(state.take_front(fold.getStateSize()));
        state = state.drop_front(fold.getStateSize());
      }
      row.finish(fold, states);
    }
  }

private:
  using Slice = function_ref<ValueRange(ValueRange)>;

  Values map(function_ref<Values(const Fold &, int64_t, Slice)> body) const {
    Values joined;
    for (const Fold &fold : folds)
      for (int64_t row : llvm::seq(rows))
        joined.append(body(fold, row, [&](ValueRange state) {
          return state.slice(joined.size(), fold.getStateSize());
        }));
    return joined;
  }

  Value getPosition(const Fold &fold, const Point &point, int64_t lane) const {
    if (!fold.isExtremum())
      return {};
    Index position = b.index(0);
    AffineMap loops = nest.flow.getMember(fold.op).loops;
    for (unsigned loop : llvm::seq(loops.getNumResults())) {
      if (!isReduction(fold.op, loop))
        continue;
      unsigned run = nest.findRun(loops.getDimPosition(loop));
      position = position * nest.sizes[run] + point.getIndex(b, run, lane);
    }
    return position;
  }

  KernelBuilder &b;
  const Nest &nest;
  ArrayRef<Fold> folds;
  int64_t rows;
};

/// The values that the host computes for all threads.
struct Launch {
  const Nest &nest;
  const ReductionPlan &plan;
  Chunks rows, steps;
  /// The chunks of a row that all its threads take at a time.
  Index stride;
  /// The trip count of the loop over the chunks that are not cached.
  Index rounds;
};

class Body {
public:
  Body(KernelBuilder &b, const Launch &launch, Partials &partials, Index stage,
       Index block, Index thread)
      : b(b), launch(launch), flow(launch.nest.flow), teams(launch.plan.teams),
        partials(partials), stage(stage), team(b, teams, block, thread),
        row(b, launch.nest,
            launch.rows.locate(b, launch.nest.getOrigin(b), team.row,
                               teams.getRowsPerBlock())) {
    for (int64_t chunk : llvm::seq(launch.plan.cached))
      cached.push_back(getChunk(b.index(chunk), launch.plan.cached));
  }

  /// Emits pass `level` and all that follows. Its partial results are stored
  /// from `slot` on.
  void emit(unsigned level, int64_t slot);

private:
  /// This thread's chunk of that `number`, which is one of a `batch`.
  Evaluator getChunk(Index number, int64_t batch) {
    Index chunk = number * launch.stride + team.split * team.size + team.rank;
    return {b, launch.nest,
            launch.steps.locate(b, row.point, chunk,
                                launch.stride * b.index(batch)),
            &row};
  }

  /// Visits the cached chunks, and then, if `isWanted`, the rest. The carried
  /// values at the positions `sums` are sums that start at their identity. Each
  /// round sums its own terms, and adds that to the total with compensation.
  Values foldChunks(ValueRange needed, Value isWanted, ValueRange inits,
                    ArrayRef<size_t> sums,
                    function_ref<Values(Evaluator &, ValueRange)> body);
  void store();

  KernelBuilder &b;
  const Launch &launch;
  const Dataflow &flow;
  const TeamPlan &teams;
  Partials &partials;
  Index stage;
  Team team;
  Evaluator row;
  SmallVector<Evaluator, 0> cached;
};

} // namespace

Values Body::foldChunks(ValueRange needed, Value isWanted, ValueRange inits,
                        ArrayRef<size_t> sums,
                        function_ref<Values(Evaluator &, ValueRange)> body) {
  auto visit = [&](MutableArrayRef<Evaluator> chunks, Values carried) {
    for (Evaluator &chunk : chunks)
      chunk.prefetch(needed);
    for (Evaluator &chunk : chunks)
      carried = body(chunk, carried);
    return carried;
  };
  Values first = visit(cached, inits);
  int64_t unroll = launch.plan.unroll;
  Index rounds = b.select(isWanted, launch.rounds, b.index(0));
  // The rounding error of each sum is carried too.
  for (size_t sum : sums)
    first.push_back(inits[sum]);
  auto visitRound = [&](Index round, ValueRange carried) {
    SmallVector<Evaluator, 0> chunks;
    for (int64_t copy : llvm::seq(unroll))
      chunks.push_back(
          getChunk(round * b.index(unroll) + b.index(launch.plan.cached + copy),
                   unroll));
    Values state = carried.take_front(inits.size());
    for (size_t sum : sums)
      state[sum] = inits[sum];
    state = visit(chunks, state);
    for (auto [sum, error] :
         llvm::zip_equal(sums, carried.drop_front(inits.size()))) {
      Values added = addCompensated(b, carried[sum], error, state[sum]);
      state[sum] = added[0];
      state.push_back(added[1]);
    }
    return state;
  };
  Values last = b.fold(b.span(rounds), 1, first, visitRound);
  last.truncate(inits.size());
  return last;
}

void Body::emit(unsigned level, int64_t slot) {
  // Outside any loop, where later passes can use them too.
  for (const auto &[scalar, node] : flow.nodes)
    if (!node.varies && node.level == level)
      row.get(scalar);
  if (level == flow.passes.size())
    return store();

  PassState pass(b, launch.nest, flow.passes[level], launch.plan.rowLanes);
  auto combine = [&](ValueRange lhs, ValueRange rhs) {
    return pass.combine(lhs, rhs);
  };
  Value isDone = b.index(level).isBelow(stage);
  Value readsPartials = b.both(isDone, teams.isSplit(b));
  Value readsRow = b.negate(readsPartials);
  Values state =
      foldChunks(pass.getTerms(), readsRow, pass.getIdentity(),
                 pass.findFloatSums(), [&](Evaluator &chunk, ValueRange sofar) {
                   return pass.accumulate(sofar, chunk, readsRow);
                 });
  state = partials.collect(team, slot,
                           b.select(readsPartials, teams.splits, b.index(0)),
                           state, combine);
  state = team.reduce(state, combine);
  b.when(b.negate(isDone), [&] { partials.store(team, slot, state); });
  b.when(isDone, [&] {
    pass.finish(state, row);
    emit(level + 1, slot + static_cast<int64_t>(state.size()));
  });
}

void Body::store() {
  SmallVector<const Transfer *> elements, totals;
  Values needed;
  for (const Transfer &write : flow.writes) {
    (write.varies ? elements : totals).push_back(&write);
    if (write.varies)
      needed.push_back(write.value);
  }
  if (!elements.empty())
    foldChunks(needed, b.boolean(true), {}, {},
               [&](Evaluator &chunk, ValueRange) {
                 for (const Transfer *write : elements)
                   chunk.store(*write);
                 return Values();
               });
  b.when((team.rank + team.split).equals(b.index(0)), [&] {
    for (const Transfer *write : totals)
      row.store(*write);
  });
}

void nvptx::emitReductionKernel(KernelBuilder &b, const ReductionPlan &plan) {
  const Nest &nest = plan.nest;
  const Dataflow &flow = nest.flow;
  const TeamPlan &teams = plan.teams;
  unsigned parallel = nest.getNumParallel();
  Chunks rows(b, nest, 0, parallel, plan.rowLanes);
  Chunks steps(b, nest, parallel, nest.getDepth(), plan.stepLanes);
  Index stride = teams.splits << teams.sizeLog;
  Index rounds = plan.unroll == 0
                     ? b.index(0)
                     : steps.count.excessOver(stride * b.index(plan.cached))
                           .ceilDiv(stride * b.index(plan.unroll));
  Launch launch{nest, plan, rows, steps, stride, rounds};

  int64_t width = 0;
  for (ArrayRef<Fold> pass : flow.passes)
    for (const Fold &fold : pass)
      width += plan.rowLanes * static_cast<int64_t>(fold.getStateSize());
  Partials partials(b, teams, rows.count, width);

  auto last = static_cast<int64_t>(flow.passes.size());
  bool storesElements =
      llvm::any_of(flow.writes, std::mem_fn(&Transfer::varies));
  b.forEachStage(teams.isSplit(b), last, [&](Index stage) {
    // The first blocks are those of the first split.
    Value needsAll =
        b.either(stage.isBelow(b.index(last)), b.boolean(storesElements));
    Grid grid{teams.rowBlocks * b.select(needsAll, teams.splits, b.index(1)),
              teams.threads, teams.maxThreads, teams.residentBlocks};
    b.launch(storesElements || last > 1 ? "rows" : "reduction", grid,
             [&](Index block, Index thread) {
               Body(b, launch, partials, stage, block, thread).emit(0, 0);
             });
  });
}
