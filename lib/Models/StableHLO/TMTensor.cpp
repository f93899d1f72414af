// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The `tm_tensor` ops, which torch-mlir leaves among linalg's. Their operands
// end in one destination for each result.

#include "RuleTable.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

static std::optional<unsigned> getDimension(Operation *op,
                                            const LoopSignature &loops) {
  return getDim(op->getAttr("dimension"), loops.getRank(0));
}

/// The operands are the input, a destination and the accumulator.
static bool describeScan(Operation *op, LoopSignature &loops) {
  std::optional<unsigned> dim = getDimension(op, loops);
  if (!dim || !hasArity(op, 3, 2))
    return false;
  loops.ignore(1);
  return describeAlong(loops, loops.getRank(0), *dim);
}

static bool describeSort(Operation *op, LoopSignature &loops) {
  std::optional<unsigned> dim = getDimension(op, loops);
  return dim && op->getNumOperands() == op->getNumResults() &&
         describeAlong(loops, loops.getRank(0), *dim);
}

/// The values may be followed by their indices.
static bool describeBest(Operation *op, LoopSignature &loops) {
  std::optional<unsigned> dim = getDimension(op, loops);
  return dim && (hasArity(op, 3, 2) || hasArity(op, 4, 2)) &&
         describeTopK(loops, op->getNumOperands() - 2, *dim);
}

/// The operands are updates, indices and the table. The first two share their
/// first dimension, and the updates' others are the table's last.
static bool describeScatter(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(2), updateRank = loops.getRank(0);
  if (!hasArity(op, 3) || !updateRank || updateRank > rank + 1 ||
      loops.getRank(1) != 2 || !putAll(loops, loops.result(), rank))
    return false;
  loops.putAll(2);
  loops.put(0, 0, rank);
  loops.put(1, 0, rank);
  for (unsigned dim : llvm::seq(1U, updateRank))
    loops.put(0, dim, rank + dim - updateRank, LoopSignature::Update);
  for (unsigned dim : llvm::seq(rank))
    loops.setKind(dim, AxisKind::Whole);
  return true;
}

/// The operands are the query, keys, values, perhaps a mask, and a destination.
static bool describeAttention(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(0);
  if (!(hasArity(op, 4) || hasArity(op, 5)) || rank < 2)
    return false;
  unsigned queries = rank - 2, features = rank - 1, keys = rank,
           depth = rank + 1;
  auto putMatrix = [&](unsigned tensor, unsigned rows, unsigned columns) {
    auto onto = llvm::to_vector(llvm::seq<int64_t>(rank - 2));
    onto.append({rows, columns});
    return putOn(loops, tensor, onto);
  };
  if (!putMatrix(0, queries, depth) || !putMatrix(1, keys, depth) ||
      !putMatrix(2, keys, features) ||
      (hasArity(op, 5) && !putMatrix(3, queries, keys)) ||
      !putMatrix(loops.result(), queries, features))
    return false;
  if (hasArity(op, 5))
    for (auto [dim, size] : llvm::enumerate(loops.getShape(3)))
      if (size == 1)
        loops.put(3, int64_t(dim), 0, LoopSignature::Apart);
  loops.ignore(op->getNumOperands() - 1);
  loops.computation = Computation::Attention;
  loops.setKind(keys, AxisKind::Whole);
  loops.setKind(depth, AxisKind::Whole);
  return true;
}

void hlo::addTMTensorRules(RuleTable &table) {
  table.add("tm_tensor", "attention", describeAttention);
  table.add("tm_tensor", "scan", describeScan);
  table.add("tm_tensor", "scatter", describeScatter);
  table.add("tm_tensor", "sort", describeSort);
  table.add("tm_tensor", "topk", describeBest);
}
