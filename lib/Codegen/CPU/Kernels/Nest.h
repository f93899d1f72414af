// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A scheduled op as a loop nest over flat buffers, and its body on vectors.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_NEST_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_NEST_H

#include "KernelBuilder.h"
#include "Schedule/Schedule.h"

namespace mlir::named::cpu {

/// An index for each loop of a nest.
using Point = SmallVector<Index>;
/// A span for each loop of a nest.
using Box = SmallVector<Span>;

/// A loop that joins several of the op's, between which an operand's elements
/// are not evenly spaced. Only the factors of a matmul may have such gaps.
struct Gaps {
  KernelBuilder *builder;
  unsigned loop;
  /// Of the parts that are evenly spaced, outermost first.
  SmallVector<Index> sizes;
  Strides parts;
};

/// The address of an operand's element at each point of a nest.
struct View : Strides {
  /// A flat buffer, or the operand itself if that is a scalar.
  Value buffer;
  Type type;
  SmallVector<Gaps, 0> gaps = {};

  /// The elements from `point` on, along `loop`, up to its next gap.
  Strip at(ArrayRef<Index> point, unsigned loop) const;
  /// How far `index` steps of `loop` lead.
  Index getDistance(unsigned loop, Index index) const;
  const Gaps *findGaps(unsigned loop) const;
};

/// A buffer as a flat one, an offset and a stride for each dim.
using Layout = View;

/// Loops are numbered as in `Schedule::loops`. An op without loops gets one of
/// size 1, so that there always is a vector loop.
class Nest : public ScheduledOp {
public:
  /// Builds the sizes and views at the insertion point.
  Nest(KernelBuilder &b, const ScheduledOp &scheduled);

  /// Makes every operand that is `buffer` use `layout` instead.
  void relocate(KernelBuilder &b, Value buffer, const Layout &layout);

  unsigned getDepth() const { return sizes.size(); }
  bool reduces(unsigned loop) const;
  int64_t getTile(unsigned loop) const;
  Box getWholeBox(KernelBuilder &b) const;
  ArrayRef<View> getResults() const;

  /// The body's results for `lanes` steps of the last loop from `point` on.
  /// `totals` stand for the results so far; an unused one may be null.
  Values emitBody(KernelBuilder &b, ArrayRef<Index> point, Lanes lanes,
                  ValueRange totals) const;
  /// The same for a value of the body that needs no total, along any `loop`.
  Value emitValue(KernelBuilder &b, ArrayRef<Index> point, unsigned loop,
                  Lanes lanes, Value wanted) const;
  /// Prefetches a later step along `loop`, of the inputs that change
  /// `across` streams.
  void prefetchStreams(KernelBuilder &b, Point point, unsigned loop,
                       unsigned across, Lanes lanes) const;

  SmallVector<Index> sizes;
  /// One for each operand.
  SmallVector<View> views;
  /// Whether the result bypasses the caches; null if it is known not to.
  Value bypasses;
  /// A pointwise op to run at each step of this reduction, just before it.
  const Nest *producer = nullptr;

private:
  View getView(KernelBuilder &b, OpOperand &operand,
               const Layout &layout) const;
  Value emitIndex(KernelBuilder &b, unsigned opLoop, ArrayRef<Index> point,
                  unsigned along, int64_t lanes) const;
  Values emitValues(KernelBuilder &b, ArrayRef<Index> point, unsigned loop,
                    Lanes lanes, ValueRange totals, ValueRange wanted) const;
};

SmallVector<Nest, 0> buildNests(KernelBuilder &b, ArrayRef<ScheduledOp> ops);

/// Applies the scalar op `op` to vectors of equal length.
Value applyToVectors(KernelBuilder &b, Operation *op, ValueRange operands);

/// `total + lhs * rhs`, with one rounding where the target can.
Value multiplyAdd(KernelBuilder &b, Value lhs, Value rhs, Value total);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_NEST_H
