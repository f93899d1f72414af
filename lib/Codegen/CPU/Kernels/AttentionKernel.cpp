// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Fused attention. Runs the matmuls and the ops between them on a block of rows
// at a time, so that the scores are never materialized. Work is left out only
// where the data show that it cannot change a result.

#include "Matmul.h"
#include "Temporaries.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <list>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

namespace {
/// A matmul of the kernel, and the ops up to the next. Its whole right factor
/// is packed once for all the row blocks at one point of the batch loops.
class Stage : Matmul {
public:
  Stage(KernelBuilder &b, KernelModule &module, ArrayRef<Nest> own,
        ArrayRef<Nest> rowNests, std::optional<Mask> mask, Index workers);

  /// The steps of a worker: once, for each batch point, and for each row block.
  void start(Index worker);
  void pack(Point point);
  void emitRowBlock(Point point, Span rows);

private:
  Index getPackedSize() const;
  Value checkFinite() const;
  Index findEndInRows(Point point, Span rows, Index size,
                      function_ref<Value(const Point &, Lanes)> test) const;
  Index countColumns(const Point &point, Span rows) const;
  Index countTerms(const Point &point, Span rows) const;
  void multiply(Point point, Span rows) const;

  const Nest &fill;
  ArrayRef<Nest> rowNests;
  std::optional<Mask> mask;
  bool skipsZeros;
  SkinnyMatmul skinny;
  PackedMatmul packed;
  Value isSkinny;
  WorkerBuffer storage;
  Strip panels;
  Value isFinite;
};
} // namespace

Stage::Stage(KernelBuilder &b, KernelModule &module, ArrayRef<Nest> own,
             ArrayRef<Nest> rowNests, std::optional<Mask> mask, Index workers)
    : Matmul(b, module, own), fill(own.front()), rowNests(rowNests), mask(mask),
      skipsZeros(nest.schedule.skips && !mask && isa<FloatType>(type)),
      skinny(*this), packed(*this), isSkinny(skinny.applies()),
      storage(b, type, b.select(isSkinny, b.index(0), getPackedSize()),
              workers),
      panels{{}, type, b.index(0), b.index(1)} {}

Index Stage::getPackedSize() const {
  Index width = b.index(nest.schedule.getWidth());
  return nest.sizes[n].ceilDiv(width) * width * nest.sizes[k];
}

void Stage::start(Index worker) { panels = storage.get(worker); }

/// Whether the packed factor is finite. Only then may zero weights be skipped,
/// since zero times infinity is NaN.
Value Stage::checkFinite() const {
  int64_t width = nest.schedule.getWidth();
  Values total =
      b.fold({panels.offset, getPackedSize()}, width, getZero(width),
             [&](Index offset, ValueRange sum) {
               Value row =
                   b.load({panels.buffer, type, offset, b.index(1)}, {width});
               return Values{multiplyAdd(b, row, getZero(width), sum.front())};
             });
  Value isNumber = arith::CmpFOp::create(b, arith::CmpFPredicate::ORD,
                                         total.front(), total.front());
  return vector::ReductionOp::create(b, vector::CombiningKind::AND, isNumber);
}

void Stage::pack(Point point) {
  point.resize(nest.getDepth(), b.index(0));
  auto packWhole = [&] {
    packed.pack(point, nest.sizes[n],
                {panels.buffer, panels.offset, nest.sizes[k]});
    return Values{skipsZeros ? checkFinite() : b.boolean(false)};
  };
  isFinite = b.branch(
                  isSkinny, [&] { return Values{b.boolean(false)}; }, packWhole)
                 .front();
}

/// Where the last loop of `point` stops passing `test` in any of `rows`.
Index Stage::findEndInRows(
    Point point, Span rows, Index size,
    function_ref<Value(const Point &, Lanes)> test) const {
  int64_t width = nest.schedule.getWidth();
  return b.findEnd(size, width, [&](Index position, Lanes lanes) {
    point.back() = position;
    Value none = b.splat(b.getIntegerAttr(b.getI1Type(), 0), width);
    return b
        .fold(rows, 1, none,
              [&](Index row, ValueRange found) {
                point[m] = row;
                return Values{
                    arith::OrIOp::create(b, found.front(), test(point, lanes))};
              })
        .front();
  });
}

/// The number of columns after which all `rows` are masked.
Index Stage::countColumns(const Point &point, Span rows) const {
  if (!mask)
    return nest.sizes[n];
  const Nest &reader = rowNests.front();
  Mask found = *mask;
  auto isKept = [&](const Point &at, Lanes lanes) -> Value {
    Value holds = reader.emitValue(b, at, n, lanes, found.condition);
    return b.createOrFold<arith::XOrIOp>(
        holds, b.splat(b.getIntegerAttr(b.getI1Type(), !found.keepsIfTrue),
                       lanes.count));
  };
  return findEndInRows(Point(ArrayRef(point).take_front(n + 1)), rows,
                       nest.sizes[n], isKept);
}

/// The number of terms after which all `rows` are zero.
Index Stage::countTerms(const Point &point, Span rows) const {
  auto isNotZero = [&](const Point &at, Lanes lanes) -> Value {
    Value terms = load(factors.left, at, k, lanes);
    return arith::CmpFOp::create(b, arith::CmpFPredicate::UNE, terms,
                                 getZero(lanes.count));
  };
  if (!skipsZeros)
    return nest.sizes[k];
  return b.index(b.branch(
                      isFinite,
                      [&] {
                        return Values{findEndInRows(point, rows, nest.sizes[k],
                                                    isNotZero)};
                      },
                      [&] { return Values{nest.sizes[k]}; })
                     .front());
}

void Stage::multiply(Point point, Span rows) const {
  point.resize(nest.getDepth(), b.index(0));
  Index columns = countColumns(point, rows), terms = countTerms(point, rows);
  if (mask) {
    Box skipped =
        llvm::map_to_vector(ArrayRef(point).take_front(m), [&](Index index) {
          return Span{index, b.index(1)};
        });
    skipped.append({rows, {columns, nest.sizes[n] - columns}});
    emitBox(b, fill, skipped);
  }
  b.forEachTile(b.span(columns), nest.getTile(n), [&](Span block) {
    forEachKBlock(point, block, nest.getTile(k), [&](KBlock kBlock) {
      Span &depth = kBlock.depth;
      Panels part{panels.buffer,
                  panels.offset + block.begin * nest.sizes[k] +
                      depth.begin * b.index(nest.schedule.getWidth()),
                  nest.sizes[k]};
      Value isNeeded = b.boolean(true);
      if (skipsZeros) {
        isNeeded = b.either(kBlock.isFirst, depth.begin.isBelow(terms));
        depth.count = depth.count.min(terms.excessOver(depth.begin));
      }
      b.when(isNeeded, [&] {
        b.forEachTile(rows, nest.getTile(m), [&](Span tile) {
          packed.multiplyRows(point, tile, kBlock, part);
        });
      });
    });
  });
}

void Stage::emitRowBlock(Point point, Span rows) {
  auto stream = [&] {
    skinny.emitColumns(point, b.span(nest.sizes[n]),
                       b.allocateOnStack(type, skinny.getScratchSize()));
  };
  b.choose(isSkinny, stream, [&] { multiply(point, rows); });
  if (rowNests.empty())
    return;
  point.push_back(rows.begin);
  b.forEach(rows, 1, [&](Index row) {
    point.back() = row;
    emitRow(b, rowNests, point);
  });
}

void cpu::emitAttentionKernel(KernelBuilder &b, KernelModule &module,
                              ArrayRef<ScheduledOp> ops) {
  // Each matmul has its fill just before it.
  SmallVector<size_t> starts;
  SmallVector<std::optional<Mask>> masks;
  for (auto [index, member] : llvm::enumerate(ops)) {
    if (!member.schedule.isMatmul())
      continue;
    starts.push_back(index - 1);
    masks.push_back(findMaskOf(ops, index));
  }
  starts.push_back(ops.size());

  Temporaries temporaries(ops);
  SmallVector<Nest, 0> nests = buildNests(b, ops);
  const Schedule &schedule = nests.front().schedule;
  ArrayRef<Index> batch =
      ArrayRef(nests.front().sizes).take_front(schedule.shared - 1);
  Span rows = b.span(nests.front().sizes[batch.size()]);
  Index blocks = rows.count.ceilDiv(b.index(schedule.rowBlock));
  Index tasks = b.product(batch) * blocks * temporaries.hasOutput(b, nests);
  Launch launch(b, module, nests, tasks);
  Index workers = launch.getNumWorkers().min(tasks);
  temporaries.allocate(b, nests, schedule.rowBlock, workers);
  std::list<Stage> stages;
  for (auto [first, end, mask] :
       llvm::zip(starts, llvm::drop_begin(starts), masks)) {
    ArrayRef<Nest> all = ArrayRef(nests).slice(first, end - first);
    stages.emplace_back(b, module, all.take_front(2), all.drop_front(2), mask,
                        workers);
  }

  launch.run("attention", [&](Index worker, Span share) {
    for (Stage &stage : stages)
      stage.start(worker);
    b.forEachGroup(share, batch, blocks, [&](const Point &point, Span own) {
      for (Stage &stage : stages)
        stage.pack(point);
      b.forEach(own, 1, [&](Index number) {
        Span block = b.getTile(rows, number * b.index(schedule.rowBlock),
                               schedule.rowBlock);
        temporaries.relocate(b, nests, worker, block.begin);
        for (Stage &stage : stages)
          stage.emitRowBlock(point, block);
      });
    });
  });
}
