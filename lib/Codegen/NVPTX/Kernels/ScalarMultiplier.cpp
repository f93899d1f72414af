// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The microkernel that adds outer products in registers. The threads form a
// square, and each has short vectors of rows and of columns, which alternate
// with its neighbours'.

#include "Multiplier.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

constexpr int64_t kSideThreads = 16;
/// A warp is 4 x 8 threads, so that its loads have no bank conflicts.
constexpr int64_t kWarpColumns = 8;
constexpr int64_t kMaxLanes = 4;

namespace {

/// A thread's rows, or its columns.
struct Side {
  Side(KernelBuilder &b, const Matmul &matmul, const MatmulOperand &operand,
       const Tiling &tiling, int64_t extent, Index position)
      : value(operand.read->value), count(extent / kSideThreads),
        lanes(std::min(kMaxLanes,
                       kVectorBytes / getElementBytes(value.getType()))),
        pitch(tiling.getLayout(matmul, operand).pitch),
        first(position * b.index(lanes)) {}

  /// The offset of the `number`th from the first.
  int64_t getOffset(int64_t number) const {
    return number / lanes * lanes * kSideThreads + number % lanes;
  }

  Value value;
  int64_t count, lanes, pitch;
  Index first;
};

class ScalarMultiplier : public Multiplier {
public:
  ScalarMultiplier(KernelBuilder &b, const Nest &nest, const Matmul &matmul,
                   const Tiling &tiling, Index row, Index column)
      : b(b), nest(nest), tiling(tiling),
        rows(b, matmul, matmul.lhs, tiling, tiling.m, row),
        columns(b, matmul, matmul.rhs, tiling, tiling.n, column) {}

  int64_t getNumAccumulators() const override {
    return rows.count * columns.count;
  }
  int64_t getStepDepth() const override { return 1; }

  Values loadFragments(SharedTiles tiles, int64_t k) override {
    Values fragments;
    auto load = [&](const Side &side, Pointer tile) {
      Pointer own = b.advance(tile, side.first);
      for (int64_t number = 0; number < side.count; number += side.lanes)
        fragments.append(b.load(
            b.advance(own, b.index(k * side.pitch + side.getOffset(number))),
            side.lanes));
    };
    load(rows, tiles.lhs);
    load(columns, tiles.rhs);
    return fragments;
  }

  Values multiply(ValueRange fragments, ValueRange sums) override {
    const Fold &fold = nest.flow.passes[0][0];
    Point origin = nest.getOrigin(b);
    Values next;
    for (Value left : fragments.take_front(rows.count))
      for (Value right : fragments.drop_front(rows.count)) {
        Evaluator evaluator(b, nest, origin);
        evaluator.set(rows.value, left);
        evaluator.set(columns.value, right);
        next.append(fold.accumulate(b, sums[next.size()],
                                    evaluator.getLane(fold.terms, 0), {},
                                    origin.isActive));
      }
    return next;
  }

  void store(ValueRange sums, Pointer tile) override {
    int64_t pitch = tiling.getResultLayout(tile.type).pitch;
    Pointer own = b.advance(tile, rows.first * b.index(pitch) + columns.first);
    for (int64_t row : llvm::seq(rows.count))
      for (int64_t column = 0; column < columns.count; column += columns.lanes)
        b.store(sums.slice(row * columns.count + column, columns.lanes),
                b.advance(own, b.index(rows.getOffset(row) * pitch +
                                       columns.getOffset(column))));
  }

private:
  KernelBuilder &b;
  const Nest &nest;
  Tiling tiling;
  Side rows, columns;
};

} // namespace

std::unique_ptr<Multiplier> nvptx::createScalarMultiplier(KernelBuilder &b,
                                                          const Nest &nest,
                                                          const Matmul &matmul,
                                                          const Tiling &tiling,
                                                          Index thread) {
  // The warp's row and column, then the lane's.
  SmallVector<Index> place = b.delinearize(
      thread, {b.index(kSideThreads * kWarpColumns / kWarpSize),
               b.index(kSideThreads / kWarpColumns),
               b.index(kWarpSize / kWarpColumns), b.index(kWarpColumns)});
  return std::make_unique<ScalarMultiplier>(
      b, nest, matmul, tiling,
      place[0] * b.index(kWarpSize / kWarpColumns) + place[2],
      place[1] * b.index(kWarpColumns) + place[3]);
}
