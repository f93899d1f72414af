// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pointwise ops and reductions.

#include "Combining.h"
#include "Kernels.h"
#include "Schedule/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// A tree of reductions is straight code, with a copy of the body for each row.
constexpr int64_t kMaxTreeRows = 16;

static Point getFirstPoint(const Box &box) {
  return llvm::map_to_vector(box, [](Span span) { return span.begin; });
}

/// Nests the loops from `first` up to `last`, keeping `point` current.
static Values foldLoops(KernelBuilder &b, const Box &box, unsigned first,
                        unsigned last, Point &point, ValueRange inits,
                        function_ref<Values(ValueRange)> body) {
  if (first >= last)
    return body(inits);
  return b.fold(box[first], 1, inits, [&](Index index, ValueRange carried) {
    point[first] = index;
    return foldLoops(b, box, first + 1, last, point, carried, body);
  });
}

static void forEachPoint(KernelBuilder &b, const Box &box, unsigned first,
                         unsigned last, Point &point,
                         function_ref<void()> body) {
  foldLoops(b, box, first, last, point, {}, [&](ValueRange) {
    body();
    return Values();
  });
}

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

/// The results at `point`, where the body reads them.
static Values loadTotals(KernelBuilder &b, const Nest &nest, const Point &point,
                         Lanes lanes) {
  linalg::LinalgOp op = nest.op;
  Values totals;
  for (auto [view, argument] :
       llvm::zip_equal(nest.getResults(), op.getRegionOutputArgs()))
    totals.push_back(argument.use_empty() && op.getNumReductionLoops() == 0
                         ? Value()
                         : b.load(view.at(point, point.size() - 1), lanes));
  return totals;
}

static void storeResults(KernelBuilder &b, const Nest &nest, const Point &point,
                         Lanes lanes, ValueRange results) {
  for (auto [view, result] : llvm::zip_equal(nest.getResults(), results))
    b.store(result, view.at(point, point.size() - 1), lanes, nest.bypasses);
}

/// Prefetches the elements at `point` of a later row. A result that bypasses
/// the caches prefetches its very first element instead, to save a branch.
static void prefetchRow(KernelBuilder &b, const Nest &nest, Point point,
                        int64_t count) {
  int64_t row = nest.schedule.shared - 1;
  Index length = b.product(ArrayRef(nest.sizes).drop_front(row + 1));
  point[row] = point[row] +
               b.index(nest.schedule.prefetch).ceilDiv(length.max(b.index(1)));
  for (const View &view : nest.views) {
    if (view.strides[row].is(0))
      continue;
    Strip ahead = view.at(point, point.size() - 1);
    if (nest.bypasses && &view == &nest.views.back())
      ahead.offset = b.select(nest.bypasses, view.offset, ahead.offset);
    b.prefetch(ahead, count);
  }
}

/// One step of a pointwise op.
static void emitStep(KernelBuilder &b, const Nest &nest, const Point &point,
                     Lanes lanes) {
  if (nest.schedule.prefetch != 0 && !lanes.mask)
    prefetchRow(b, nest, point, lanes.count);
  Values totals = loadTotals(b, nest, point, lanes);
  storeResults(b, nest, point, lanes, nest.emitBody(b, point, lanes, totals));
}

/// Only whole cache lines can bypass the caches, so the elements of `row`
/// before the first are a part of their own.
static void forEachAlignedPart(KernelBuilder &b, const Nest &nest,
                               const Point &start, Span row,
                               function_ref<void(Span)> body) {
  const View &result = nest.views.back();
  Index line = b.index(kCacheLineBytes / getElementBytes(result.type));
  if (!nest.bypasses || !nest.schedule.staged.empty() ||
      (nest.sizes.back() % line).is(0))
    return body(row);
  Index head =
      b.select(nest.bypasses,
               b.countToLine(result.at(start, start.size() - 1)).min(row.count),
               b.index(0));
  b.forEach(
      {b.index(1) - head.min(b.index(1)), b.index(1) + head.min(b.index(1))}, 1,
      [&](Index part) {
        Index skipped = part * head;
        body({row.begin + skipped,
              b.select(part.equals(b.index(0)), head, row.count - head)});
      });
}

static void emitPointwise(KernelBuilder &b, const Nest &nest, const Box &box) {
  Point point = getFirstPoint(box);
  forEachPoint(b, box, 0, box.size() - 1, point, [&] {
    forEachAlignedPart(b, nest, point, box.back(), [&](Span part) {
      b.forEachVector(part, nest.schedule.lanes, nest.schedule.unroll,
                      [&](Index position, Lanes lanes) {
                        point.back() = position;
                        emitStep(b, nest, point, lanes);
                      });
    });
  });
}

/// Splits the `rows` of a column reduction into passes of up to one tile, and
/// gives `body` the distance between those of a pass.
static void forEachPass(KernelBuilder &b, const Nest &nest, Span rows,
                        function_ref<void(Span, Index)> body) {
  int64_t tile = nest.getTile(nest.getDepth() - 2);
  if (!nest.schedule.streams)
    return b.forEachTile(rows, tile,
                         [&](Span pass) { body(pass, b.index(1)); });
  Index passes = rows.count.ceilDiv(b.index(tile));
  b.forEach(b.span(passes), 1, [&](Index pass) {
    Index count = (rows.count % b.index(tile)).is(0)
                      ? b.index(tile)
                      : (rows.count - pass).ceilDiv(passes);
    body({rows.begin + pass, count}, passes);
  });
}

/// Combines `count` steps of the loop `row`, from `point` on, as a tree.
static Value reduceRows(KernelBuilder &b, const Nest &nest, Point point,
                        unsigned row, int64_t count, Lanes lanes) {
  Operation *combiner = matchCombiner(nest.op);
  if (count == 1)
    return nest
        .emitBody(b, point, lanes, b.splat(getNeutral(combiner), lanes.count))
        .front();
  int64_t half = count / 2;
  Value first = reduceRows(b, nest, point, row, half, lanes);
  point[row] = point[row] + b.index(half);
  Value second = reduceRows(b, nest, point, row, count - half, lanes);
  return applyToVectors(b, combiner, {first, second});
}

/// A reduction whose vector loop is parallel. Each pass over a tile of the
/// results folds some steps of the last reduction loop into them.
static void emitColumnReduction(KernelBuilder &b, const Nest &nest,
                                const Box &box) {
  unsigned firstReduction = nest.getNumLeadingParallel();
  unsigned row = nest.getDepth() - 2, column = row + 1;
  int64_t width = nest.schedule.getWidth();
  Operation *combiner = matchCombiner(nest.op);
  std::optional<int64_t> rowCount = box[row].count.getConstant();
  bool isOnePass =
      firstReduction == row && rowCount && *rowCount <= nest.getTile(row);
  // With one vector of results, a chain of steps would leave the core waiting.
  std::optional<int64_t> columnCount = nest.sizes[column].getConstant();
  bool isTree = combiner && isOnePass && *rowCount > 2 &&
                *rowCount <= kMaxTreeRows && columnCount &&
                *columnCount <= nest.schedule.lanes;
  Type type = nest.views.back().type;
  Value errors;
  if (isa_and_nonnull<arith::AddFOp>(combiner) && !isOnePass)
    errors =
        b.allocateOnStack(type, llvm::alignTo(nest.getTile(column), width));

  Point point = getFirstPoint(box);
  auto emitPass = [&](Span rows, Index spacing, Span columns, Index position,
                      Lanes lanes) {
    point[column] = position;
    point[row] = rows.begin;
    Values totals = loadTotals(b, nest, point, lanes);
    if (isTree) {
      Value part = reduceRows(b, nest, point, row, *rowCount, lanes);
      return storeResults(b, nest, point, lanes,
                          applyToVectors(b, combiner, {totals[0], part}));
    }
    Values results = b.fold(
        b.span(rows.count), 1,
        errors ? Values{b.splat(getNeutral(combiner), lanes.count)} : totals,
        [&](Index index, ValueRange carried) {
          Point inner = point;
          inner[row] = rows.begin + index * spacing;
          nest.prefetchStreams(b, inner, column, row, lanes);
          return nest.emitBody(b, inner, lanes, carried);
        },
        nest.schedule.streams && !lanes.mask ? nest.getTile(row) : 1);
    if (errors) {
      Strip error{errors, type, position - columns.begin, b.index(1)};
      results = addCompensated(b, totals[0], b.load(error, {lanes.count}),
                               results[0]);
      b.store(results.pop_back_val(), error, {lanes.count});
    }
    storeResults(b, nest, point, lanes, results);
  };

  forEachPoint(b, box, 0, firstReduction, point, [&] {
    b.forEachTile(box[column], nest.getTile(column), [&](Span columns) {
      if (errors)
        b.forEach(b.span(columns.count), width, [&](Index position) {
          b.store(b.splat(getNeutral(combiner), width),
                  {errors, type, position, b.index(1)}, {width});
        });
      forEachPoint(b, box, firstReduction, row, point, [&] {
        forEachPass(b, nest, box[row], [&](Span rows, Index spacing) {
          b.forEachVector(columns, nest.schedule.lanes, nest.schedule.unroll,
                          [&](Index position, Lanes lanes) {
                            emitPass(rows, spacing, columns, position, lanes);
                          });
        });
      });
    });
  });
}

/// Reduces `block` of the last loop to one lane.
static Value reduceBlock(KernelBuilder &b, const Nest &nest, Point point,
                         Span block) {
  Operation *combiner = matchCombiner(nest.op);
  int64_t lanes = nest.schedule.lanes, width = nest.schedule.getWidth();
  auto step = [&](Index position, Lanes active, ValueRange carried) -> Values {
    point.back() = position;
    nest.prefetchStreams(b, point, point.size() - 1,
                         point.size() - std::min<size_t>(point.size(), 2),
                         active);
    if (nest.producer)
      emitStep(b, *nest.producer, point, active);
    Value next = nest.emitBody(b, point, active, carried).front();
    if (!active.mask)
      return {next};
    return {arith::SelectOp::create(b, active.mask, next, carried.front())};
  };
  auto [whole, rest] = b.peel(block, width);
  Values part = b.fold(whole, width, b.splat(getNeutral(combiner), width),
                       [&](Index position, ValueRange carried) {
                         return step(position, {width}, carried);
                       });
  part = b.foldMasked(rest, lanes, narrow(b, combiner, part[0], lanes), step);
  return narrow(b, combiner, part[0], 1);
}

/// A reduction along its vector loop, one block of that loop at a time.
static void emitInnerReduction(KernelBuilder &b, const Nest &nest,
                               const Box &box) {
  unsigned firstReduction = nest.getNumLeadingParallel();
  unsigned last = nest.getDepth() - 1;
  Accumulator accumulator{b, matchCombiner(nest.op)};
  Point point = getFirstPoint(box);
  forEachPoint(b, box, 0, firstReduction, point, [&] {
    Strip result = nest.views.back().at(point, last);
    Values state = accumulator.start(b.load(result, {1}));
    state = foldLoops(
        b, box, firstReduction, last, point, state, [&](ValueRange outer) {
          return b.foldTiles(box[last], nest.getTile(last), outer,
                             [&](Span block, ValueRange inner) {
                               return accumulator.add(
                                   inner, reduceBlock(b, nest, point, block));
                             });
        });
    b.store(state.front(), result, {1});
  });
}

static bool isColumnReduction(const Nest &nest) {
  unsigned depth = nest.getDepth();
  return depth > 1 && nest.reduces(depth - 2) && !nest.reduces(depth - 1);
}

void cpu::emitBox(KernelBuilder &b, const Nest &nest, const Box &box) {
  if (nest.reduces(nest.getDepth() - 1))
    emitInnerReduction(b, nest, box);
  else if (isColumnReduction(nest))
    emitColumnReduction(b, nest, box);
  else
    emitPointwise(b, nest, box);
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

/// Copies the part `box` of an input to the stack, with the last loop
/// contiguous, and returns the view of the copy.
static View stage(KernelBuilder &b, const Nest &nest, unsigned number,
                  const Box &box) {
  const View &input = nest.views[number];
  unsigned row = nest.getDepth() - 2, column = row + 1;
  Value tile =
      b.allocateOnStack(input.type, nest.getTile(row) * nest.getTile(column));
  Index pitch = b.index(nest.getTile(column));
  Matrix source{nest,
                nest.op->getRegion(0).getArgument(number),
                number,
                getFirstPoint(box),
                row,
                column,
                box[row].count,
                box[column].count};
  emitCopy(b, source, nest.schedule.lanes, nest.schedule.lanes,
           [&](Index i, Index j, Value piece) {
             b.store(piece, {tile, input.type, i * pitch + j, b.index(1)},
                     {getNumLanes(piece)});
           });
  View copy{{b.index(0) - box[row].begin * pitch - box[column].begin,
             SmallVector<Index>(row, b.index(0))},
            tile,
            input.type};
  copy.strides.append({pitch, b.index(1)});
  return copy;
}

void cpu::emitVectorKernel(KernelBuilder &b, KernelModule &module,
                           const Nest &nest) {
  if (isColumnReduction(nest))
    return emitColumnKernel(b, module, nest);
  if (nest.schedule.splits > 1)
    return emitSplitReduction(b, module, nest);

  SmallVector<Index> counts;
  for (auto [loop, size] : llvm::enumerate(nest.sizes))
    counts.push_back(nest.reduces(loop)
                         ? b.index(1)
                         : size.ceilDiv(b.index(nest.getTile(loop))));
  linalg::LinalgOp op = nest.op;
  StringRef kind = op.getNumReductionLoops() ? "reduction" : "pointwise";
  Launch(b, module, nest, b.product(counts)).run(kind, [&](Index, Span tasks) {
    b.forEach(tasks, 1, [&](Index task) {
      Box box = nest.getWholeBox(b);
      for (auto [loop, index] : llvm::enumerate(b.delinearize(task, counts))) {
        int64_t tile = nest.getTile(loop);
        if (!nest.reduces(loop))
          box[loop] = b.getTile(box[loop], index * b.index(tile), tile);
      }
      Nest staged = nest;
      for (int64_t input : nest.schedule.staged)
        staged.views[input] = stage(b, nest, input, box);
      emitBox(b, staged, box);
    });
  });
}
