// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A group as a loop nest over device memory, and its scalars at a point.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_NEST_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_NEST_H

#include "KernelBuilder.h"
#include "Schedule/Dataflow.h"

namespace mlir::named::nvptx {

/// What one thread handles at a time: `lanes` neighbours along `run`.
struct Point {
  /// The indices of the first lane, for each run of the nest.
  SmallVector<Index> indices;
  /// An inactive point touches no memory, and loads zeros.
  Value isActive;
  /// How many lanes of an active point lie inside the nest; at least 1.
  Index count;
  int64_t lanes = 1;
  unsigned run = 0;

  Value hasLane(KernelBuilder &b, int64_t lane) const {
    return lane == 0 ? isActive
                     : b.both(isActive, b.index(lane).isBelow(count));
  }

  Index getIndex(KernelBuilder &b, unsigned ofRun, int64_t lane) const {
    return indices[ofRun] + b.index(ofRun == run ? lane : 0);
  }
};

/// Where the elements of one transfer are. `first` includes the offset.
struct View {
  Pointer first;
  Strides layout;
  bool isKnownAligned = false;

  Pointer at(KernelBuilder &b, const Point &point) const;
};

class Nest {
public:
  /// Builds the sizes and views on the host. An empty run has size 1.
  Nest(KernelBuilder &b, const Dataflow &flow, SmallVector<LoopRun> runs);

  unsigned getDepth() const { return runs.size(); }
  /// How many runs come before the first that is reduced.
  unsigned getNumParallel() const;
  /// The run that is just `loop`.
  unsigned findRun(unsigned loop) const;
  const View &getView(const Transfer &transfer) const;

  Point getOrigin(KernelBuilder &b) const;
  /// Widens `point` to `lanes` along `run`, from a multiple of that.
  void widen(KernelBuilder &b, Point &point, unsigned run, int64_t lanes) const;

  /// Whether all points of `lanes` along `run` can be accessed as one vector:
  /// the active ones, or also those `beyond` the nest.
  Value isAligned(KernelBuilder &b, const View &view, unsigned run,
                  int64_t lanes, bool beyond = false) const;

  /// From here on, assumes that all points of `lanes` along `run` are full and
  /// aligned in the `chosen` transfers. Returns the condition for that.
  Value assumeWhole(KernelBuilder &b, unsigned run, int64_t lanes,
                    function_ref<bool(const Transfer &)> chosen);

  /// Loads one packed value, of just one lane if all would be the same.
  Value load(KernelBuilder &b, const Transfer &read, const Point &point) const;
  /// `lanes` may hold one value for all.
  void store(KernelBuilder &b, ValueRange lanes, const Transfer &write,
             const Point &point) const;

  const Dataflow &flow;
  SmallVector<LoopRun> runs;
  SmallVector<Index> sizes;

private:
  /// The reads, then the writes.
  SmallVector<View> views;
  /// For each run, what its size is assumed to be a multiple of.
  SmallVector<int64_t> granules;
  /// The host op before which values that are uniform across threads are built.
  Operation *hostEnd;
};

/// Numbers the points of the runs from `begin` to `end`, in chunks of `lanes`
/// along the last.
class Chunks {
public:
  Chunks(KernelBuilder &b, const Nest &nest, unsigned begin, unsigned end,
         int64_t lanes);

  /// Moves `point` to `chunk`, which is below `count` rounded up to `granule`.
  Point locate(KernelBuilder &b, Point point, Index chunk, Index granule) const;

  Index count;

private:
  const Nest &nest;
  unsigned begin;
  int64_t lanes;
  SmallVector<Index> counts;
};

/// The points that a block covers along two runs, from multiples of its sides.
struct Tile {
  Point origin;
  unsigned rowRun, columnRun;
  int64_t rows, columns;

  Tile transpose() const { return {origin, columnRun, rowRun, columns, rows}; }

  /// Distributes chunks of `lanes` columns over the block's `threads`, so that
  /// accesses coalesce. `body` also gets the row and column within the tile.
  void forEachChunk(KernelBuilder &b, const Nest &nest, Index thread,
                    int64_t threads, int64_t lanes, bool unroll,
                    function_ref<void(const Point &, Index, Index)> body) const;
};

/// Computes the scalars of a group at one point, each at its first use. All
/// uses must lie in one block, or in blocks that it dominates in turn.
class Evaluator {
public:
  /// `outer`, if any, supplies what does not vary along the reduced loops.
  Evaluator(KernelBuilder &b, const Nest &nest, Point point,
            Evaluator *outer = nullptr)
      : point(std::move(point)), b(b), nest(nest), outer(outer) {}

  /// Starts the loads that `scalars` need, without waiting for them.
  void prefetch(ValueRange scalars);
  /// One value for each lane, or one for all.
  Values get(Value scalar);
  Values getLane(ValueRange scalars, int64_t lane);
  void set(Value scalar, ValueRange lanes);

  /// Sets the results of `fold` from a state for each lane, or one for all.
  void finish(const Fold &fold, ArrayRef<Values> states);
  /// A write may overwrite an input, so prefetch all that is stored first.
  void store(const Transfer &write);
  void storeAll();

  const Point point;

private:
  Values findMissing(ValueRange scalars);
  void compute(Value scalar);

  KernelBuilder &b;
  const Nest &nest;
  Evaluator *outer;
  DenseMap<Value, Values> known;
  DenseMap<Value, Value> packed;
};

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_NEST_H
