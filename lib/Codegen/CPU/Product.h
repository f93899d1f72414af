// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scheduled product, and the two ways to run it.

#ifndef NAMED_LIB_CODEGEN_CPU_PRODUCT_H
#define NAMED_LIB_CODEGEN_CPU_PRODUCT_H

#include "Codegen/CPU/Kernels.h"

namespace mlir::named::cpu {

/// A loop cut into blocks of nearly equal size, so that none is a sliver.
struct Blocks {
  /// Blocks are multiples of `step`, up to `limit`. There is at least one.
  Blocks(KernelBuilder &b, Index total, int64_t limit, int64_t step);

  Span get(Index block) const;

  Index total, count, size;
};

/// One block of the sum, for one block of columns.
struct Sweep {
  Span columns;
  Span depth;
  Value isFirst;
  Value isLast;
};

/// The roles of a product's loops and operands.
struct Product {
  /// `nests` are the product, its fill and its epilogue.
  Product(KernelBuilder &b, ArrayRef<Nest> nests);

  /// The sizes of the loops that the right factor moves along, other than n
  /// and the reductions, and of those that reuse it.
  ArrayRef<Index> getBatchSizes() const;
  ArrayRef<Index> getRowSizes() const;

  /// Converts a vector of operand `input` to the type of the result.
  Value extend(unsigned input, Value vector) const;
  Value add(Value lhs, Value rhs) const;
  /// The sum of no terms.
  Value getZero(int64_t lanes) const;

  /// Tasks are numbered group by group, and groups by the points of `counts`.
  /// Calls `body` on each group that has some of `tasks`, with those.
  void forEachGroup(Span tasks, ArrayRef<Index> counts, Index tasksPerGroup,
                    function_ref<void(Point, Span)> body) const;

  /// Covers the sum in blocks of up to `limit` terms, keeping the reduction
  /// loops of `point` at the start of each. An empty sum takes one sweep, of no
  /// depth, to write the result.
  void forEachSweep(Point &point, Span columns, int64_t limit,
                    function_ref<void(const Sweep &)> body) const;

  /// Adds each of `sums` to its strip of the result.
  void addToResult(ArrayRef<Strip> strips, ValueRange sums, Lanes lanes,
                   const Sweep &sweep) const;

  /// Runs the epilogue on `rows` from `point`, if the sweep has finished them.
  void finish(const Point &point, Span rows, const Sweep &sweep) const;

  KernelBuilder &b;
  const Nest &nest;
  ArrayRef<Nest> epilogue;
  /// What the result is filled with first, if anything.
  Value initial;
  /// Loops, by their place in the nest. Those from `firstRow` to `m` reuse the
  /// right factor.
  unsigned n, m, k, firstRow;
  /// Operand numbers.
  unsigned left, right;
  Type type;
};

/// A way to run a product, in tasks that threads may share out.
class ProductEmitter : protected Product {
public:
  explicit ProductEmitter(const Product &product) : Product(product) {}
  virtual ~ProductEmitter() = default;

  virtual Index countTasks() const = 0;
  /// The elements of the result's type that `emitTasks` needs in `scratch`.
  virtual int64_t getScratchSize() const = 0;
  virtual void emitTasks(Span tasks, Value scratch) = 0;
};

std::unique_ptr<ProductEmitter> createPackedEmitter(const Product &product);
/// Only for as many rows as the schedule calls thin.
std::unique_ptr<ProductEmitter> createThinEmitter(const Product &product);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_PRODUCT_H
