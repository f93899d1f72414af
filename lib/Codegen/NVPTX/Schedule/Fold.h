// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A reduction as an operation on partial results, which may be applied in any
// order.

#ifndef NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_FOLD_H
#define NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_FOLD_H

#include "named/Codegen/Loops/Loops.h"

namespace mlir::named::nvptx {

using namespace codegen;

/// A reduction that may be reordered. Either each result has a combiner, or all
/// are selected together from the point at which one of them is greatest or
/// least. A state is a partial result: a value for each result, and for an
/// extremum its position in the loops.
class Fold {
public:
  static std::optional<Fold> match(linalg::LinalgOp op);

  bool isExtremum() const { return wins != nullptr; }
  size_t getStateSize() const { return results.size() + isExtremum(); }

  /// The identity: the state before any point.
  Values getIdentity(LoopBuilder &b) const;

  /// Adds a point at which `terms` have `values`, if it `isValid`. An extremum
  /// needs the point's `position` in the order of the op's loops.
  Values accumulate(LoopBuilder &b, ValueRange state, ValueRange values,
                    Value position, Value isValid) const;

  Values combine(LoopBuilder &b, ValueRange lhs, ValueRange rhs) const;

  /// The op's results, if they start as `inits` and `state` covers all points.
  Values finish(LoopBuilder &b, ValueRange inits, ValueRange state) const;

  linalg::LinalgOp op;
  /// The values that the body computes without the accumulators, and combines
  /// with them.
  Values terms;
  /// The body's arguments that hold the accumulators, and what it yields.
  Values totals, results;

private:
  bool matchCombiners();
  bool matchExtremum();
  Value compare(LoopBuilder &b, Value candidate, Value best) const;

  /// Whether `terms[key]` replaces `totals[key]`, and the ops that decide it.
  Value wins;
  unsigned key = 0;
  SmallVector<Operation *> comparison;
  /// Whether NaN compares false both ways, so that it must be skipped.
  bool skipsNaN = false;
};

/// Restores each integer sum that canonicalisation has turned into a
/// subtraction, or folded away.
void restoreCombiners(linalg::LinalgOp op);

/// Applies `combiner` to other operands, without its flags, which may not hold
/// for another order.
Value applyCombiner(LoopBuilder &b, Operation *combiner, Value lhs, Value rhs);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_SCHEDULE_FOLD_H
