// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Matmuls of a few rows, whose time goes into reading the right factor. It is
// read once and in place, in the order of memory, several streams at a time.

#include "Matmul.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

SkinnyMatmul::SkinnyMatmul(const Matmul &matmul)
    : Matmul(matmul), lanes(nest.schedule.lanes),
      maxColumns(nest.schedule.skinnyColumns),
      maxDepth(nest.schedule.skinnyDepth), rows(b.product(getRowSizes())),
      vectors(nest.sizes[n].ceilDiv(b.index(lanes))) {}

Value SkinnyMatmul::applies() const {
  int64_t limit = nest.schedule.skinnyRows;
  return limit == 0 ? b.boolean(false) : rows.isBelow(b.index(limit + 1));
}

Index SkinnyMatmul::countTasks() const {
  return b.product(getBatchSizes()) * vectors * rows.min(b.index(1));
}

int64_t SkinnyMatmul::getScratchSize() const {
  return nest.schedule.skinnyRows * (maxDepth + maxColumns);
}

Strip SkinnyMatmul::getTerms(Index row, Index term) const {
  return {buffer, type, row * b.index(maxDepth) + term, b.index(1)};
}

Strip SkinnyMatmul::getSums(Index row, Index column) const {
  Index first = b.index(nest.schedule.skinnyRows * maxDepth);
  return {buffer, type, first + row * b.index(maxColumns) + column, b.index(1)};
}

/// Counts from the k-block's corner at `point`, and runs along `loop`.
Value SkinnyMatmul::loadRight(Point point, Index term, Index column,
                              unsigned loop, Lanes active) const {
  point[k] = point[k] + term;
  point[n] = point[n] + column;
  nest.prefetchStreams(b, point, loop, loop == n ? k : n, active);
  return load(factors.right, point, loop, active);
}

/// Adds multiples of a few distant rows of the right factor to each row of
/// sums. They are added to each other first, so that a sum rounds less often.
void SkinnyMatmul::sumAlongColumns(const Point &point,
                                   const KBlock &kBlock) const {
  Span columns = b.span(kBlock.columns.count);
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
      b.forEachVector(columns, lanes, nest.schedule.skinnyUnroll, step);
    });
  };
  int64_t streams = nest.schedule.skinnyStreams;
  auto [whole, rest] = b.peel(b.span(kBlock.depth.count), streams);
  addTerms(whole, streams);
  addTerms(rest, 1);
}

/// The vector whose lane i is the sum of the lanes of `parts[i]`.
Value SkinnyMatmul::addLanes(Values parts) const {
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
void SkinnyMatmul::sumAlongDepth(const Point &point,
                                 const KBlock &kBlock) const {
  int64_t streams = std::min(nest.schedule.skinnyStreams, lanes);
  std::pair<Span, Span> depth = b.peel(b.span(kBlock.depth.count), lanes);
  b.forEach(b.span(kBlock.columns.count), streams, [&](Index first) {
    Index last = kBlock.columns.count - b.index(1);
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

void SkinnyMatmul::emitKBlock(const Point &point, const KBlock &kBlock) const {
  auto forEachRow = [&](function_ref<void(Index, Point)> body) {
    b.forEach(b.span(rows), 1, [&](Index row) {
      Point start = point;
      llvm::copy(b.delinearize(row, getRowSizes()), &start[firstRow]);
      body(row, start);
    });
  };
  forEachRow([&](Index row, Point at) {
    int64_t step = nest.views[left].findGaps(k) ? 1 : lanes;
    b.forEachVector(kBlock.depth, step, 1, [&](Index term, Lanes active) {
      at[k] = term;
      b.store(load(factors.left, at, k, active),
              getTerms(row, term - kBlock.depth.begin), {active.count});
    });
  });
  if (nest.views[right].strides[n].is(1))
    sumAlongColumns(point, kBlock);
  else
    sumAlongDepth(point, kBlock);
  forEachRow([&](Index row, Point at) {
    b.forEachVector(kBlock.columns, lanes, 1, [&](Index column, Lanes active) {
      at[n] = column;
      Strip sums = getSums(row, column - kBlock.columns.begin);
      addToResult(nest.views.back().at(at, n), b.load(sums, {active.count}),
                  active, kBlock);
    });
    finish(at, {at[m], b.index(1)}, kBlock);
  });
}

void SkinnyMatmul::emitColumns(Point point, Span columns, Value scratch) {
  buffer = scratch;
  Blocks blocks(b, columns.count, maxColumns, lanes);
  b.forEach(b.span(blocks.count), 1, [&](Index number) {
    Span block = blocks.get(number);
    block.begin = columns.begin + block.begin;
    forEachKBlock(point, block, maxDepth,
                  [&](const KBlock &kBlock) { emitKBlock(point, kBlock); });
  });
}

void SkinnyMatmul::emitTasks(Span tasks, Value scratch) {
  b.forEachGroup(tasks, getBatchSizes(), vectors, [&](Point point, Span share) {
    Index begin = share.begin * b.index(lanes);
    Index count = (share.count * b.index(lanes)).min(nest.sizes[n] - begin);
    emitColumns(std::move(point), {begin, count}, scratch);
  });
}
