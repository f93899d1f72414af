// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Products of a few rows, whose time goes into reading the right factor. It is
// read once and in place, in the order of memory, several streams at a time.

#include "Matmul.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

ThinProduct::ThinProduct(const Product &product)
    : Product(product), lanes(nest.schedule.lanes),
      maxColumns(nest.schedule.thinColumns), maxDepth(nest.schedule.thinDepth),
      rows(b.product(getRowSizes())),
      vectors(nest.sizes[n].ceilDiv(b.index(lanes))) {}

Value ThinProduct::applies() const {
  int64_t limit = nest.schedule.thinRows;
  return limit == 0 ? b.boolean(false) : rows.isBelow(b.index(limit + 1));
}

Index ThinProduct::countTasks() const {
  return b.product(getBatchSizes()) * vectors * rows.min(b.index(1));
}

int64_t ThinProduct::getScratchSize() const {
  return nest.schedule.thinRows * (maxDepth + maxColumns);
}

Strip ThinProduct::getTerms(Index row, Index term) const {
  return {buffer, type, row * b.index(maxDepth) + term, b.index(1)};
}

Strip ThinProduct::getSums(Index row, Index column) const {
  Index first = b.index(nest.schedule.thinRows * maxDepth);
  return {buffer, type, first + row * b.index(maxColumns) + column, b.index(1)};
}

/// Counts from the sweep's corner at `point`, and runs along `loop`.
Value ThinProduct::loadRight(Point point, Index term, Index column,
                             unsigned loop, Lanes active) const {
  point[k] = point[k] + term;
  point[n] = point[n] + column;
  nest.prefetchStreams(b, point, loop, loop == n ? k : n, active);
  return load(factors.right, point, loop, active);
}

/// Adds multiples of a few distant rows of the right factor to each row of
/// sums. They are added to each other first, so that a sum rounds less often.
void ThinProduct::sumAlongColumns(const Point &point,
                                  const Sweep &sweep) const {
  Span columns = b.span(sweep.columns.count);
  b.forEach(b.span(rows), 1, [&](Index row) {
    b.forEach(columns, lanes, [&](Index column) {
      b.store(getZero(lanes), getSums(row, column), {lanes});
    });
  });
  auto addTerms = [&](Span depth, int64_t count) {
    Index passes = depth.count / b.index(count);
    b.forEach({depth.begin, passes}, 1, [&](Index first) {
      auto getTerm = [&](int64_t i) { return first + passes * b.index(i); };
      auto step = [&](Index column, Lanes active) {
        Values streamed;
        for (int64_t i = 0; i < count; ++i)
          streamed.push_back(loadRight(point, getTerm(i), column, n, active));
        b.forEach(b.span(rows), 1, [&](Index row) {
          Value sum = getZero(active.count);
          for (int64_t i = 0; i < count; ++i) {
            Strip element = getTerms(row, getTerm(i));
            element.stride = b.index(0);
            sum = multiplyAdd(b, b.load(element, {active.count}), streamed[i],
                              sum);
          }
          Strip sums = getSums(row, column);
          b.store(add(b.load(sums, {active.count}), sum), sums, {active.count});
        });
      };
      b.forEachVector(columns, lanes, nest.schedule.thinUnroll, step);
    });
  };
  int64_t streams = nest.schedule.thinStreams;
  auto [whole, rest] = b.peel(b.span(sweep.depth.count), streams);
  addTerms(whole, streams);
  addTerms(rest, 1);
}

/// The vector whose lane i is the sum of the lanes of `parts[i]`.
Value ThinProduct::addLanes(Values parts) const {
  auto addPairs = [&](Value low, Value high, int64_t count) {
    auto takeAlternate = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          b, low, high, llvm::map_to_vector(llvm::seq(count), [&](int64_t i) {
            return first + 2 * i;
          }));
    };
    Value even = takeAlternate(0);
    return add(even, takeAlternate(1));
  };
  auto count = static_cast<int64_t>(parts.size());
  for (; parts.size() > 1; parts.truncate(parts.size() / 2))
    for (size_t i = 0; i < parts.size() / 2; ++i)
      parts[i] = addPairs(parts[2 * i], parts[2 * i + 1], lanes);
  Value sums = parts.front();
  for (int64_t half = lanes / 2; half >= count; half /= 2)
    sums = addPairs(sums, sums, half);
  return sums;
}

/// Takes the dot products of each row with a few columns at a time. Fewer
/// columns repeat their last.
void ThinProduct::sumAlongDepth(const Point &point, const Sweep &sweep) const {
  int64_t streams = std::min(nest.schedule.thinStreams, lanes);
  std::pair<Span, Span> depth = b.peel(b.span(sweep.depth.count), lanes);
  b.forEach(b.span(sweep.columns.count), streams, [&](Index first) {
    Index last = sweep.columns.count - b.index(1);
    b.forEach(b.span(rows), 1, [&](Index row) {
      auto step = [&](Index term, Lanes active, ValueRange parts) {
        Value factor = b.load(getTerms(row, term), active);
        Values next;
        for (int64_t i = 0; i < streams; ++i) {
          Index column = (first + b.index(i)).min(last);
          Value sum = multiplyAdd(
              b, factor, loadRight(point, term, column, k, active), parts[i]);
          if (active.mask)
            sum = arith::SelectOp::create(b, active.mask, sum, parts[i]);
          next.push_back(sum);
        }
        return next;
      };
      Values parts = b.fold(depth.first, lanes, Values(streams, getZero(lanes)),
                            [&](Index term, ValueRange carried) {
                              return step(term, {lanes}, carried);
                            });
      b.store(addLanes(b.foldMasked(depth.second, lanes, parts, step)),
              getSums(row, first), {streams});
    });
  });
}

void ThinProduct::emitSweep(const Point &point, const Sweep &sweep) const {
  auto forEachRow = [&](function_ref<void(Index, Point)> body) {
    b.forEach(b.span(rows), 1, [&](Index row) {
      Point start = point;
      llvm::copy(b.delinearize(row, getRowSizes()), &start[firstRow]);
      body(row, start);
    });
  };
  forEachRow([&](Index row, Point at) {
    int64_t step = nest.views[left].findGaps(k) ? 1 : lanes;
    b.forEachVector(sweep.depth, step, 1, [&](Index term, Lanes active) {
      at[k] = term;
      b.store(load(factors.left, at, k, active),
              getTerms(row, term - sweep.depth.begin), {active.count});
    });
  });
  if (nest.views[right].strides[n].is(1))
    sumAlongColumns(point, sweep);
  else
    sumAlongDepth(point, sweep);
  forEachRow([&](Index row, Point at) {
    b.forEachVector(sweep.columns, lanes, 1, [&](Index column, Lanes active) {
      at[n] = column;
      Strip sums = getSums(row, column - sweep.columns.begin);
      addToResult(nest.views.back().at(at, n), b.load(sums, {active.count}),
                  active, sweep);
    });
    finish(at, {at[m], b.index(1)}, sweep);
  });
}

void ThinProduct::emitColumns(Point point, Span columns, Value scratch) {
  buffer = scratch;
  Blocks blocks(b, columns.count, maxColumns, lanes);
  b.forEach(b.span(blocks.count), 1, [&](Index number) {
    Span block = blocks.get(number);
    block.begin = columns.begin + block.begin;
    forEachSweep(point, block, maxDepth,
                 [&](const Sweep &sweep) { emitSweep(point, sweep); });
  });
}

void ThinProduct::emitTasks(Span tasks, Value scratch) {
  b.forEachGroup(tasks, getBatchSizes(), vectors, [&](Point point, Span share) {
    Index begin = share.begin * b.index(lanes);
    Index count = (share.count * b.index(lanes)).min(nest.sizes[n] - begin);
    emitColumns(std::move(point), {begin, count}, scratch);
  });
}
