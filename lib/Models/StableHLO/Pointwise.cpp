// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Pointwise ops, and ops that make a tensor from none.

#include "RuleTable.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

/// Some operands of `select` and `clamp` may have rank 0.
static bool describePointwise(Operation *op, LoopSignature &loops) {
  describeElementwise(op, loops);
  unsigned rank = loops.getRank(loops.result());
  return op->getNumOperands() && op->getNumResults() == 1 &&
         llvm::all_of(llvm::seq(loops.result()), [&](unsigned operand) {
           return llvm::is_contained({0U, rank}, loops.getRank(operand));
         });
}

/// Between types of different widths, the narrow side has one more dimension.
static bool describeBitcast(Operation *op, LoopSignature &loops) {
  if (!hasArity(op, 1))
    return false;
  unsigned from = loops.getRank(0), to = loops.getRank(1);
  loops.isTyped &= from == to;
  for (unsigned tensor : {0, 1})
    for (unsigned dim : llvm::seq(std::min(from, to)))
      loops.put(tensor, dim, dim);
  return from <= to + 1 && to <= from + 1;
}

/// An operand of lower rank has the last dimensions, unless an attribute lists
/// others.
template <Computation Computes>
static bool describeBroadcasting(Operation *op, LoopSignature &loops) {
  if (!hasArity(op, Computes == Computation::Select ? 3 : 2))
    return false;
  std::optional<Integers> listed = getIntegers(op, "broadcast_dimensions");
  int64_t rank = loops.getRank(loops.result());
  loops.computation = Computes;
  loops.putAll(loops.result());
  for (unsigned operand : llvm::seq(op->getNumOperands())) {
    int64_t own = loops.getRank(operand);
    Integers onto = listed && own < rank
                        ? *listed
                        : llvm::to_vector<4>(llvm::seq(rank - own, rank));
    if (!areDims(onto, rank) || !putOn(loops, operand, onto))
      return false;
  }
  loops.allowBroadcasting();
  return true;
}

/// There is a letter for each operand and result: `x` if it has all dimensions,
/// and `f` if it has only the features.
static bool describeBatchNorm(Operation *op, LoopSignature &loops,
                              StringRef operands, StringRef results) {
  unsigned rank = loops.getRank(0);
  std::optional<unsigned> feature = getDim(op->getAttr("feature_index"), rank);
  if (!feature || !hasArity(op, operands.size(), results.size()))
    return false;
  unsigned tensor = 0;
  for (StringRef letters : {operands, results})
    for (char letter : letters)
      if (letter == 'x' ? !putAll(loops, tensor++, rank)
                        : !putOn(loops, tensor++, int64_t(*feature)))
        return false;
  // Statistics are taken over all other dimensions.
  if (results.contains('f')) {
    loops.computation = Computation::Mix;
    for (int64_t dim : getOtherDims(rank, int64_t(*feature)))
      loops.setKind(dim, AxisKind::Whole);
  }
  return true;
}

/// The result is the same everywhere. Operands give only its shape.
static bool describeUniform(Operation *op, LoopSignature &loops) {
  for (unsigned operand : llvm::seq(op->getNumOperands()))
    loops.ignore(operand);
  loops.putAll(loops.result());
  return op->getNumResults() == 1;
}

/// A splat is a broadcast of its one value.
static bool describeConstant(Operation *op, LoopSignature &loops) {
  loops.constant = op->getAttrOfType<ElementsAttr>("value");
  if (!loops.constant || !hasArity(op, 0))
    return false;
  if (isa<SplatElementsAttr>(loops.constant))
    loops.putAll(loops.result());
  else
    loops.isTyped = false;
  return true;
}

static bool describeIota(Operation *op, LoopSignature &loops) {
  std::optional<unsigned> dim =
      getDim(op->getAttr("iota_dimension"), loops.getRank(loops.result()));
  if (!dim || op->getNumOperands() > 1 || !describeUniform(op, loops))
    return false;
  loops.setKind(*dim, AxisKind::Whole);
  return true;
}

/// The bounds and the shape say nothing about the result's dimensions.
static bool describeRandom(Operation *op, LoopSignature &) {
  return hasArity(op, 3);
}

/// The state passes, and the bits are new.
static bool describeRandomBits(Operation *op, LoopSignature &loops) {
  loops.putAll(0);
  return op->getNumOperands() && op->getNumResults() == 2 &&
         putAll(loops, loops.result(), loops.getRank(0));
}

void hlo::addPointwiseRules(RuleTable &table) {
  table.addTyped(
      "stablehlo",
      "abs add and atan2 cbrt ceil clamp compare complex convert cosine "
      "count_leading_zeros divide exponential exponential_minus_one floor imag "
      "is_finite log log_plus_one logistic maximum minimum multiply negate not "
      "or popcnt power real reduce_precision remainder round_nearest_afz "
      "round_nearest_even rsqrt select shift_left shift_right_arithmetic "
      "shift_right_logical sign sine sqrt subtract tan tanh "
      "uniform_dequantize uniform_quantize xor",
      describePointwise);
  table.addTyped(
      "chlo",
      "acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf "
      "erf_inv erfc is_inf lgamma next_after polygamma sinh square tan zeta",
      describePointwise);
  table.add("stablehlo", "map", describePointwise);
  table.add("chlo", "_asin_acos_kernel is_neg_inf is_pos_inf mulhi",
            describePointwise);
  table.add("mhlo", "acos acosh asin asinh atanh copy cosh erf sinh",
            describePointwise);
  table.addTargets("mhlo.acos mhlo.acosh mhlo.asin mhlo.asinh mhlo.atanh "
                   "mhlo.cosh mhlo.erf mhlo.sinh mhlo.tan",
                   describePointwise);
  table.addTyped("stablehlo", "bitcast_convert", describeBitcast);

  table.add("chlo", "broadcast_add broadcast_subtract",
            describeBroadcasting<Computation::Add>);
  table.add("chlo", "broadcast_and", describeBroadcasting<Computation::And>);
  table.add("chlo", "broadcast_divide",
            describeBroadcasting<Computation::Divide>);
  table.add("chlo", "broadcast_multiply",
            describeBroadcasting<Computation::Multiply>);
  table.add("chlo", "broadcast_select",
            describeBroadcasting<Computation::Select>);
  table.add("chlo",
            "broadcast_atan2 broadcast_compare broadcast_complex "
            "broadcast_maximum broadcast_minimum broadcast_next_after "
            "broadcast_or broadcast_polygamma broadcast_power "
            "broadcast_remainder broadcast_shift_left "
            "broadcast_shift_right_arithmetic broadcast_shift_right_logical "
            "broadcast_xor broadcast_zeta",
            describeBroadcasting<Computation::Other>);

  table.add("stablehlo", "batch_norm_inference",
            [](Operation *op, LoopSignature &loops) {
              return describeBatchNorm(op, loops, "xffff", "x");
            });
  table.add("stablehlo", "batch_norm_training",
            [](Operation *op, LoopSignature &loops) {
              return describeBatchNorm(op, loops, "xff", "xff");
            });
  table.add("stablehlo", "batch_norm_grad",
            [](Operation *op, LoopSignature &loops) {
              return describeBatchNorm(op, loops, "xfffx", "xff");
            });

  table.addTyped("stablehlo", "constant", describeConstant);
  table.add("chlo", "constant", describeConstant);
  table.add("sdy", "constant", describeConstant);
  table.add("chlo", "constant_like", describeUniform);
  table.addTargets("AllocateBuffer", describeUniform);
  table.add("stablehlo", "iota dynamic_iota", describeIota);
  table.add("stablehlo", "rng", describeRandom);
  table.add("stablehlo", "rng_bit_generator", describeRandomBits);
  table.addTargets("stablehlo.dynamic_rng_bit_generator", describeRandomBits);
}
