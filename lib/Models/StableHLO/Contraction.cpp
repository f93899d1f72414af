// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Matrix products, convolutions and linear algebra.

#include "RuleTable.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

namespace {
/// The dimensions that have a role in one operand of a product.
struct DotOperand {
  Integers batching, contracting;
  /// Those that choose a group of a ragged product.
  Integers groups = {};
};
} // namespace

/// From `firstDim` on, the result has the batch, then what is left of each
/// operand. Its dimensions are on the loops of their positions.
static bool putDot(LoopSignature &loops, const DotOperand &lhs,
                   const DotOperand &rhs, unsigned firstDim = 0) {
  if (lhs.batching.size() != rhs.batching.size() ||
      lhs.contracting.size() != rhs.contracting.size())
    return false;
  unsigned rank = loops.getRank(loops.result());
  unsigned next = firstDim + lhs.batching.size();
  for (unsigned operand : {0, 1}) {
    const DotOperand &own = operand ? rhs : lhs;
    Integers taken = own.batching;
    taken.append(own.contracting);
    taken.append(own.groups);
    if (!areDims(taken, loops.getRank(operand)))
      return false;
    for (auto [index, dim] : llvm::enumerate(own.batching))
      loops.put(operand, dim, firstDim + index);
    for (auto [index, dim] : llvm::enumerate(own.contracting)) {
      loops.put(operand, dim, rank + index);
      loops.setKind(rank + index, AxisKind::Reduced);
    }
    for (int64_t dim : getOtherDims(loops.getRank(operand), taken))
      loops.put(operand, dim, next++);
  }
  loops.computation = Computation::Contract;
  return putAll(loops, loops.result(), next);
}

static bool describeDotGeneral(Operation *op, LoopSignature &loops) {
  DotOperand lhs, rhs;
  return hasArity(op, 2) &&
         readFields(op->getAttr("dot_dimension_numbers"), "dot",
                    {{"lhs_batching_dimensions", &lhs.batching},
                     {"rhs_batching_dimensions", &rhs.batching},
                     {"lhs_contracting_dimensions", &lhs.contracting},
                     {"rhs_contracting_dimensions", &rhs.contracting}}) &&
         putDot(loops, lhs, rhs);
}

static bool describeDot(Operation *op, LoopSignature &loops) {
  return hasArity(op, 2) && loops.getRank(0) <= 2 && loops.getRank(1) <= 2 &&
         putDot(loops, {{}, {int64_t(loops.getRank(0)) - 1}}, {{}, {0}});
}

/// Operand 2 ends in the groups. So does the result begin, if the ragged
/// dimension is summed, and otherwise operand 1 may have them.
static bool describeRaggedDot(Operation *op, LoopSignature &loops) {
  DotOperand lhs, rhs;
  Integers ragged;
  if (!hasArity(op, 3) || !loops.getRank(2) ||
      !readFields(op->getAttr("ragged_dot_dimension_numbers"), "ragged_dot",
                  {{"lhs_batching_dimensions", &lhs.batching},
                   {"rhs_batching_dimensions", &rhs.batching},
                   {"lhs_contracting_dimensions", &lhs.contracting},
                   {"rhs_contracting_dimensions", &rhs.contracting},
                   {"lhs_ragged_dimensions", &ragged},
                   {"rhs_group_dimensions", &rhs.groups}}) ||
      ragged.size() != 1 || rhs.groups.size() > 1)
    return false;
  bool isSummed = llvm::is_contained(lhs.contracting, ragged.front());
  if (!putDot(loops, lhs, rhs, /*firstDim=*/isSummed))
    return false;
  unsigned groups = isSummed ? 0 : loops.getNumLoops();
  loops.put(2, loops.getRank(2) - 1, groups);
  for (int64_t dim : rhs.groups)
    loops.put(1, dim, groups);
  return true;
}

/// An equation with an ellipsis or a diagonal has no rule.
static bool describeEinsum(Operation *op, LoopSignature &loops) {
  auto config = op->getAttrOfType<StringAttr>("einsum_config");
  if (!config || !config.getValue().contains("->"))
    return false;
  auto [inputs, output] = config.getValue().split("->");
  SmallVector<StringRef, 3> words;
  inputs.split(words, ',', /*MaxSplit=*/1);
  if (!hasArity(op, words.size()))
    return false;
  words.push_back(output);

  std::string letters;
  for (auto [tensor, word] : llvm::enumerate(words)) {
    Integers onto;
    for (char letter : word) {
      if (tensor < loops.result() && !StringRef(letters).contains(letter))
        letters += letter;
      if (!llvm::isAlpha(letter))
        return false;
      onto.push_back(int64_t(letters.find(letter)));
    }
    if (!areDims(onto, letters.size()) || !putOn(loops, tensor, onto))
      return false;
  }
  for (auto [loop, letter] : llvm::enumerate(letters))
    if (!words.back().contains(letter))
      loops.setKind(loop, AxisKind::Reduced);
  loops.computation = op->getNumOperands() == 2        ? Computation::Contract
                      : output.size() < letters.size() ? Computation::Sum
                                                       : Computation::Move;
  return true;
}

/// Reads a layout like `[b, 0, 1, f]`. Returns the dimensions that have the two
/// `letters`, then the spatial ones in the order of their numbers.
static std::optional<Integers> takeLayout(AttributeScanner &scanner,
                                          StringRef letters, unsigned rank) {
  Integers dims(rank, -1);
  int64_t next = 0;
  bool isList = scanner.takeList([&](StringRef entry) {
    size_t role = llvm::isDigit(entry.front()) ? entry.front() - '0' + 2
                                               : letters.find(entry.front());
    if (entry.size() != 1 || role >= rank)
      return false;
    dims[role] = next++;
    return true;
  });
  if (!isList || next != rank || !areDims(dims, rank))
    return std::nullopt;
  return dims;
}

/// The loops are the batch, the result's features, the summed features, and
/// then space. Padding may be a third operand.
static bool describeConvolution(Operation *op, LoopSignature &loops) {
  enum { Batch, Features, Summed, Space };
  unsigned rank = loops.getRank(0), result = loops.result();
  AttributeScanner scanner(op->getAttr("dimension_numbers"));
  if (!(hasArity(op, 2) || hasArity(op, 3)) || rank < 2 ||
      loops.getRank(1) != rank || loops.getRank(result) != rank)
    return false;
  auto takeAfter = [&](StringRef separator, StringRef letters) {
    return scanner.take(separator) ? takeLayout(scanner, letters, rank)
                                   : std::nullopt;
  };
  if (!scanner.take("conv"))
    return false;
  std::optional<Integers> input = takeAfter("<", "bf");
  std::optional<Integers> kernel = takeAfter("x", "oi");
  std::optional<Integers> output = takeAfter("->", "bf");
  if (!input || !kernel || !output)
    return false;
  auto getGroups = [&](StringRef name) {
    Attribute attr = op->getAttr(name);
    return attr ? getInteger(attr) : 1;
  };
  std::optional<int64_t> batchGroups = getGroups("batch_group_count");
  std::optional<int64_t> groups = getGroups("feature_group_count");
  if (batchGroups < 1 || groups < 1)
    return false;

  loops.computation = Computation::Contract;
  if (batchGroups == 1) {
    loops.put(0, (*input)[0], Batch);
    loops.put(result, (*output)[0], Batch);
  }
  loops.put(1, (*kernel)[0], Features);
  loops.put(result, (*output)[1], Features);
  ArrayRef<int64_t> kernelShape = loops.getShape(1);
  if (groups == 1) {
    loops.put(0, (*input)[1], Summed);
    loops.put(1, (*kernel)[1], Summed);
    loops.setKind(Summed, AxisKind::Reduced);
  } else if (groups == kernelShape[(*kernel)[0]] &&
             groups == loops.getShape(0)[(*input)[1]] &&
             kernelShape[(*kernel)[1]] == 1) {
    // Depthwise, each feature is a group of one. Typing must not tie them, and
    // does not see a product unless its factor of size 1 is exact.
    loops.put(1, (*kernel)[1], Summed, LoopSignature::Broadcast);
    loops.putProduct({0, unsigned((*input)[1]), Features, 2});
  }
  for (unsigned role : llvm::seq(2U, rank)) {
    unsigned loop = Space + role - 2;
    bool isWide = kernelShape[(*kernel)[role]] != 1;
    loops.put(0, (*input)[role], loop,
              isWide ? LoopSignature::Sliding : LoopSignature::Part);
    loops.put(result, (*output)[role], loop);
    loops.setKind(loop, AxisKind::Whole);
  }
  return true;
}

static bool describeCholesky(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(0);
  if (!hasArity(op, 1) || rank < 2 || !putAll(loops, 1, rank))
    return false;
  loops.computation = Computation::Mix;
  loops.putAll(0);
  loops.setKind(rank - 2, AxisKind::Whole);
  loops.setKind(rank - 1, AxisKind::Whole);
  return true;
}

/// The names are those that make `a @ result` or `result @ a` match `b`.
static bool describeTriangularSolve(Operation *op, LoopSignature &loops) {
  unsigned rank = loops.getRank(0);
  auto isLeft = op->getAttrOfType<BoolAttr>("left_side");
  AttributeScanner scanner(op->getAttr("transpose_a"));
  if (!hasArity(op, 2) || rank < 2 || !isLeft || !scanner.take("transpose"))
    return false;
  for (unsigned tensor : {0, 1, 2})
    if (!putAll(loops, tensor, rank))
      return false;
  unsigned solved = isLeft.getValue() ? rank - 2 : rank - 1;
  unsigned equations = rank, unknowns = solved;
  bool rowsAreEquations = isLeft.getValue() == scanner.take("NO_TRANSPOSE");
  loops.put(0, rank - 2, rowsAreEquations ? equations : unknowns);
  loops.put(0, rank - 1, rowsAreEquations ? unknowns : equations);
  loops.put(1, solved, equations);
  loops.computation = Computation::Mix;
  loops.setKind(equations, AxisKind::Reduced);
  loops.setKind(unknowns, AxisKind::Whole);
  return true;
}

void hlo::addContractionRules(RuleTable &table) {
  table.addTyped("stablehlo", "dot_general", describeDotGeneral);
  table.add("stablehlo", "dot", describeDot);
  table.add("chlo", "ragged_dot", describeRaggedDot);
  table.add("stablehlo", "einsum unary_einsum", describeEinsum);
  table.addTyped("stablehlo", "convolution", describeConvolution);
  table.add("stablehlo", "dynamic_conv", describeConvolution);
  table.add("stablehlo", "cholesky", describeCholesky);
  table.add("stablehlo", "triangular_solve", describeTriangularSolve);
}
