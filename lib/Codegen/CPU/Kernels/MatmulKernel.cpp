// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The logic common to all matmuls, and the choice between packed and skinny.

#include "Matmul.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

Blocks::Blocks(KernelBuilder &b, Index total, int64_t limit, int64_t step)
    : total(total), count(total.ceilDiv(b.index(limit)).max(b.index(1))),
      size(total.ceilDiv(count).ceilDiv(b.index(step)) * b.index(step)) {}

Span Blocks::get(Index block) const {
  Index begin = block * size;
  if (count.is(1))
    return {begin, total};
  if (total.getConstant() && (total % size).is(0))
    return {begin, size};
  return {begin, size.min(total - begin)};
}

Matmul::Matmul(KernelBuilder &b, KernelModule &module, ArrayRef<Nest> nests)
    : b(b), module(module),
      nest(nests[nests.front().schedule.isMatmul() ? 0 : 1]),
      epilogue(&nest + 1, nests.end()), n(nest.getNumLeadingParallel() - 1),
      m(n - 1), k(nest.getDepth() - 1), firstRow(m),
      factors(getFactors(nest.op, nest.schedule.loops[n].back())),
      left(factors.left.getNumber()), right(factors.right.getNumber()),
      type(nest.views.back().type) {
  if (&nest != nests.begin())
    initial = nests.front().op->getOperand(0);
  while (nest.schedule.rowBlock == 0 && firstRow > 0 &&
         nest.views[right].strides[firstRow - 1].is(0) &&
         !nest.views[right].findGaps(firstRow - 1))
    --firstRow;
}

ArrayRef<Index> Matmul::getBatchSizes() const {
  return ArrayRef(nest.sizes).take_front(firstRow);
}

ArrayRef<Index> Matmul::getRowSizes() const {
  return ArrayRef(nest.sizes).slice(firstRow, n - firstRow);
}

Value Matmul::load(const Factor &factor, ArrayRef<Index> point, unsigned loop,
                   Lanes lanes) const {
  return nest.emitValue(b, point, loop, lanes, factor.element);
}

Value Matmul::extend(const Factor &factor, Value vector) const {
  if (cast<VectorType>(vector.getType()).getElementType() == type)
    return vector;
  return applyToVectors(b, factor.element.getDefiningOp(), vector);
}

Value Matmul::add(Value lhs, Value rhs) const {
  return applyToVectors(b, matchCombiner(nest.op), Values{lhs, rhs});
}

Value Matmul::getZero(int64_t lanes) const {
  return b.splat(getNeutral(matchCombiner(nest.op)), lanes);
}

void Matmul::forEachKBlock(Point &point, Span columns, int64_t limit,
                           function_ref<void(const KBlock &)> body) const {
  Blocks blocks(b, nest.sizes[k], limit, 1);
  ArrayRef<Index> outerDepth = ArrayRef(nest.sizes).slice(n + 1, k - n - 1);
  SmallVector<Index> counts(outerDepth);
  counts.push_back(blocks.count);
  Index hasTerms = b.product(outerDepth).min(b.index(1));
  Index kBlocks = b.product(counts).max(b.index(1));

  point.resize(nest.getDepth(), b.index(0));
  point[n] = columns.begin;
  b.forEach(b.span(kBlocks), 1, [&](Index number) {
    Point indices = b.delinearize(number, counts);
    Span depth = blocks.get(indices.pop_back_val());
    depth.count = depth.count * hasTerms;
    llvm::copy(indices, &point[n + 1]);
    point[k] = depth.begin;
    body({columns, depth, number.equals(b.index(0)),
          number.equals(kBlocks - b.index(1))});
  });
}

void Matmul::addToResult(ArrayRef<Strip> strips, ValueRange sums, Lanes lanes,
                         const KBlock &kBlock) const {
  auto read = [&] {
    Values totals;
    for (const Strip &strip : strips)
      totals.push_back(b.load(strip, lanes));
    return totals;
  };
  auto fill = [&] {
    return Values(strips.size(), b.splat(initial, lanes.count));
  };
  Values totals = initial ? b.branch(kBlock.isFirst, fill, read) : read();
  for (auto [strip, total, sum] : llvm::zip_equal(strips, totals, sums))
    b.store(add(total, sum), strip, lanes);
}

void Matmul::finish(const Point &point, Span rows, const KBlock &kBlock) const {
  if (epilogue.empty())
    return;
  b.when(kBlock.isLast, [&] {
    Box box;
    for (Index index : ArrayRef(point).take_front(m))
      box.push_back({index, b.index(1)});
    box.append({rows, kBlock.columns});
    for (const Nest &pointwise : epilogue)
      emitBox(b, pointwise, box);
  });
}

void cpu::emitMatmulKernel(KernelBuilder &b, KernelModule &module,
                           ArrayRef<ScheduledOp> ops,
                           std::optional<PanelCache> cache) {
  SmallVector<Nest, 0> nests = buildNests(b, ops);
  Matmul matmul(b, module, nests);
  PackedMatmul packed(matmul);
  SkinnyMatmul skinny(matmul);
  Value isSkinny = skinny.applies();
  Index skinnyTasks = skinny.countTasks();
  Index tasks = b.select(isSkinny, skinnyTasks, packed.countTasks());
  Value mustPack = b.boolean(true);
  if (cache) {
    Index wasFilled = b.index(memref::LoadOp::create(b, cache->isFilled));
    mustPack = wasFilled.equals(b.index(0));
    Index isFilled =
        b.select(isSkinny, wasFilled, wasFilled.max(tasks.min(b.index(1))));
    memref::StoreOp::create(b, isFilled, cache->isFilled);
  }
  Launch(b, module, nests, tasks).run("matmul", [&](Index, Span share) {
    Value scratch =
        b.allocateOnStack(matmul.type, std::max(packed.getScratchSize(),
                                                skinny.getScratchSize()));
    b.choose(
        isSkinny, [&] { skinny.emitTasks(share, scratch); },
        [&] {
          packed.emitTasks(share, scratch, cache ? cache->panels : Value(),
                           mustPack);
        });
  });
}
