// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The points of a loop nest, and access to memory at them.

#include "Nest.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The unroll factor of a loop that copies one element at a time.
constexpr int kRolledUnroll = 4;

Pointer View::at(KernelBuilder &b, const Point &point) const {
  Strides fromFirst{b.index(0), layout.strides};
  return b.advance(first, fromFirst.getOffset(point.indices));
}

Nest::Nest(KernelBuilder &b, const Dataflow &flow, SmallVector<LoopRun> runs)
    : flow(flow), runs(std::move(runs)),
      sizes(getSizes(b, flow.group.anchor, this->runs)),
      granules(sizes.size(), 1) {
  for (const Transfer &transfer : flow.getTransfers()) {
    Value buffer = transfer.access.buffer;
    Strides layout =
        transfer.access.project(b, b.getStrides(buffer), this->runs);
    views.push_back({b.advance(b.getBase(buffer), layout.offset), layout});
  }
  hostEnd = Value(b.index(0)).getDefiningOp();
}

unsigned Nest::getNumParallel() const {
  return llvm::find_if(runs,
                       [&](const LoopRun &run) {
                         return !run.empty() &&
                                isReduction(flow.group.anchor, run.front());
                       }) -
         runs.begin();
}

unsigned Nest::findRun(unsigned loop) const {
  return llvm::find(runs, LoopRun{loop}) - runs.begin();
}

const View &Nest::getView(const Transfer &transfer) const {
  for (auto [known, view] : llvm::zip_equal(flow.getTransfers(), views))
    if (&known == &transfer)
      return view;
  llvm_unreachable("a transfer of another group");
}

Point Nest::getOrigin(KernelBuilder &b) const {
  return {SmallVector<Index>(getDepth(), b.index(0)), b.boolean(true),
          b.index(1)};
}

void Nest::widen(KernelBuilder &b, Point &point, unsigned run,
                 int64_t lanes) const {
  if (lanes == 1)
    return;
  Index all = b.index(lanes);
  point.run = run;
  point.lanes = lanes;
  point.count = granules[run] >= lanes || (sizes[run] % all).is(0)
                    ? all
                    : (sizes[run] - point.indices[run]).min(all);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value Nest::isAligned(KernelBuilder &b, const View &view, unsigned run,
                      int64_t lanes, bool beyond) const {
  if (lanes == 1 || !view.layout.strides[run].is(1))
    return b.boolean(lanes == 1);
  if (view.isKnownAligned)
    return b.boolean(true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(hostEnd);
  auto isMultiple = [&](Index elements) {
    return (elements % b.index(lanes)).equals(b.index(0));
  };
  Value aligned = isMultiple(view.layout.offset);
  for (auto [other, stride] : llvm::enumerate(view.layout.strides))
    if (other != run) {
      Value isIdle =
          beyond ? b.boolean(false) : sizes[other].isBelow(b.index(2));
      aligned = b.both(aligned, b.either(isMultiple(stride), isIdle));
    }
  return aligned;
}

Value Nest::assumeWhole(KernelBuilder &b, unsigned run, int64_t lanes,
                        function_ref<bool(const Transfer &)> chosen) {
  Value holds = (sizes[run] % b.index(lanes)).equals(b.index(0));
  granules[run] = std::max(granules[run], lanes);
  for (auto [transfer, view] : llvm::zip_equal(flow.getTransfers(), views))
    if (chosen(transfer) && view.layout.strides[run].is(1)) {
      holds = b.both(holds, isAligned(b, view, run, lanes, /*beyond=*/true));
      view.isKnownAligned = true;
    }
  return holds;
}

/// Lanes past the end of a run repeat the last element, which needs no branch.
static Pointer findLane(KernelBuilder &b, const View &view, Pointer first,
                        const Point &point, int64_t lane) {
  Index steps = b.index(lane).min(point.count - b.index(1));
  return b.advance(first, steps * view.layout.strides[point.run]);
}

Value Nest::load(KernelBuilder &b, const Transfer &read,
                 const Point &point) const {
  const View &view = getView(read);
  int64_t lanes = view.layout.strides[point.run].is(0) ? 1 : point.lanes;
  Pointer first = view.at(b, point);
  Value isWhole = lanes == 1 ? b.boolean(true)
                             : b.both(isAligned(b, view, point.run, lanes),
                                      point.count.equals(b.index(lanes)));
  auto loadEach = [&] {
    return Values{b.pack(llvm::map_to_vector(llvm::seq(lanes), [&](auto lane) {
      return b.load(findLane(b, view, first, point, lane));
    }))};
  };
  return b
      .branch(
          point.isActive,
          [&] {
            return b.branch(
                isWhole, [&] { return Values{b.loadPacked(first, lanes)}; },
                loadEach);
          },
          [&] { return Values{b.pack(Values(lanes, b.zero(first.type)))}; })
      .front();
}

void Nest::store(KernelBuilder &b, ValueRange lanes, const Transfer &write,
                 const Point &point) const {
  Values values = lanes;
  values.resize(point.lanes, values.front());
  const View &view = getView(write);
  b.when(point.isActive, [&] {
    Pointer first = view.at(b, point);
    b.branch(
        b.both(isAligned(b, view, point.run, point.lanes),
               point.count.equals(b.index(point.lanes))),
        [&] {
          b.store(values, first);
          return Values();
        },
        [&] {
          // Backwards, so that the last element ends up with its own value.
          for (int64_t lane : llvm::reverse(llvm::seq(point.lanes)))
            b.store(values[lane], findLane(b, view, first, point, lane));
          return Values();
        });
  });
}

//===----------------------------------------------------------------------===//
// Distributing points over threads
//===----------------------------------------------------------------------===//

Chunks::Chunks(KernelBuilder &b, const Nest &nest, unsigned begin, unsigned end,
               int64_t lanes)
    : count(b.index(1)), nest(nest), begin(begin), lanes(lanes),
      counts(ArrayRef(nest.sizes).slice(begin, end - begin)) {
  if (!counts.empty())
    counts.back() = counts.back().ceilDiv(b.index(lanes));
  count = b.product(counts);
}

Point Chunks::locate(KernelBuilder &b, Point point, Index chunk,
                     Index granule) const {
  point.isActive = b.both(point.isActive, b.isWithin(chunk, count, granule));
  if (counts.empty())
    return point;
  llvm::copy(b.delinearize(chunk, counts), &point.indices[begin]);
  unsigned last = begin + counts.size() - 1;
  point.indices[last] = point.indices[last] * b.index(lanes);
  nest.widen(b, point, last, lanes);
  return point;
}

void Tile::forEachChunk(
    KernelBuilder &b, const Nest &nest, Index thread, int64_t threads,
    int64_t lanes, bool unroll,
    function_ref<void(const Point &, Index, Index)> body) const {
  int64_t perRow = columns / lanes, rowsPerPass = threads / perRow;
  Index firstRow = thread / b.index(perRow);
  Index column = thread % b.index(perRow) * b.index(lanes);
  Point start = origin;
  // Within a tile, 32 bits are enough, and take half the instructions.
  auto move = [&](Point &point, unsigned run, Index steps, int64_t side) {
    Index size = nest.sizes[run];
    if (!(size % b.index(side)).is(0)) {
      Index left = size.excessOver(origin.indices[run]).min(b.index(side));
      point.isActive =
          b.both(point.isActive,
                 b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult,
                                               b.toInteger(steps, 32),
                                               b.toInteger(left, 32)));
    }
    point.indices[run] = point.indices[run] + steps;
  };
  move(start, columnRun, column, columns);
  nest.widen(b, start, columnRun, lanes);

  auto visit = [&](Index pass, ValueRange) {
    Point point = start;
    Index row = firstRow + pass * b.index(rowsPerPass);
    move(point, rowRun, row, rows);
    b.when(b.isWithin(row, b.index(rows), b.index(rowsPerPass)),
           [&] { body(point, row, column); });
    return Values();
  };
  Index passes = b.index(rows).ceilDiv(b.index(rowsPerPass));
  if (unroll)
    b.repeat(passes, {}, visit);
  else
    b.fold(b.span(passes), 1, {}, visit, lanes == 1 ? kRolledUnroll : 1);
}
