// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that read or write at the positions that a tensor holds.

#include "RuleTable.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

namespace {
/// The dimension numbers that `gather` and `scatter` share. They relate a
/// table, its indices, and the slices that are read or written.
struct Indexing {
  /// Of the slices: those that run along the table.
  Integers window;
  /// Of the table.
  Integers collapsed, tableBatching, indexed;
  /// Of the indices. `vector` holds the coordinates, and may be their rank.
  Integers indexBatching, vector;

  /// Checks the numbers against the ranks, and fills in the lists below.
  bool resolve(unsigned tableRank, unsigned indexRank, unsigned slicesRank);

  /// The table's dimension for each of `window`.
  Integers tableWindow;
  /// The other dimensions of the slices, and that of the indices for each.
  Integers outer, indexOuter;
};
} // namespace

bool Indexing::resolve(unsigned tableRank, unsigned indexRank,
                       unsigned slicesRank) {
  if (vector.empty())
    vector.push_back(0);
  Integers dropped = collapsed;
  dropped.append(tableBatching);
  tableWindow = getOtherDims(tableRank, dropped);
  outer = getOtherDims(slicesRank, window);
  indexOuter = getOtherDims(indexRank, vector);
  return vector.size() == 1 && areDims(vector, indexRank + 1) &&
         areDims(window, slicesRank) && areDims(dropped, tableRank) &&
         areDims(indexed, tableRank) && areDims(indexBatching, indexRank) &&
         !llvm::is_contained(indexBatching, vector.front()) &&
         tableBatching.size() == indexBatching.size() &&
         tableWindow.size() == window.size() &&
         outer.size() == indexOuter.size();
}

/// The loops are the result's dimensions. The sizes of the slices may be a
/// third operand.
static bool describeGather(Operation *op, LoopSignature &loops) {
  Indexing numbers;
  unsigned result = loops.result();
  if (!(hasArity(op, 2) || hasArity(op, 3)) ||
      !readFields(op->getAttr("dimension_numbers"), "gather",
                  {{"offset_dims", &numbers.window},
                   {"collapsed_slice_dims", &numbers.collapsed},
                   {"operand_batching_dims", &numbers.tableBatching},
                   {"start_indices_batching_dims", &numbers.indexBatching},
                   {"start_index_map", &numbers.indexed},
                   {"index_vector_dim", &numbers.vector}}) ||
      !numbers.resolve(loops.getRank(0), loops.getRank(1),
                       loops.getRank(result)))
    return false;

  for (auto [dim, loop] : llvm::zip_equal(numbers.indexOuter, numbers.outer)) {
    loops.put(1, dim, loop);
    loops.put(result, loop, loop);
  }
  for (auto [dim, indexDim] :
       llvm::zip_equal(numbers.tableBatching, numbers.indexBatching))
    loops.put(0, dim, loops.getPlaces(1)[indexDim].loop);
  for (auto [dim, loop] :
       llvm::zip_equal(numbers.tableWindow, numbers.window)) {
    // A window of one indexed point is a lookup that keeps its dimension.
    if (llvm::is_contained(numbers.indexed, dim) &&
        loops.getShape(result)[loop] == 1)
      continue;
    loops.put(0, dim, loop, LoopSignature::Part);
    loops.put(result, loop, loop, LoopSignature::Part);
  }

  bool hasCoordinates = numbers.indexed.size() > 1;
  if (hasCoordinates && numbers.vector.front() + 1 != loops.getRank(1))
    return true;
  for (auto [place, dim] : llvm::enumerate(numbers.indexed)) {
    if (loops.getPlaces(0)[dim].use != LoopSignature::Apart)
      continue;
    LoopSignature::Lookup lookup = {0, unsigned(dim), {1}};
    if (hasCoordinates)
      lookup.coordinate = place;
    loops.addLookup(std::move(lookup));
  }
  return true;
}

/// The operands are the tables, the indices, and an update for each table. The
/// loops are the dimensions of the tables, then those of the indices. The
/// latter are not reductions, as `x.at[arange(n), y]` mixes nothing along `n`.
static bool describeScatter(Operation *op, LoopSignature &loops) {
  Indexing numbers;
  unsigned count = op->getNumResults(), indices = count;
  unsigned rank = loops.getRank(0), updateRank = loops.getRank(indices + 1);
  if (!count || !hasArity(op, 2 * count + 1, count) ||
      !readFields(op->getAttr("scatter_dimension_numbers"), "scatter",
                  {{"update_window_dims", &numbers.window},
                   {"inserted_window_dims", &numbers.collapsed},
                   {"input_batching_dims", &numbers.tableBatching},
                   {"scatter_indices_batching_dims", &numbers.indexBatching},
                   {"scatter_dims_to_operand_dims", &numbers.indexed},
                   {"index_vector_dim", &numbers.vector}}) ||
      !numbers.resolve(rank, loops.getRank(indices), updateRank))
    return false;

  for (int64_t dim : numbers.indexOuter)
    loops.put(indices, dim, rank + dim);
  for (auto [dim, loop] :
       llvm::zip_equal(numbers.indexBatching, numbers.tableBatching))
    loops.put(indices, dim, loop);
  for (unsigned index : llvm::seq(count)) {
    unsigned update = indices + 1 + index;
    if (!putAll(loops, index, rank) ||
        !putAll(loops, loops.result(index), rank) ||
        loops.getRank(update) != updateRank)
      return false;
    for (auto [dim, indexDim] :
         llvm::zip_equal(numbers.outer, numbers.indexOuter))
      loops.put(update, dim, loops.getPlaces(indices)[indexDim].loop);
    for (auto [dim, loop] :
         llvm::zip_equal(numbers.window, numbers.tableWindow))
      loops.put(update, dim, loop, LoopSignature::Update);
  }
  for (int64_t dim : llvm::concat<int64_t>(numbers.collapsed, numbers.indexed))
    loops.setKind(dim, AxisKind::Whole);
  return true;
}

/// The indices replace dimension `dim`, and share the first `batch_dims` with
/// the table. Both numbers may count from the end.
static bool describeIndexSelect(Operation *op, LoopSignature &loops) {
  std::optional<int64_t> dim = getInteger(op->getAttr("dim"));
  std::optional<int64_t> batch = getInteger(op->getAttr("batch_dims"));
  if (!dim || !batch || !hasArity(op, 2))
    return false;
  int64_t rank = loops.getRank(0), indexRank = loops.getRank(1);
  *dim += *dim < 0 ? rank : 0;
  *batch += *batch < 0 ? indexRank : 0;
  if (*batch < 0 || *batch > indexRank || *dim < *batch || *dim >= rank)
    return false;
  int64_t added = indexRank - *batch - 1;
  for (int64_t own : getOtherDims(rank, *dim))
    loops.put(0, own, own < *dim ? own : own + added);
  for (int64_t own : llvm::seq(indexRank))
    loops.put(1, own, own < *batch ? own : own - *batch + *dim);
  loops.addLookup({0, unsigned(*dim), {1}});
  return putAll(loops, loops.result(), rank + added);
}

void hlo::addIndexingRules(RuleTable &table) {
  table.add("stablehlo", "gather dynamic_gather", describeGather);
  table.add("stablehlo", "scatter", describeScatter);
  table.add("stablehlo", "torch_index_select", describeIndexSelect);
}
