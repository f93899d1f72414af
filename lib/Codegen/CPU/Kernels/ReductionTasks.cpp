// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Split reductions, for when there are too few results to give each thread
// some. The terms are cut into parts that depend on the sizes alone, and whose
// results are combined in order.

#include "Combining.h"
#include "Kernels.h"
#include "Schedule/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// Each part starts its streams afresh, which fewer rows would not repay.
constexpr int64_t kMinRowsOfPart = 384;
constexpr int64_t kMaxPartialBytes = kMaxStackBytes / 4;

/// Combines the results of `parts` into `total`, in order.
static void addParts(KernelBuilder &b, Operation *combiner, const Strip &total,
                     Lanes lanes, Span parts,
                     function_ref<Strip(Index)> getPart) {
  Accumulator accumulator{b, combiner};
  Values state =
      b.fold(parts, 1, accumulator.start(b.load(total, lanes)),
             [&](Index part, ValueRange carried) {
               return accumulator.add(carried, b.load(getPart(part), lanes));
             });
  b.store(state.front(), total, lanes);
}

void cpu::emitSplitReduction(KernelBuilder &b, KernelModule &module,
                             const Nest &nest) {
  Operation *combiner = matchCombiner(nest.op);
  Index size = nest.sizes.front(), tile = b.index(nest.getTile(0));
  Index partSize = size.ceilDiv(tile)
                       .ceilDiv(b.index(nest.schedule.splits))
                       .max(b.index(1)) *
                   tile;
  Index parts = size.ceilDiv(partSize);
  const View &result = nest.views.back();
  Value buffer = b.allocateOnStack(result.type, nest.schedule.splits);
  auto slot = [&](Index part) {
    return Strip{buffer, result.type, part, b.index(1)};
  };

  Launch(b, module, nest, parts).run("reduction", [&](Index, Span tasks) {
    b.forEach(tasks, 1, [&](Index part) {
      b.store(b.splat(getNeutral(combiner), 1), slot(part), {1});
      Nest partial = nest;
      partial.views.back().buffer = buffer;
      partial.views.back().offset = part;
      Box box = nest.getWholeBox(b);
      Index begin = part * partSize;
      box.front() = {begin, partSize.min(size - begin)};
      emitBox(b, partial, box);
    });
  });

  Strip total{result.buffer, result.type, result.offset, b.index(1)};
  addParts(b, combiner, total, {1}, b.span(parts), slot);
}

namespace {
/// The parts of the first loop of a column reduction. The first goes into the
/// result, and each other into a row on the stack.
class RowParts {
public:
  RowParts(KernelBuilder &b, const Nest &nest);

  /// Makes `own` and `box` compute just `part`.
  void select(Index part, Nest &own, Box &box) const;
  void combine() const;

  Index count;

private:
  Strip getRow(Index part, Index column) const {
    return {buffer, nest.views.back().type,
            (part - b.index(1)) * nest.sizes.back() + column, b.index(1)};
  }

  KernelBuilder &b;
  const Nest &nest;
  Operation *combiner;
  Value buffer;
};
} // namespace

RowParts::RowParts(KernelBuilder &b, const Nest &nest)
    : count(b.index(1)), b(b), nest(nest), combiner(matchCombiner(nest.op)) {
  if (nest.schedule.splits == 1)
    return;
  const View &result = nest.views.back();
  int64_t room = kMaxPartialBytes / getElementBytes(result.type);
  Index one = b.index(1), columns = nest.sizes.back();
  count = (nest.sizes.front() / b.index(kMinRowsOfPart))
              .min(b.index(nest.schedule.splits))
              .min(one + b.index(room) / columns.max(one));
  // An even number lets two threads read whole rows.
  count = (count - count % b.index(2)).max(one);
  if (count.is(1))
    return;
  buffer = memref::CastOp::create(
      b, result.buffer.getType(),
      b.allocateOnStack(
          result.type, ((count - one) * columns).getConstant().value_or(room)));
}

void RowParts::select(Index part, Nest &own, Box &box) const {
  if (!buffer)
    return;
  Index rows = nest.sizes.front(), begin = part * rows / count;
  // Parts that are known to be equal keep a constant size.
  box.front() = {begin, (rows % count).is(0)
                            ? rows / count
                            : (part + b.index(1)) * rows / count - begin};
  Value isLater = b.index(0).isBelow(part);
  b.when(isLater, [&] {
    b.forEachVector(box.back(), nest.schedule.lanes, 1,
                    [&](Index column, Lanes lanes) {
                      b.store(b.splat(getNeutral(combiner), lanes.count),
                              getRow(part, column), lanes);
                    });
  });
  View &result = own.views.back();
  result.buffer = arith::SelectOp::create(b, isLater, buffer, result.buffer);
  result.offset =
      b.select(isLater, getRow(part, b.index(0)).offset, result.offset);
}

void RowParts::combine() const {
  if (!buffer)
    return;
  const View &result = nest.views.back();
  Index columns =
      b.select(count.equals(b.index(1)), b.index(0), nest.sizes.back());
  b.forEachVector(
      b.span(columns), nest.schedule.lanes, 1, [&](Index column, Lanes lanes) {
        Strip total{result.buffer, result.type, result.offset + column,
                    b.index(1)};
        addParts(b, combiner, total, lanes, {b.index(1), count - b.index(1)},
                 [&](Index part) { return getRow(part, column); });
      });
}

/// A task is one step of the vector loop, so that threads can share out a
/// single tile. A worker takes its own as one span.
void cpu::emitColumnKernel(KernelBuilder &b, KernelModule &module,
                           const Nest &nest) {
  RowParts parts(b, nest);
  SmallVector<Index> outer(
      ArrayRef(nest.sizes).take_front(nest.getNumLeadingParallel()));
  outer.push_back(parts.count);
  Index size = nest.sizes.back(), width = b.index(nest.schedule.getWidth());
  Index steps = size.ceilDiv(width);
  Launch launch(b, module, nest, b.product(outer) * steps);
  launch.run("reduction", [&](Index, Span tasks) {
    b.forEachGroup(tasks, outer, steps, [&](Point point, Span share) {
      Index part = point.pop_back_val();
      Box box = nest.getWholeBox(b);
      for (auto [loop, index] : llvm::enumerate(point))
        box[loop] = {index, b.index(1)};
      Index begin = share.begin * width;
      if (!launch.getNumWorkers().is(1))
        box.back() = {begin, (share.count * width).min(size - begin)};
      Nest own = nest;
      parts.select(part, own, box);
      emitBox(b, own, box);
    });
  });
  parts.combine();
}
