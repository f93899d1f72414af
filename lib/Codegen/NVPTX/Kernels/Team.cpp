// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Combines values within a warp by shuffles, between warps in shared memory,
// and between blocks in global memory.

#include "Team.h"

#include "named/Codegen/Loops/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The `count` bits of `value` from bit `first` on.
static Index getBits(KernelBuilder &b, Index value, Index first, Index count) {
  return (value >> first) & ((b.index(1) << count) - b.index(1));
}

Team::Team(KernelBuilder &b, const TeamPlan &plan, Index block, Index thread)
    : size(b.index(1) << plan.sizeLog),
      rank(getBits(b, thread, plan.strideLog, plan.sizeLog)), row(block),
      split(b.index(0)), b(b), plan(plan), thread(thread),
      gapLog(plan.strideLog.max(b.index(kWarpSizeLog))),
      partsLog((plan.strideLog + plan.sizeLog).excessOver(gapLog)),
      partSizeLog(plan.sizeLog - partsLog),
      part(getBits(b, thread, gapLog, partsLog)) {
  if (!plan.splits.is(1)) {
    split = block / plan.rowBlocks;
    block = block % plan.rowBlocks;
  }
  row = block * plan.getRowsPerBlock() +
        (thread >> (plan.strideLog + plan.sizeLog) << plan.strideLog) +
        getBits(b, thread, b.index(0), plan.strideLog);
}

Values Team::exchange(ValueRange values,
                      function_ref<Values(function_ref<Values(Index)>)> body) {
  SmallVector<Pointer> arrays;
  int64_t start = 0;
  for (Value value : values) {
    arrays.push_back(b.getShared(value.getType(), start, plan.maxThreads));
    start += plan.maxThreads * getElementBytes(value.getType());
    b.store(value, b.advance(arrays.back(), thread));
  }
  b.barrier();
  Values results = body([&](Index other) {
    return llvm::map_to_vector(
        arrays, [&](Pointer array) { return b.load(b.advance(array, other)); });
  });
  // The next exchange uses the same memory.
  b.barrier();
  return results;
}

Values Team::reduce(ValueRange values, Combine combine) {
  Values inPart =
      b.repeat(partSizeLog, values, [&](Index step, ValueRange own) {
        Index distance = b.index(1) << (plan.strideLog + step);
        return combine(own, llvm::map_to_vector(own, [&](Value value) {
                         return b.shuffle(Shuffle::Xor, value, distance);
                       }));
      });
  auto joinParts = [&](function_ref<Values(Index)> read) {
    Index first = thread - (part << gapLog);
    Index others = (b.index(1) << partsLog) - b.index(1);
    return b.repeat(others, read(first), [&](Index step, ValueRange total) {
      return combine(total, read(first + ((step + b.index(1)) << gapLog)));
    });
  };
  return b.branch(
      partsLog.equals(b.index(0)), [&] { return inPart; },
      [&] { return exchange(inPart, joinParts); });
}

std::pair<Value, Value> Team::scan(Value value, Value identity,
                                   Combine combine) {
  auto prepend = [&](Value condition, Value before, Value own) -> Value {
    return b.createOrFold<arith::SelectOp>(condition,
                                           combine(before, own).front(), own);
  };
  Index inPart = getBits(b, thread, plan.strideLog, partSizeLog);
  Value prefix =
      b.repeat(partSizeLog, value, [&](Index step, ValueRange own) {
         Index ranks = b.index(1) << step;
         Value before = b.shuffle(Shuffle::Up, own[0], ranks << plan.strideLog);
         return Values{
             prepend(b.negate(inPart.isBelow(ranks)), before, own[0])};
       }).front();

  Value earlier = identity;
  if (!partSizeLog.is(0))
    earlier = arith::SelectOp::create(
        b, inPart.equals(b.index(0)), identity,
        b.shuffle(Shuffle::Up, prefix,
                  (b.index(1) << plan.strideLog) & b.index(kWarpSize - 1)));

  Index toLast = (b.index(1) << partSizeLog) - b.index(1) - inPart;
  Index lastOfPart = thread + (toLast << plan.strideLog);
  auto joinParts = [&](function_ref<Values(Index)> read) {
    Index first = lastOfPart - (part << gapLog);
    // What the parts before this one come to, and what all do.
    Values sums = b.repeat(
        b.index(1) << partsLog, ValueRange{identity, identity},
        [&](Index other, ValueRange sofar) {
          Value all =
              combine(sofar[1], read(first + (other << gapLog))).front();
          return Values{b.createOrFold<arith::SelectOp>(other.isBelow(part),
                                                        all, sofar[0]),
                        all};
        });
    return Values{combine(sums[0], earlier).front(), sums[1]};
  };
  Values results = b.branch(
      partsLog.equals(b.index(0)),
      [&] {
        Index lane = lastOfPart & b.index(kWarpSize - 1);
        return Values{earlier, size.is(1)
                                   ? prefix
                                   : b.shuffle(Shuffle::From, prefix, lane)};
      },
      [&] { return exchange(prefix, joinParts); });
  return {results[0], results[1]};
}

//===----------------------------------------------------------------------===//
// Partials
//===----------------------------------------------------------------------===//

Partials::Partials(KernelBuilder &b, const TeamPlan &plan, Index rows,
                   int64_t width)
    : b(b), rows(rows), splits(plan.splits),
      scratch(b, plan.isSplit(b), rows * splits * b.index(width)) {}

Pointer Partials::find(Index row, Index split, int64_t slot, Type type) {
  Index offset = (b.index(slot) * splits + split) * rows + row;
  return {b.advance({scratch.getAddress(), b.getI64Type()}, offset).address,
          type};
}

void Partials::store(const Team &team, int64_t first, ValueRange values) {
  b.when(b.both(team.rank.equals(b.index(0)), team.row.isBelow(rows)), [&] {
    for (Value value : values)
      b.store(value, find(team.row, team.split, first++, value.getType()));
  });
}

Values Partials::collect(const Team &team, int64_t first, Index count,
                         ValueRange values, Team::Combine combine) {
  if (splits.is(1))
    return values;
  count = b.select(team.row.isBelow(rows), count, b.index(0));
  Index share = count.excessOver(team.rank).ceilDiv(team.size);
  return b.fold(b.span(share), 1, values, [&](Index step, ValueRange own) {
    Index split = team.rank + step * team.size;
    int64_t slot = first;
    return combine(own, llvm::map_to_vector(own, [&](Value value) {
                     return b.load(
                         find(team.row, split, slot++, value.getType()));
                   }));
  });
}
