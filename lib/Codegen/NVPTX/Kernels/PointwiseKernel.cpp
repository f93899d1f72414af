// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pointwise groups, and the transposes among them.

#include "Kernels.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

static void emitElementwise(KernelBuilder &b, const Nest &nest,
                            const PointwisePlan &plan) {
  Chunks chunks(b, nest, 0, nest.getDepth(), plan.lanes);
  Index perBlock = b.index(plan.threads * plan.unroll);
  Grid grid{chunks.count.ceilDiv(perBlock), b.index(plan.threads),
            plan.threads};
  b.launch("pointwise", grid, [&](Index block, Index thread) {
    SmallVector<Evaluator, 0> evaluators;
    for (int64_t copy : llvm::seq(plan.unroll)) {
      Index chunk = block * perBlock + thread + b.index(copy * plan.threads);
      evaluators
          .emplace_back(b, nest,
                        chunks.locate(b, nest.getOrigin(b), chunk, perBlock))
          .prefetch(nest.flow.getWrittenValues());
    }
    for (Evaluator &evaluator : evaluators)
      evaluator.storeAll();
  });
}

static void emitTranspose(KernelBuilder &b, const Nest &nest,
                          const PointwisePlan &plan) {
  unsigned columnRun = nest.getDepth() - 1, rowRun = columnRun - 1;
  Index side = b.index(plan.tile);
  SmallVector<Index> counts = nest.sizes;
  for (unsigned run : {rowRun, columnRun})
    counts[run] = counts[run].ceilDiv(side);

  Grid grid{b.product(counts), b.index(plan.threads), plan.threads};
  b.launch("transpose", grid, [&](Index block, Index thread) {
    Tile tile{nest.getOrigin(b), rowRun, columnRun, plan.tile, plan.tile};
    tile.origin.indices = b.delinearize(block, counts);
    for (unsigned run : {rowRun, columnRun})
      tile.origin.indices[run] = tile.origin.indices[run] * side;

    // One bank of padding spreads a column over all banks.
    SmallVector<std::pair<Pointer, int64_t>> copies;
    int64_t start = 0;
    for (const Transfer *read : plan.staged) {
      int64_t bytes = getElementBytes(read->value.getType());
      int64_t pitch = plan.tile + std::max<int64_t>(1, 4 / bytes);
      copies.emplace_back(
          b.getShared(read->value.getType(), start, plan.tile * pitch), pitch);
      start += plan.tile * pitch * bytes;
    }
    auto find = [&](size_t copy, Index row, Index column) {
      auto [first, pitch] = copies[copy];
      return b.advance(first, row * b.index(pitch) + column);
    };

    tile.transpose().forEachChunk(
        b, nest, thread, plan.threads, plan.stagedLanes, /*unroll=*/true,
        [&](const Point &point, Index column, Index row) {
          for (auto [copy, read] : llvm::enumerate(plan.staged)) {
            Values lanes =
                b.unpack(nest.load(b, *read, point), read->value.getType());
            for (int64_t lane : llvm::seq(point.lanes))
              b.store(lanes[lane], find(copy, row + b.index(lane), column));
          }
        });
    b.barrier();
    tile.forEachChunk(
        b, nest, thread, plan.threads, plan.lanes, /*unroll=*/false,
        [&](const Point &point, Index row, Index column) {
          Evaluator evaluator(b, nest, point);
          for (auto [copy, read] : llvm::enumerate(plan.staged)) {
            Values lanes;
            for (int64_t lane : llvm::seq(point.lanes))
              lanes.push_back(b.load(find(copy, row, column + b.index(lane))));
            evaluator.set(read->value, lanes);
          }
          evaluator.storeAll();
        });
  });
}

void nvptx::emitPointwiseKernel(KernelBuilder &b, const Nest &nest,
                                const PointwisePlan &plan) {
  if (plan.staged.empty())
    emitElementwise(b, nest, plan);
  else
    emitTranspose(b, nest, plan);
}
