// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Products: a block of the right factor is packed into panels one vector wide,
// and each tile of the result is summed in registers from a panel and from
// elements broadcast out of the left factor.

#include "Codegen/CPU/Kernels.h"
#include "Codegen/CPU/OpAnalysis.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// Steps of k in one iteration of the innermost loop.
constexpr int kDepthUnroll = 4;

namespace {
/// A loop cut into blocks of nearly equal size, so that none is a sliver.
struct Blocks {
  /// Blocks are multiples of `step`, up to `limit`. There is at least one.
  Blocks(KernelBuilder &b, Index total, int64_t limit, int64_t step)
      : total(total), count(total.ceilDiv(b.index(limit)).max(b.index(1))),
        size(total.ceilDiv(count).ceilDiv(b.index(step)) * b.index(step)) {}

  Span get(Index block) const {
    Index begin = block * size;
    if (count.is(1))
      return {begin, total};
    if (total.getConstant() && (total % size).is(0))
      return {begin, size};
    return {begin, size.min(total - begin)};
  }

  Index total, count, size;
};

/// One block of the sum, for one block of columns.
struct Sweep {
  Span columns;
  Span depth;
  Value isFirst;
  Value isLast;
};

class ProductEmitter {
public:
  ProductEmitter(KernelBuilder &b, ArrayRef<Nest> nests);
  void emit(KernelModule &module);

private:
  void emitBlock(Point point, Span columns, Span rowTiles);
  void packRight(const Point &point, const Sweep &sweep);
  Matrix getLeft(const Point &point, Span rows, Span depth);
  void emitRows(const Point &point, Span rows, const Matrix &factor,
                const Sweep &sweep);
  Values multiply(ArrayRef<Strip> leftRows, Index panel, Index depth);
  void addToResult(const Strip &corner, Span rows, Span columns,
                   ValueRange sums, Value isFirst);
  Value extend(unsigned input, Value vector);
  Value add(Value lhs, Value rhs);

  KernelBuilder &b;
  const Nest &nest;
  ArrayRef<Nest> epilogue;
  /// What the result is filled with first, if anything.
  Value initial;
  /// Loops, by their place in the nest. Those from `firstRow` to `m` reuse one
  /// packed block.
  unsigned n, m, k, firstRow;
  /// Operand numbers.
  unsigned left, right;
  Type type;
  int64_t width, tileRows;
  Blocks columnBlocks, depthBlocks;
  /// The sizes of the loops from `firstRow` on, with m counted in tiles.
  SmallVector<Index> rowCounts;
  Value packed;
};
} // namespace

ProductEmitter::ProductEmitter(KernelBuilder &b, ArrayRef<Nest> nests)
    : b(b), nest(nests[nests.front().schedule.isProduct() ? 0 : 1]),
      epilogue(&nest + 1, nests.end()), n(nest.getNumLeadingParallel() - 1),
      m(n - 1), k(nest.getDepth() - 1), firstRow(m),
      left(Access(nest.op->getOpOperand(0))
                       .getStride(nest.schedule.loops[n].back()) == 0
               ? 0
               : 1),
      right(1 - left), type(nest.views.back().type),
      width(nest.schedule.getWidth()), tileRows(nest.schedule.registerRows),
      columnBlocks(b, nest.sizes[n], nest.getTile(n), width),
      depthBlocks(b, nest.sizes[k], nest.getTile(k), 1) {
  if (&nest != nests.begin())
    initial = nests.front().op->getOperand(0);
  while (firstRow > 0 && nest.views[right].strides[firstRow - 1].is(0))
    --firstRow;
  rowCounts.append(&nest.sizes[firstRow], &nest.sizes[m]);
  rowCounts.push_back(nest.sizes[m].ceilDiv(b.index(nest.getTile(m))));
}

Value ProductEmitter::extend(unsigned input, Value vector) {
  if (nest.views[input].type == type)
    return vector;
  Value argument = nest.op->getRegion(0).getArgument(input);
  return applyToVectors(b, *argument.user_begin(), vector);
}

Value ProductEmitter::add(Value lhs, Value rhs) {
  return applyToVectors(b, matchCombiner(nest.op), Values{lhs, rhs});
}

/// A task is one tile of rows in one block of columns. A worker packs each
/// block that it has tasks in.
void ProductEmitter::emit(KernelModule &module) {
  SmallVector<Index> blockCounts(nest.sizes.begin(), &nest.sizes[firstRow]);
  blockCounts.push_back(columnBlocks.count);
  Index perBlock = b.product(rowCounts);
  Index isNotEmpty = nest.sizes[n].min(b.index(1));
  Launch launch(b, module, nest,
                b.product(blockCounts) * perBlock * isNotEmpty);
  launch.run("product", [&](Index, Span tasks) {
    packed = b.allocateOnStack(type, nest.getTile(k) * nest.getTile(n));
    Index end = tasks.begin + tasks.count;
    Index divisor = perBlock.max(b.index(1));
    Index firstBlock = tasks.begin / divisor;
    b.forEach({firstBlock, end.ceilDiv(divisor) - firstBlock}, 1,
              [&](Index block) {
                Point point = b.delinearize(block, blockCounts);
                Span columns = columnBlocks.get(point.pop_back_val());
                point.resize(nest.getDepth(), b.index(0));
                Index base = block * perBlock;
                Index first = tasks.begin.max(base) - base;
                emitBlock(point, columns,
                          {first, (end - base).min(perBlock) - first});
              });
  });
}

void ProductEmitter::emitBlock(Point point, Span columns, Span rowTiles) {
  ArrayRef<Index> outerDepth = ArrayRef(nest.sizes).slice(n + 1, k - n - 1);
  SmallVector<Index> sweepCounts(outerDepth);
  sweepCounts.push_back(depthBlocks.count);
  // An empty sum still takes one sweep, of no depth, to write the result.
  Index hasTerms = b.product(outerDepth).min(b.index(1));
  Index sweeps = b.product(sweepCounts).max(b.index(1));

  b.forEach(b.span(sweeps), 1, [&](Index number) {
    Point indices = b.delinearize(number, sweepCounts);
    Span depth = depthBlocks.get(indices.pop_back_val());
    depth.count = depth.count * hasTerms;
    llvm::copy(indices, &point[n + 1]);
    point[n] = columns.begin;
    point[k] = depth.begin;
    Sweep sweep{columns, depth, number.equals(b.index(0)),
                number.equals(sweeps - b.index(1))};
    packRight(point, sweep);
    b.forEach(rowTiles, 1, [&](Index tile) {
      llvm::copy(b.delinearize(tile, rowCounts), &point[firstRow]);
      int64_t size = nest.getTile(m);
      Span rows =
          b.getTile(b.span(nest.sizes[m]), point[m] * b.index(size), size);
      point[m] = rows.begin;
      Matrix factor = getLeft(point, rows, depth);
      auto emitPart = [&](Span part) {
        Matrix rest = factor;
        rest.row.offset =
            rest.row.offset + (part.begin - rows.begin) * rest.rowStride;
        point[m] = part.begin;
        emitRows(point, part, rest, sweep);
      };
      if (size <= tileRows)
        emitPart(rows);
      else
        b.forEachTile(rows, tileRows, emitPart);
    });
  });
}

void ProductEmitter::packRight(const Point &point, const Sweep &sweep) {
  const View &view = nest.views[right];
  Matrix block{view.at(point, n), view.strides[k], sweep.depth.count,
               sweep.columns.count};
  emitCopy(b, block, nest.schedule.lanes, width,
           [&](Index row, Index column, Value piece) {
             Index lane = column % b.index(width);
             Index offset = (column - lane) * sweep.depth.count +
                            row * b.index(width) + lane;
             b.store(extend(right, piece), {packed, type, offset, b.index(1)},
                     {cast<VectorType>(piece.getType()).getNumElements()});
           });
}

/// The left factor from `point` on, in place or staged.
Matrix ProductEmitter::getLeft(const Point &point, Span rows, Span depth) {
  const View &view = nest.views[left];
  Matrix tile{view.at(point, k), view.strides[m], rows.count, depth.count};
  if (nest.schedule.staged.empty())
    return tile;
  int64_t lanes = nest.schedule.lanes;
  // An odd number of vectors keeps the rows in different sets of the cache.
  int64_t pitch = (llvm::divideCeilSigned(nest.getTile(k), lanes) | 1) * lanes;
  Value copy = b.allocateOnStack(type, nest.getTile(m) * pitch);
  emitCopy(b, tile, lanes, lanes, [&](Index row, Index column, Value piece) {
    b.store(extend(left, piece),
            {copy, type, row * b.index(pitch) + column, b.index(1)}, {lanes});
  });
  tile.row = {copy, type, b.index(0), b.index(1)};
  tile.rowStride = b.index(pitch);
  return tile;
}

/// The micro-kernel.
Values ProductEmitter::multiply(ArrayRef<Strip> leftRows, Index panel,
                                Index depth) {
  Values zeros(tileRows, b.splat(getNeutral(matchCombiner(nest.op)), width));
  auto step = [&](Index i, ValueRange sums) {
    Value rightRow =
        b.load({packed, type, panel + i * b.index(width), b.index(1)}, {width});
    Values next;
    for (auto [row, sum] : llvm::zip_equal(leftRows, sums)) {
      Value element = b.load(
          {row.buffer, row.type, row.offset + i * row.stride, b.index(0)},
          {width});
      if (row.type != type)
        element = extend(left, element);
      next.push_back(multiplyAdd(b, element, rightRow, sum));
    }
    return next;
  };
  return b.fold(b.span(depth), 1, zeros, step, kDepthUnroll);
}

void ProductEmitter::addToResult(const Strip &corner, Span rows, Span columns,
                                 ValueRange sums, Value isFirst) {
  auto update = [&](ArrayRef<Index> rowNumbers, ValueRange rowSums,
                    Lanes lanes) {
    SmallVector<Strip> strips(rowNumbers.size(), corner);
    for (auto [strip, row] : llvm::zip_equal(strips, rowNumbers))
      strip.offset = strip.offset + row * nest.views.back().strides[m];
    auto load = [&] {
      Values totals;
      for (const Strip &strip : strips)
        totals.push_back(b.load(strip, lanes));
      return totals;
    };
    auto fill = [&] { return Values(strips.size(), b.splat(initial, width)); };
    Values totals = initial ? b.branch(isFirst, fill, load) : load();
    for (auto [strip, total, sum] : llvm::zip_equal(strips, totals, rowSums))
      b.store(add(total, sum), strip, lanes);
    return Values();
  };
  auto updateWhole = [&] {
    return update(llvm::map_to_vector(llvm::seq(tileRows),
                                      [&](int64_t i) { return b.index(i); }),
                  sums, {width});
  };
  // The rare edge tile goes through the stack and a loop, to keep code small.
  auto updateEdge = [&] {
    Value spill = b.allocateOnStack(type, tileRows * width);
    auto spilled = [&](Index row) {
      return Strip{spill, type, row * b.index(width), b.index(1)};
    };
    for (int64_t row = 0; row < tileRows; ++row)
      b.store(sums[row], spilled(b.index(row)), {width});
    Lanes lanes = b.getLanes(width, columns.count);
    b.forEach(b.span(rows.count), 1, [&](Index row) {
      update(row, b.load(spilled(row), {width}), lanes);
    });
    return Values();
  };
  if (corner.stride.is(1))
    b.branch((rows.count * columns.count).equals(b.index(tileRows * width)),
             updateWhole, updateEdge);
  else
    updateEdge();
}

/// Up to `tileRows` rows, across the packed block. Fewer rows repeat their
/// last, so that one micro-kernel serves all and reads nothing outside the
/// factor.
void ProductEmitter::emitRows(const Point &point, Span rows,
                              const Matrix &factor, const Sweep &sweep) {
  auto getRows = [&](const Strip &first, Index stride) {
    SmallVector<Strip> strips(tileRows, first);
    for (int64_t row = 1; row < tileRows; ++row)
      strips[row].offset =
          first.offset + b.index(row).min(rows.count - b.index(1)) * stride;
    return strips;
  };
  SmallVector<Strip> leftRows = getRows(factor.row, factor.rowStride);
  b.forEachTile(sweep.columns, width, [&](Span columns) {
    Point corner = point;
    corner[n] = columns.begin;
    Strip result = nest.views.back().at(corner, n);
    for (const Strip &row : getRows(result, nest.views.back().strides[m]))
      b.prefetch(row, width);
    Index panel = (columns.begin - sweep.columns.begin) * sweep.depth.count;
    addToResult(result, rows, columns,
                multiply(leftRows, panel, sweep.depth.count), sweep.isFirst);
  });

  if (epilogue.empty())
    return;
  b.when(sweep.isLast, [&] {
    Box box;
    for (Index index : ArrayRef(point).take_front(m))
      box.push_back({index, b.index(1)});
    box.append({rows, sweep.columns});
    for (const Nest &pointwise : epilogue)
      emitBox(b, pointwise, box);
  });
}

void cpu::emitProductKernel(KernelBuilder &b, KernelModule &module,
                            ArrayRef<ScheduledOp> ops) {
  ProductEmitter(b, buildNests(b, ops)).emit(module);
}
