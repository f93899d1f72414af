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

namespace {
/// A task is one tile of rows in one block of columns. A worker packs each
/// block that it has tasks in.
class PackedEmitter : public ProductEmitter {
public:
  explicit PackedEmitter(const Product &product);

  Index countTasks() const override {
    return b.product(blockCounts) * b.product(rowCounts) *
           nest.sizes[n].min(b.index(1));
  }
  int64_t getScratchSize() const override {
    return nest.getTile(k) * nest.getTile(n);
  }
  void emitTasks(Span tasks, Value scratch) override;

private:
  void emitSweep(Point point, Span rowTiles, const Sweep &sweep);
  void packRight(const Point &point, const Sweep &sweep);
  Matrix getLeft(const Point &point, Span rows, Span depth);
  void emitRows(const Point &point, Span rows, const Matrix &factor,
                const Sweep &sweep);
  Values multiply(ArrayRef<Strip> leftRows, Index panel, Index depth);
  void addTile(const Strip &corner, Span rows, Span columns, ValueRange sums,
               const Sweep &sweep);

  int64_t width, tileRows;
  Blocks columnBlocks;
  /// The sizes of the batch loops, then the number of blocks of columns.
  SmallVector<Index> blockCounts;
  /// The sizes of the loops from `firstRow` on, with m counted in tiles.
  SmallVector<Index> rowCounts;
  Value packed;
};
} // namespace

PackedEmitter::PackedEmitter(const Product &product)
    : ProductEmitter(product), width(nest.schedule.getWidth()),
      tileRows(nest.schedule.registerRows),
      columnBlocks(b, nest.sizes[n], nest.getTile(n), width),
      blockCounts(getBatchSizes()), rowCounts(getRowSizes()) {
  blockCounts.push_back(columnBlocks.count);
  rowCounts.back() = nest.sizes[m].ceilDiv(b.index(nest.getTile(m)));
}

void PackedEmitter::emitTasks(Span tasks, Value scratch) {
  packed = scratch;
  forEachGroup(
      tasks, blockCounts, b.product(rowCounts), [&](Point point, Span tiles) {
        Span columns = columnBlocks.get(point.pop_back_val());
        forEachSweep(point, columns, nest.getTile(k), [&](const Sweep &sweep) {
          emitSweep(point, tiles, sweep);
        });
      });
}

void PackedEmitter::emitSweep(Point point, Span rowTiles, const Sweep &sweep) {
  packRight(point, sweep);
  b.forEach(rowTiles, 1, [&](Index tile) {
    llvm::copy(b.delinearize(tile, rowCounts), &point[firstRow]);
    int64_t size = nest.getTile(m);
    Span rows =
        b.getTile(b.span(nest.sizes[m]), point[m] * b.index(size), size);
    point[m] = rows.begin;
    Matrix factor = getLeft(point, rows, sweep.depth);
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
}

void PackedEmitter::packRight(const Point &point, const Sweep &sweep) {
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
Matrix PackedEmitter::getLeft(const Point &point, Span rows, Span depth) {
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
Values PackedEmitter::multiply(ArrayRef<Strip> leftRows, Index panel,
                               Index depth) {
  Values zeros(tileRows, getZero(width));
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

void PackedEmitter::addTile(const Strip &corner, Span rows, Span columns,
                            ValueRange sums, const Sweep &sweep) {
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
void PackedEmitter::emitRows(const Point &point, Span rows,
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
    addTile(result, rows, columns, multiply(leftRows, panel, sweep.depth.count),
            sweep);
  });
  finish(point, rows, sweep);
}

std::unique_ptr<ProductEmitter>
cpu::createPackedEmitter(const Product &product) {
  return std::make_unique<PackedEmitter>(product);
}
