// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads a strided matrix by rows, for packing and for transposes.

#include "Kernels.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// Rows are too short for the hardware to see them coming.
constexpr int64_t kRowsAhead = 8;

/// Transposes a square by swapping its off-diagonal blocks of each size.
static void transpose(KernelBuilder &b, MutableArrayRef<Value> rows) {
  auto size = static_cast<int64_t>(rows.size());
  for (int64_t block = 1; block < size; block *= 2) {
    SmallVector<int64_t> low, high;
    for (int64_t lane = 0; lane < size; ++lane) {
      low.push_back(lane & block ? size + lane - block : lane);
      high.push_back(low.back() + block);
    }
    for (int64_t row = 0; row < size; ++row) {
      if (row & block)
        continue;
      Value upper = rows[row], lower = rows[row + block];
      rows[row] = vector::ShuffleOp::create(b, upper, lower, low);
      rows[row + block] = vector::ShuffleOp::create(b, upper, lower, high);
    }
  }
}

void cpu::emitCopy(KernelBuilder &b, const Matrix &source, int64_t lanes,
                   int64_t width,
                   function_ref<void(Index, Index, Value)> write) {
  auto locate = [&](Index row, Index column) {
    Point point = source.corner;
    point[source.rowLoop] = point[source.rowLoop] + row;
    point[source.columnLoop] = point[source.columnLoop] + column;
    return point;
  };
  auto read = [&](Index row, Index column, unsigned loop, Lanes active) {
    return source.nest.emitValue(b, locate(row, column), loop, active,
                                 source.element);
  };
  auto copy = [&](Index row, Index column, Lanes active) {
    write(row, column, read(row, column, source.columnLoop, active));
  };

  const View &view = source.nest.views[source.input];
  if (!view.strides[source.rowLoop].is(1) ||
      view.strides[source.columnLoop].is(1)) {
    b.forEach(b.span(source.rows), 1, [&](Index row) {
      std::pair<Span, Span> parts = b.peel(b.span(source.columns), width);
      b.forEach(parts.first, width, [&](Index column) {
        b.prefetch(view.at(locate(row + b.index(kRowsAhead), column),
                           source.columnLoop),
                   width);
        copy(row, column, {width});
      });
      b.forEachTile(parts.second, width, [&](Span rest) {
        copy(row, rest.begin, b.getLanes(width, rest.count));
      });
    });
    return;
  }

  Span wholeRows = b.peel(b.span(source.rows), lanes).first;
  Span wholeColumns = b.peel(b.span(source.columns), lanes).first;
  b.forEach(wholeColumns, lanes, [&](Index column) {
    b.forEach(wholeRows, lanes, [&](Index row) {
      for (int64_t i = lanes; i < 2 * lanes; ++i)
        b.prefetch(view.at(locate(row, column + b.index(i)), source.rowLoop),
                   lanes);
      Values square;
      for (int64_t i = 0; i < lanes; ++i)
        square.push_back(
            read(row, column + b.index(i), source.rowLoop, {lanes}));
      transpose(b, square);
      for (int64_t i = 0; i < lanes; ++i)
        write(row + b.index(i), column, square[i]);
    });
  });

  // What the squares left, and the padding, is gathered.
  Index padded = source.columns.ceilDiv(b.index(width)) * b.index(width);
  Index firstRow =
      b.select(wholeColumns.count.equals(padded), wholeRows.count, b.index(0));
  b.forEach({firstRow, source.rows - firstRow}, 1, [&](Index row) {
    Index first =
        b.select(row.isBelow(wholeRows.count), wholeColumns.count, b.index(0));
    b.forEach({first, padded - first}, lanes, [&](Index column) {
      copy(row, column, b.getLanes(lanes, source.columns.max(column) - column));
    });
  });
}
