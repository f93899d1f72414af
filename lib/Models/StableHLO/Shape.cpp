// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Ops that move elements to places that their attributes or scalars give.

#include "RuleTable.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

static bool describeTranspose(Operation *op, LoopSignature &loops) {
  std::optional<Integers> order = getIntegers(op, "permutation");
  unsigned rank = loops.getRank(0);
  if (!order || !hasArity(op, 1) || order->size() != rank ||
      !areDims(*order, rank) || loops.getRank(1) != rank)
    return false;
  loops.permute(*order);
  return true;
}

/// The operand's dimensions become those of the result in `onto`.
static bool describeBroadcast(Operation *op, LoopSignature &loops,
                              ArrayRef<int64_t> onto) {
  if (!(hasArity(op, 1) || hasArity(op, 2)) ||
      !areDims(onto, loops.getRank(loops.result())) || !putOn(loops, 0, onto))
    return false;
  loops.computation = Computation::Move;
  loops.putAll(loops.result());
  loops.allowBroadcasting();
  return true;
}

static bool describeBroadcastInDim(Operation *op, LoopSignature &loops) {
  std::optional<Integers> onto = getIntegers(op, "broadcast_dimensions");
  return onto && describeBroadcast(op, loops, *onto);
}

static bool describeLeadingBroadcast(Operation *op, LoopSignature &loops) {
  int64_t from = loops.getRank(0), to = loops.getRank(1);
  return describeBroadcast(op, loops,
                           llvm::to_vector(llvm::seq(to - from, to)));
}

static bool describeAnyReshape(Operation *op, LoopSignature &loops) {
  if (!hasArity(op, 1) && !hasArity(op, 2))
    return false;
  describeReshape(op, loops);
  std::optional<int64_t> from = multiplySizes(loops.getShape(0));
  std::optional<int64_t> to = multiplySizes(loops.getShape(loops.result()));
  return from == to || from == ShapedType::kDynamic ||
         to == ShapedType::kDynamic;
}

static bool describeConcatenate(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(loops.result());
  std::optional<unsigned> dim = getDim(op->getAttr("dimension"), rank);
  if (!dim || !op->getNumOperands() || op->getNumResults() != 1)
    return false;
  loops.concatenate(*dim);
  return llvm::all_of(llvm::seq(loops.result()), [&](unsigned operand) {
    return loops.getRank(operand) == rank;
  });
}

/// Whether there is one result, with the rank of operand 0.
static bool keepsRank(Operation *op, const LoopSignature &loops) {
  return op->getNumOperands() && op->getNumResults() == 1 &&
         loops.getRank(0) == loops.getRank(loops.result());
}

static bool describeAnySlice(Operation *op, LoopSignature &loops) {
  describeSlice(op, loops);
  return keepsRank(op, loops);
}

static bool describeUpdate(Operation *op, LoopSignature &loops) {
  loops.putAll(0);
  loops.putAll(loops.result());
  return op->getNumOperands() >= 2 && keepsRank(op, loops) &&
         putAll(loops, 1, loops.getRank(0), LoopSignature::Update);
}

/// A dimension that attributes show to have no padding is exactly the
/// operand's, even at a dynamic size.
static bool describePad(Operation *op, LoopSignature &loops) {
  if (!keepsRank(op, loops))
    return false;
  describeResizing(op, loops);
  std::array amounts = {getIntegers(op, "edge_padding_low"),
                        getIntegers(op, "edge_padding_high"),
                        getIntegers(op, "interior_padding")};
  for (unsigned dim : llvm::seq(loops.getRank(0))) {
    auto isZero = [&](const std::optional<Integers> &list) {
      return list && dim < list->size() && (*list)[dim] == 0;
    };
    if (llvm::all_of(amounts, isZero)) {
      loops.put(0, dim, dim);
      loops.put(loops.result(), dim, dim);
    } else {
      loops.setKind(dim, AxisKind::Whole);
    }
  }
  return true;
}

static bool describeReverse(Operation *op, LoopSignature &loops) {
  std::optional<Integers> dims = getIntegers(op, "dimensions");
  if (!dims || !hasArity(op, 1) || !keepsRank(op, loops) ||
      !areDims(*dims, loops.getRank(0)))
    return false;
  loops.computation = Computation::Mix;
  loops.putAll(0);
  loops.putAll(1);
  for (int64_t dim : *dims)
    loops.setKind(dim, AxisKind::Whole);
  return true;
}

static bool describeGetSize(Operation *op, LoopSignature &loops) {
  loops.computation = Computation::Size;
  loops.sizeSource = getDim(op->getAttr("dimension"), loops.getRank(0));
  return loops.sizeSource && hasArity(op, 1) && !loops.getRank(1);
}

static bool describeSetSize(Operation *op, LoopSignature &loops) {
  std::optional<unsigned> dim =
      getDim(op->getAttr("dimension"), loops.getRank(0));
  if (!dim || !hasArity(op, 2) || !keepsRank(op, loops))
    return false;
  loops.computation = Computation::Move;
  for (unsigned tensor : {0U, loops.result()}) {
    loops.putAll(tensor);
    loops.put(tensor, *dim, *dim, LoopSignature::Part);
  }
  return true;
}

void hlo::addShapeRules(RuleTable &table) {
  table.addTyped("stablehlo", "transpose", describeTranspose);
  table.addTyped("stablehlo", "broadcast_in_dim dynamic_broadcast_in_dim",
                 describeBroadcastInDim);
  table.add("stablehlo", "broadcast", describeLeadingBroadcast);
  table.addTyped("stablehlo", "reshape dynamic_reshape", describeAnyReshape);
  table.addTyped("stablehlo", "concatenate", describeConcatenate);
  table.addTyped("stablehlo", "slice dynamic_slice real_dynamic_slice",
                 describeAnySlice);
  table.addTyped("stablehlo", "dynamic_update_slice", describeUpdate);
  table.addTyped("stablehlo", "pad", describePad);
  table.add("stablehlo", "dynamic_pad", describePad);
  table.addTyped("stablehlo", "reverse", describeReverse);
  table.addTyped("stablehlo", "get_dimension_size", describeGetSize);
  // Exporters of StableHLO compute dynamic shapes with this.
  table.add("shape", "shape_of", [](Operation *op, LoopSignature &loops) {
    loops.computation = Computation::Size;
    return op->getNumOperands() == 1 && op->getNumResults() == 1;
  });
  table.add("stablehlo", "set_dimension_size", describeSetSize);
}
