// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Products of many rows: a block of the right factor is packed into panels one
// vector wide, and each tile of the result is summed in registers from a panel
// and from elements broadcast out of the left factor.

#include "Codegen/CPU/Product.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// Steps of k in one iteration of the innermost loop.
constexpr int kDepthUnroll = 4;

PackedProduct::PackedProduct(const Product &product)
    : Product(product), width(nest.schedule.getWidth()),
      tileRows(nest.schedule.registerRows),
      columnBlocks(b, nest.sizes[n], nest.getTile(n), width),
      blockCounts(getBatchSizes()), rowCounts(getRowSizes()) {
  blockCounts.push_back(columnBlocks.count);
  rowCounts.back() = nest.sizes[m].ceilDiv(b.index(nest.getTile(m)));
}

Index PackedProduct::countTasks() const {
  return b.product(blockCounts) * b.product(rowCounts) *
         nest.sizes[n].min(b.index(1));
}

void PackedProduct::emitTasks(Span tasks, Value scratch) const {
  auto emitBlock = [&](Point point, Span tiles) {
    Span columns = columnBlocks.get(point.pop_back_val());
    forEachSweep(point, columns, nest.getTile(k), [&](const Sweep &sweep) {
      Panels panels{scratch, b.index(0), sweep.depth.count};
      pack(point, columns.count, panels);
      b.forEach(tiles, 1, [&](Index tile) {
        llvm::copy(b.delinearize(tile, rowCounts), &point[firstRow]);
        int64_t size = nest.getTile(m);
        multiplyRows(
            point,
            b.getTile(b.span(nest.sizes[m]), point[m] * b.index(size), size),
            sweep, panels);
      });
    });
  };
  b.forEachGroup(tasks, blockCounts, b.product(rowCounts), emitBlock);
}

void PackedProduct::multiplyRows(Point point, Span rows, const Sweep &sweep,
                                 const Panels &panels) const {
  point[m] = rows.begin;
  Matrix factor = getLeft(point, rows, sweep.depth);
  auto emitPart = [&](Span part) {
    Matrix rest = factor;
    rest.row.offset =
        rest.row.offset + (part.begin - rows.begin) * rest.rowStride;
    point[m] = part.begin;
    emitRows(point, part, rest, sweep, panels);
  };
  if (nest.getTile(m) <= tileRows)
    emitPart(rows);
  else
    b.forEachTile(rows, tileRows, emitPart);
}

void PackedProduct::pack(const Point &point, Index columns,
                         const Panels &panels) const {
  const View &view = nest.views[right];
  Matrix block{view.at(point, n), view.strides[k], panels.depth, columns};
  emitCopy(b, block, nest.schedule.lanes, width,
           [&](Index row, Index column, Value piece) {
             Index lane = column % b.index(width);
             Index offset = panels.offset + (column - lane) * panels.depth +
                            row * b.index(width) + lane;
             b.store(extend(right, piece),
                     {panels.buffer, type, offset, b.index(1)},
                     {cast<VectorType>(piece.getType()).getNumElements()});
           });
}

/// The left factor from `point` on, in place or staged.
Matrix PackedProduct::getLeft(const Point &point, Span rows, Span depth) const {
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
Values PackedProduct::multiply(ArrayRef<Strip> leftRows, const Strip &panel,
                               Index depth) const {
  Values zeros(tileRows, getZero(width));
  auto step = [&](Index i, ValueRange sums) {
    Value rightRow = b.load(
        {panel.buffer, type, panel.offset + i * b.index(width), panel.stride},
        {width});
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

void PackedProduct::addTile(const Strip &corner, Span rows, Span columns,
                            ValueRange sums, const Sweep &sweep) const {
  auto update = [&](ArrayRef<Index> rowNumbers, ValueRange rowSums,
                    Lanes lanes) {
    SmallVector<Strip> strips(rowNumbers.size(), corner);
    for (auto [strip, row] : llvm::zip_equal(strips, rowNumbers))
      strip.offset = strip.offset + row * nest.views.back().strides[m];
    addToResult(strips, rowSums, lanes, sweep);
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
void PackedProduct::emitRows(const Point &point, Span rows,
                             const Matrix &factor, const Sweep &sweep,
                             const Panels &panels) const {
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
    Strip panel{panels.buffer, type,
                panels.offset +
                    (columns.begin - sweep.columns.begin) * panels.depth,
                b.index(1)};
    addTile(result, rows, columns, multiply(leftRows, panel, sweep.depth.count),
            sweep);
  });
  finish(point, rows, sweep);
}
