// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Matmuls of many rows: a block of the right factor is packed into panels one
// vector wide, and each tile of the result is summed in registers from a panel
// and from elements broadcast out of the left factor.

#include "Matmul.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// Steps of k in one iteration of the innermost loop.
constexpr int kDepthUnroll = 4;

PackedMatmul::PackedMatmul(const Matmul &matmul)
    : Matmul(matmul), width(nest.schedule.getWidth()),
      tileRows(nest.schedule.registerRows),
      columnBlocks(b, nest.sizes[n], nest.getTile(n), width),
      blockCounts(getBatchSizes()), rowCounts(getRowSizes()) {
  blockCounts.push_back(columnBlocks.count);
  rowCounts.back() = nest.sizes[m].ceilDiv(b.index(nest.getTile(m)));
}

Index PackedMatmul::countTasks() const {
  return b.product(blockCounts) * b.product(rowCounts) *
         nest.sizes[n].min(b.index(1));
}

void PackedMatmul::emitTasks(Span tasks, Value scratch, Value kept,
                             Value mustPack) const {
  auto emitBlock = [&](Point point, Span tiles) {
    Span columns = columnBlocks.get(point.pop_back_val());
    forEachKBlock(point, columns, nest.getTile(k), [&](KBlock kBlock) {
      kBlock.leftTerms = listTerms(left, kBlock.depth);
      Panels panels{scratch, b.index(0), kBlock.depth.count};
      if (kept) {
        Index padded = columns.count.ceilDiv(b.index(width)) * b.index(width);
        panels.buffer = kept;
        panels.offset =
            columns.begin * nest.sizes[k] + kBlock.depth.begin * padded;
      }
      b.when(mustPack, [&] { pack(point, columns.count, panels); });
      b.forEach(tiles, 1, [&](Index tile) {
        llvm::copy(b.delinearize(tile, rowCounts), &point[firstRow]);
        int64_t size = nest.getTile(m);
        multiplyRows(
            point,
            b.getTile(b.span(nest.sizes[m]), point[m] * b.index(size), size),
            kBlock, panels);
      });
    });
  };
  b.forEachGroup(tasks, blockCounts, b.product(rowCounts), emitBlock);
}

void PackedMatmul::multiplyRows(Point point, Span rows, const KBlock &kBlock,
                                const Panels &panels) const {
  point[m] = rows.begin;
  View factor = getLeft(point, rows, kBlock.depth);
  auto emitPart = [&](Span part) {
    point[m] = part.begin;
    PackedMatmul last = *this;
    last.tileRows = nest.schedule.lastRows;
    b.choose(
        last.tileRows == 0 ? b.boolean(false)
                           : part.count.equals(b.index(last.tileRows)),
        [&] { last.emitRows(point, part, factor, kBlock, panels); },
        [&] { emitRows(point, part, factor, kBlock, panels); });
  };
  if (nest.getTile(m) <= tileRows)
    emitPart(rows);
  else
    b.forEachTile(rows, tileRows, emitPart);
}

/// A table of the distances of the terms `depth` in a factor with gaps between
/// them, and null for any other.
Value PackedMatmul::listTerms(unsigned input, Span depth) const {
  const View &view = nest.views[input];
  if (!view.findGaps(k))
    return {};
  Value table = b.allocateOnStack(b.getIndexType(), nest.getTile(k));
  b.forEach(b.span(depth.count), 1, [&](Index i) {
    memref::StoreOp::create(b, view.getDistance(k, depth.begin + i), table,
                            Value(i));
  });
  return table;
}

/// The strip with `stride` that starts `i` steps along `first`, or as far from
/// it as `table` says.
static Strip advanceBy(KernelBuilder &b, Strip first, Value table, Index i,
                       Index stride) {
  Index distance = table ? b.index(memref::LoadOp::create(b, table, Value(i)))
                         : i * first.stride;
  return {first.buffer, first.type, first.offset + distance, stride};
}

/// Each register of a panel's row is put together from the pieces between the
/// gaps, such as the rows of an image.
void PackedMatmul::packPieces(Point point, Index columns,
                              const Panels &panels) const {
  const View &view = nest.views[right];
  int64_t lanes = nest.schedule.lanes;
  Value table = listTerms(right, {point[k], panels.depth});
  if (table)
    point[k] = b.index(0);
  const Gaps *gaps = view.findGaps(n);
  Index length = (gaps ? gaps->sizes.back() : nest.sizes[n]).max(b.index(1));
  Index origin = point[n], stride = view.strides[n];
  Index padded = columns.ceilDiv(b.index(width)) * b.index(width);
  b.forEach(b.span(padded), lanes, [&](Index column) {
    Index lane = column % b.index(width);
    Strip target{panels.buffer, type,
                 panels.offset + (column - lane) * panels.depth + lane,
                 b.index(width)};
    Index first = origin + column;
    Index end = first + columns.excessOver(column).min(b.index(lanes));
    Index firstPiece = first / length;
    Index pieces = end.ceilDiv(length).excessOver(firstPiece).max(b.index(1));
    b.forEach({firstPiece, pieces}, 1, [&](Index piece) {
      point[n] = first.max(piece * length);
      Index skipped = point[n] - first;
      Value before = b.getMask(b.getLanes(lanes, skipped));
      Index stop = end.min((piece + b.index(1)) * length) - first;
      Value active =
          arith::XOrIOp::create(b, b.getMask(b.getLanes(lanes, stop)), before);
      Strip source = view.at(point, k);
      source.offset = source.offset - skipped * stride;
      auto copy = [&](Lanes own) {
        b.forEach(b.span(panels.depth), 1, [&](Index i) {
          Value added =
              extend(factors.right,
                     b.load(advanceBy(b, source, table, i, stride), own));
          Strip row = advanceBy(b, target, {}, i, b.index(1));
          if (own.mask)
            added =
                arith::SelectOp::create(b, before, b.load(row, {lanes}), added);
          b.store(added, row, {lanes});
        });
      };
      b.choose(
          stop.equals(skipped + b.index(lanes)), [&] { copy({lanes}); },
          [&] { copy({lanes, active}); });
    });
  });
}

/// Two rows of bf16 share the bits of one row of f32. An even `row` starts the
/// `pair` afresh, with zeros for its partner.
static Value addToPair(KernelBuilder &b, Value pair, Value piece, Index row) {
  auto halves = cast<VectorType>(piece.getType()).clone(b.getI16Type());
  VectorType words = halves.clone(b.getI32Type());
  Value low = arith::ExtUIOp::create(
      b, words, arith::BitcastOp::create(b, halves, piece));
  Value high = arith::ShLIOp::create(
      b, low, b.splat(b.getI32IntegerAttr(16), words.getNumElements()));
  Value both =
      arith::OrIOp::create(b, high, arith::BitcastOp::create(b, words, pair));
  Value isEven = (row % b.index(2)).equals(b.index(0));
  return arith::BitcastOp::create(
      b, pair.getType(), arith::SelectOp::create(b, isEven, low, both));
}

/// `total` plus the dot products of the pairs in `lhs` and `rhs`, lane by lane.
static Value addPairs(KernelBuilder &b, Value lhs, Value rhs, Value total) {
  auto halves = VectorType::get(2 * kDotLanes, b.getBF16Type());
  for (int64_t first = 0; first < getNumLanes(total); first += kDotLanes) {
    auto take = [&](Value vector) {
      return b.createOrFold<vector::ExtractStridedSliceOp>(vector, first,
                                                           kDotLanes, 1);
    };
    Values operands = {take(total)};
    for (Value factor : {lhs, rhs})
      operands.push_back(vector::BitCastOp::create(b, halves, take(factor)));
    auto dot = LLVM::CallIntrinsicOp::create(
        b, operands.front().getType(),
        b.getStringAttr("llvm.x86.avx512bf16.dpbf16ps.512"), operands);
    total = b.createOrFold<vector::InsertStridedSliceOp>(dot.getResult(0),
                                                         total, first, 1);
  }
  return total;
}

/// The value of the body that a packed copy of `factor` holds.
Value PackedMatmul::getPackedValue(const Factor &factor) const {
  return nest.schedule.pairs ? factor.getStored() : factor.element;
}

void PackedMatmul::pack(const Point &point, Index columns,
                        const Panels &panels) const {
  const View &view = nest.views[right];
  if (view.findGaps(n) || view.findGaps(k))
    return packPieces(point, columns, panels);
  Matrix block{
      nest,   getPackedValue(factors.right), right, point, k, n, panels.depth,
      columns};
  auto write = [&](Index row, Index column, Value piece) {
    Lanes lanes{getNumLanes(piece)};
    Index lane = column % b.index(width);
    Index step = nest.schedule.pairs ? row / b.index(2) : row;
    Strip target{panels.buffer, type,
                 panels.offset + (column - lane) * panels.depth +
                     step * b.index(width) + lane,
                 b.index(1)};
    b.store(nest.schedule.pairs
                ? addToPair(b, b.load(target, lanes), piece, row)
                : piece,
            target, lanes);
  };
  emitCopy(b, block, nest.schedule.lanes, width, write);
}

/// The left factor, in place or with the tile at `point` staged.
View PackedMatmul::getLeft(const Point &point, Span rows, Span depth) const {
  if (nest.schedule.staged.empty())
    return nest.views[left];
  Matrix tile{
      nest,       getPackedValue(factors.left), left, point, m, k, rows.count,
      depth.count};
  int64_t lanes = nest.schedule.lanes;
  // An odd number of vectors keeps the rows in different sets of the cache.
  int64_t pitch = (llvm::divideCeilSigned(nest.getTile(k), lanes) | 1) * lanes;
  Type held = tile.element.getType();
  Value copy = b.allocateOnStack(held, nest.getTile(m) * pitch);
  emitCopy(b, tile, lanes, lanes, [&](Index row, Index column, Value piece) {
    b.store(piece, {copy, held, row * b.index(pitch) + column, b.index(1)},
            {lanes});
  });
  View staged{{b.index(0) - rows.begin * b.index(pitch) - depth.begin,
               SmallVector<Index>(nest.getDepth(), b.index(0))},
              copy,
              held};
  staged.strides[m] = b.index(pitch);
  staged.strides[k] = b.index(1);
  return staged;
}

/// The micro-kernel, on the first `lanes` columns of `panel`.
Values PackedMatmul::multiply(ArrayRef<Strip> leftRows, const Strip &panel,
                              int64_t lanes, const KBlock &kBlock) const {
  bool pairs = nest.schedule.pairs;
  auto step = [&](Index i, ValueRange sums) {
    Value rightRow = b.load(advanceBy(b, panel, {}, i, b.index(1)), {lanes});
    Values next;
    for (auto [row, sum] : llvm::zip_equal(leftRows, sums)) {
      if (pairs) {
        Value pair = b.load(advanceBy(b, row, {}, i + i, b.index(1)), {2});
        Value word =
            vector::BitCastOp::create(b, VectorType::get(1, type), pair);
        next.push_back(addPairs(b, b.splat(word, lanes), rightRow, sum));
        continue;
      }
      Value element =
          b.load(advanceBy(b, row, kBlock.leftTerms, i, b.index(0)), {lanes});
      next.push_back(
          multiplyAdd(b, extend(factors.left, element), rightRow, sum));
    }
    return next;
  };
  Index steps = kBlock.depth.count.ceilDiv(b.index(pairs ? 2 : 1));
  return b.fold(b.span(steps), 1, Values(tileRows, getZero(lanes)), step,
                lanes == width ? kDepthUnroll : 1);
}

void PackedMatmul::addTile(const Strip &corner, Span rows, Span columns,
                           ValueRange sums, const KBlock &kBlock) const {
  int64_t count = getNumLanes(sums.front());
  auto update = [&](ArrayRef<Index> rowNumbers, ValueRange rowSums,
                    Lanes lanes) {
    SmallVector<Strip> strips(rowNumbers.size(), corner);
    for (auto [strip, row] : llvm::zip_equal(strips, rowNumbers))
      strip.offset = strip.offset + row * nest.views.back().strides[m];
    addToResult(strips, rowSums, lanes, kBlock);
    return Values();
  };
  auto updateWhole = [&] {
    return update(llvm::map_to_vector(llvm::seq(tileRows),
                                      [&](int64_t i) { return b.index(i); }),
                  sums, {count});
  };
  // The rare edge tile goes through the stack and a loop, to keep code small.
  auto updateEdge = [&] {
    Value spill = b.allocateOnStack(type, tileRows * count);
    auto spilled = [&](Index row) {
      return Strip{spill, type, row * b.index(count), b.index(1)};
    };
    for (int64_t row = 0; row < tileRows; ++row)
      b.store(sums[row], spilled(b.index(row)), {count});
    Lanes lanes = b.getLanes(count, columns.count);
    b.forEach(b.span(rows.count), 1, [&](Index row) {
      update(row, b.load(spilled(row), {count}), lanes);
    });
    return Values();
  };
  if (corner.stride.is(1) && count == width)
    b.branch((rows.count * columns.count).equals(b.index(tileRows * count)),
             updateWhole, updateEdge);
  else
    updateEdge();
}

/// Up to `tileRows` rows, across the packed block. Fewer rows repeat their
/// last, so that one micro-kernel serves all and reads nothing outside the
/// factor.
void PackedMatmul::emitRows(const Point &point, Span rows, const View &factor,
                            const KBlock &kBlock, const Panels &panels) const {
  auto getRows = [&](const View &view, Point at, unsigned loop) {
    return llvm::map_to_vector(llvm::seq(tileRows), [&](int64_t row) {
      at[m] = rows.begin;
      if (row != 0)
        at[m] = at[m] + b.index(row).min(rows.count - b.index(1));
      return view.at(at, loop);
    });
  };
  Point start = point;
  if (kBlock.leftTerms)
    start[k] = b.index(0);
  SmallVector<Strip> leftRows = getRows(factor, start, k);
  SmallVector<Strip> resultRows = getRows(nest.views.back(), point, n);
  auto emitTile = [&](Span columns, int64_t lanes) {
    auto advance = [&](const Strip &row) {
      return advanceBy(b, row, {}, columns.begin, row.stride);
    };
    for (const Strip &row : resultRows)
      b.prefetch(advance(row), lanes);
    Index lane = lanes == width ? b.index(0) : columns.begin % b.index(width);
    Strip panel{panels.buffer, type,
                panels.offset + (columns.begin - lane) * panels.depth + lane,
                b.index(width)};
    addTile(advance(resultRows.front()), rows, columns,
            multiply(leftRows, panel, lanes, kBlock), kBlock);
  };
  // A last panel that is mostly empty is taken a register at a time.
  int64_t lanes = nest.schedule.lanes;
  Index count = kBlock.columns.count, narrow = b.index(0);
  if (width > 2 * lanes && !(nest.sizes[n] % b.index(width)).is(0)) {
    Index rest = count % b.index(width);
    narrow = b.select(b.index(width / 2).isBelow(rest), narrow, rest);
  }
  // Among the other loops of a kernel, LLVM may spill the sums.
  emitCall(b, module, "tiles", [&] {
    b.forEachTile(b.span(count - narrow), width,
                  [&](Span columns) { emitTile(columns, width); });
    b.forEachTile({count - narrow, narrow}, lanes,
                  [&](Span columns) { emitTile(columns, lanes); });
  });
  finish(point, rows, kBlock);
}
