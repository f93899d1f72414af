// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scheduled matmul, and the two ways to run it.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_MATMUL_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_MATMUL_H

#include "Kernels.h"
#include "Schedule/Factors.h"

namespace mlir::named::cpu {

/// A loop cut into blocks of nearly equal size, so that none is a sliver.
struct Blocks {
  /// Blocks are multiples of `step`, up to `limit`. There is at least one.
  Blocks(KernelBuilder &b, Index total, int64_t limit, int64_t step);

  Span get(Index block) const;

  Index total, count, size;
};

/// One block of k, for one block of columns.
struct KBlock {
  Span columns;
  Span depth;
  Value isFirst;
  Value isLast;
  /// Where each term lies in the left factor, if that has gaps between them.
  Value leftTerms = {};
};

/// The roles of a matmul's loops and operands.
struct Matmul {
  /// `nests` are the matmul, its fill and its epilogue.
  Matmul(KernelBuilder &b, KernelModule &module, ArrayRef<Nest> nests);

  /// The sizes of the loops before `firstRow`, and of those from there to `m`.
  ArrayRef<Index> getBatchSizes() const;
  ArrayRef<Index> getRowSizes() const;

  /// The factor from `point` on, along `loop`.
  Value load(const Factor &factor, ArrayRef<Index> point, unsigned loop,
             Lanes lanes) const;
  /// Converts a vector of a factor that is not computed to the result's type.
  Value extend(const Factor &factor, Value vector) const;
  Value add(Value lhs, Value rhs) const;
  /// The sum of no terms.
  Value getZero(int64_t lanes) const;

  /// Covers the sum in blocks of up to `limit` terms, keeping the reduction
  /// loops of `point` at the start of each. An empty sum takes one k-block, of
  /// no depth, to write the result.
  void forEachKBlock(Point &point, Span columns, int64_t limit,
                     function_ref<void(const KBlock &)> body) const;

  /// Adds each of `sums` to its strip of the result.
  void addToResult(ArrayRef<Strip> strips, ValueRange sums, Lanes lanes,
                   const KBlock &kBlock) const;

  /// Runs the epilogue on `rows` from `point`, if the k-block has finished
  /// them.
  void finish(const Point &point, Span rows, const KBlock &kBlock) const;

  KernelBuilder &b;
  KernelModule &module;
  const Nest &nest;
  ArrayRef<Nest> epilogue;
  /// What the result is filled with first, if anything.
  Value initial;
  /// Loops, by their place in the nest. Those from `firstRow` to `m` reuse the
  /// right factor.
  unsigned n, m, k, firstRow;
  Factors factors;
  /// The numbers of their inputs.
  unsigned left, right;
  Type type;
};

/// Part of the right factor, in panels one vector wide.
struct Panels {
  Value buffer;
  Index offset;
  /// The rows of each panel.
  Index depth;
};

/// A matmul of many rows, with a packed right factor. A task is one tile of
/// rows in one block of columns, and a worker packs each block that it has
/// tasks in.
class PackedMatmul : Matmul {
public:
  explicit PackedMatmul(const Matmul &matmul);

  Index countTasks() const;
  /// The elements of the result's type that `emitTasks` needs in `scratch`.
  int64_t getScratchSize() const { return nest.getTile(k) * nest.getTile(n); }
  /// With `kept`, all panels lie there, and are packed only if `mustPack`.
  void emitTasks(Span tasks, Value scratch, Value kept, Value mustPack) const;

  /// Packs `columns` of the right factor from `point` on.
  void pack(const Point &point, Index columns, const Panels &panels) const;
  /// `rows` are at most one tile, and `panels` start at the k-block's corner.
  void multiplyRows(Point point, Span rows, const KBlock &kBlock,
                    const Panels &panels) const;

private:
  Value getPackedValue(const Factor &factor) const;
  Value listTerms(unsigned input, Span depth) const;
  void packPieces(Point point, Index columns, const Panels &panels) const;
  View getLeft(const Point &point, Span rows, Span depth) const;
  void emitRows(const Point &point, Span rows, const View &factor,
                const KBlock &kBlock, const Panels &panels) const;
  Values multiply(ArrayRef<Strip> leftRows, const Strip &panel, int64_t lanes,
                  const KBlock &kBlock) const;
  void addTile(const Strip &corner, Span rows, Span columns, ValueRange sums,
               const KBlock &kBlock) const;

  int64_t width, tileRows;
  Blocks columnBlocks;
  /// The sizes of the batch loops, then the number of blocks of columns.
  SmallVector<Index> blockCounts;
  /// The sizes of the loops from `firstRow` on, with m counted in tiles.
  SmallVector<Index> rowCounts;
};

/// A matmul of up to `skinnyRows` rows, which packs nothing. A task is one
/// vector of columns, in all rows.
class SkinnyMatmul : Matmul {
public:
  explicit SkinnyMatmul(const Matmul &matmul);

  /// Whether there are few enough rows, which may be known only at run time.
  Value applies() const;
  Index countTasks() const;
  /// The scratch holds a k-block's part of each row of the left factor, then
  /// the k-block's sums for each row.
  int64_t getScratchSize() const;
  void emitTasks(Span tasks, Value scratch);
  /// `point` holds the batch loops.
  void emitColumns(Point point, Span columns, Value scratch);

private:
  Strip getTerms(Index row, Index term) const;
  Strip getSums(Index row, Index column) const;
  Value loadRight(Point point, Index term, Index column, unsigned loop,
                  Lanes active) const;
  void emitKBlock(const Point &point, const KBlock &kBlock) const;
  void sumAlongColumns(const Point &point, const KBlock &kBlock) const;
  void sumAlongDepth(const Point &point, const KBlock &kBlock) const;
  Value addLanes(Values parts) const;

  int64_t lanes, maxColumns, maxDepth;
  Index rows, vectors;
  Value buffer;
};

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_MATMUL_H
