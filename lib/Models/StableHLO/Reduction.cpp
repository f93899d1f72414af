// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that combine or reorder the points along some dimensions of a tensor.

#include "RuleTable.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

/// The one op that the body of `op` runs before it returns, or null.
static Operation *getCombiner(Operation *op) {
  if (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
    return nullptr;
  Block &body = op->getRegion(0).front();
  return llvm::hasNItems(body, 2) ? &body.front() : nullptr;
}

/// The inputs, one for each result, come before the initial values.
static bool describeReduce(Operation *op, LoopSignature &loops) {
  std::optional<Integers> over = getIntegers(op, "dimensions");
  unsigned count = op->getNumResults(), rank = loops.getRank(0);
  if (!over || !count || !hasArity(op, 2 * count, count) ||
      !areDims(*over, rank))
    return false;
  Integers kept = getOtherDims(rank, *over);
  for (unsigned index : llvm::seq(count))
    if (!putAll(loops, index, rank) || !putOn(loops, loops.result(index), kept))
      return false;
  for (int64_t dim : *over)
    loops.setKind(dim, AxisKind::Reduced);
  Operation *combiner = getCombiner(op);
  if (count == 1 && combiner && combiner->getName().stripDialect() == "add")
    loops.computation = Computation::Sum;
  return true;
}

using Uses = SmallVector<LoopSignature::Use, 4>;

/// How the windows of `op` cover each dimension.
static std::optional<Uses> getWindowUses(Operation *op, unsigned rank) {
  auto sizes = getIntegers(op, "window_dimensions", rank, 1);
  auto strides = getIntegers(op, "window_strides", rank, 1);
  auto dilations = getIntegers(op, "base_dilations", rank, 1);
  auto padding = getIntegers(op, "padding", 2 * rank, 0);
  if (!sizes || !strides || !dilations || !padding)
    return std::nullopt;
  Uses uses;
  for (unsigned dim : llvm::seq(rank)) {
    bool isKept = (*strides)[dim] == 1 && (*dilations)[dim] == 1 &&
                  !(*padding)[2 * dim] && !(*padding)[2 * dim + 1];
    uses.push_back((*sizes)[dim] != 1 ? LoopSignature::Sliding
                   : isKept           ? LoopSignature::Exact
                                      : LoopSignature::Part);
  }
  return uses;
}

static bool describeReduceWindow(Operation *op, LoopSignature &loops) {
  unsigned count = op->getNumResults(), rank = loops.getRank(0);
  std::optional<Uses> uses = getWindowUses(op, rank);
  if (!uses || !count || !hasArity(op, 2 * count, count))
    return false;
  for (unsigned index : llvm::seq(count))
    if (!putAll(loops, index, rank) ||
        !putAll(loops, loops.result(index), rank))
      return false;
  // Typing must tie several inputs, and ties no dimensions that slide.
  if (count > 1)
    loops.computation = Computation::Mix;
  for (auto [dim, use] : llvm::enumerate(*uses)) {
    if (use == LoopSignature::Exact)
      continue;
    for (unsigned index : llvm::seq(count))
      loops.put(index, int64_t(dim), dim,
                count > 1 ? LoopSignature::Part : use);
    loops.setKind(dim, AxisKind::Whole);
  }
  return true;
}

/// The windows are operands, so any dimension may be resized.
static bool describeDynamicWindow(Operation *op, LoopSignature &loops) {
  unsigned count = op->getNumResults(), rank = loops.getRank(0);
  if (!count || !hasArity(op, 2 * count + 5, count))
    return false;
  for (unsigned index : llvm::seq(count))
    if (!putAll(loops, index, rank, LoopSignature::Part) ||
        !putAll(loops, loops.result(index), rank))
      return false;
  for (unsigned dim : llvm::seq(rank))
    loops.setKind(dim, AxisKind::Whole);
  return true;
}

/// Operand 1 has a point for each window of operand 0.
static bool describeSelectAndScatter(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(0);
  std::optional<Uses> uses = getWindowUses(op, rank);
  if (!uses || !hasArity(op, 3))
    return false;
  for (unsigned tensor : {0U, 1U, loops.result()})
    if (!putAll(loops, tensor, rank))
      return false;
  for (auto [dim, use] : llvm::enumerate(*uses)) {
    loops.put(1, int64_t(dim), dim, use);
    if (use != LoopSignature::Exact)
      loops.setKind(dim, AxisKind::Whole);
  }
  return true;
}

bool hlo::describeAlong(LoopSignature &loops, unsigned rank, unsigned dim) {
  Integers others = getOtherDims(rank, int64_t(dim));
  for (unsigned tensor : llvm::seq(loops.getNumTensors()))
    if (loops.getRank(tensor) == rank)
      loops.putAll(tensor);
    else if (!putOn(loops, tensor, others))
      return false;
  loops.computation = Computation::Mix;
  loops.setKind(dim, AxisKind::Whole);
  return true;
}

/// The dimension may count from the end, and is the last by default.
static bool describeSort(Operation *op, LoopSignature &loops) {
  Attribute attr = op->getAttr("dimension");
  std::optional<int64_t> dim = attr ? getInteger(attr) : -1;
  int64_t rank = loops.getRank(0);
  if (!dim || *dim < -rank || *dim >= rank ||
      op->getNumOperands() != op->getNumResults())
    return false;
  for (unsigned tensor : llvm::seq(loops.getNumTensors()))
    if (loops.getRank(tensor) != rank)
      return false;
  return describeAlong(loops, rank, *dim < 0 ? *dim + rank : *dim);
}

/// The body takes whole slices, so only arithmetic is known to keep their
/// dimensions in place.
static bool describeScan(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(0);
  std::optional<unsigned> dim = getDim(op->getAttr("dimension"), rank);
  Operation *combiner = getCombiner(op);
  return dim && combiner && hasArity(op, 2, 2) &&
         llvm::is_contained<StringRef>(
             {"add", "multiply", "maximum", "minimum"},
             combiner->getName().stripDialect()) &&
         describeAlong(loops, rank, *dim);
}

bool hlo::describeTopK(LoopSignature &loops, unsigned numInputs, unsigned dim) {
  unsigned rank = loops.getRank(0);
  for (unsigned tensor : llvm::seq(loops.getNumTensors())) {
    if (tensor >= numInputs && tensor < loops.result())
      continue;
    if (!putAll(loops, tensor, rank))
      return false;
    loops.put(tensor, dim, dim, LoopSignature::Part);
  }
  loops.computation = Computation::Mix;
  loops.setKind(dim, AxisKind::Whole);
  return true;
}

/// `k` may be a second operand.
static bool describeLastTopK(Operation *op, LoopSignature &loops) {
  return (hasArity(op, 1, 2) || hasArity(op, 2, 2)) && loops.getRank(0) &&
         describeTopK(loops, 1, loops.getRank(0) - 1);
}

/// Values and their indices come before two initial values, and perhaps `k`.
static bool describeApproximateTopK(Operation *op, LoopSignature &loops) {
  auto config = op->getAttrOfType<DictionaryAttr>("mhlo.backend_config");
  if (!config)
    config = op->getAttrOfType<DictionaryAttr>("backend_config");
  if (!config || !(hasArity(op, 4, 2) || hasArity(op, 5, 2)))
    return false;
  std::optional<unsigned> dim =
      getDim(config.get("reduction_dim"), loops.getRank(0));
  return dim && describeTopK(loops, 2, *dim);
}

/// Frequencies are new dimensions, even at the same size: a filter over `freq`
/// may meet the transform of `time`.
static bool describeFourier(Operation *op, LoopSignature &loops) {
  std::optional<Integers> lengths = getIntegers(op, "fft_length");
  unsigned rank = loops.getRank(0);
  if (!lengths || lengths->size() > rank || !hasArity(op, 1) ||
      loops.getRank(1) != rank)
    return false;
  loops.putAll(0);
  for (unsigned dim : llvm::seq(rank))
    if (dim < rank - lengths->size())
      loops.put(1, dim, dim);
    else
      loops.setKind(dim, AxisKind::Reduced);
  return true;
}

void hlo::addReductionRules(RuleTable &table) {
  table.addTyped("stablehlo", "reduce", describeReduce);
  table.addTyped("stablehlo", "reduce_window", describeReduceWindow);
  table.addTargets("stablehlo.dynamic_reduce_window", describeDynamicWindow);
  table.add("stablehlo", "select_and_scatter", describeSelectAndScatter);
  table.addTyped("stablehlo", "sort", describeSort);
  table.add("chlo", "scan", describeScan);
  table.add("chlo", "top_k", describeLastTopK);
  table.add("mhlo", "topk", describeLastTopK);
  table.addTargets("mhlo.topk stablehlo.dynamic_top_k", describeLastTopK);
  table.addTargets("ApproxTopK stablehlo.dynamic_approx_top_k",
                   describeApproximateTopK);
  table.add("stablehlo", "fft", describeFourier);
}
