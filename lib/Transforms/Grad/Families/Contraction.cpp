// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of contractions and distances.

#include "named/Rules/Families/Contraction.h"
#include "Derivatives.h"
#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

TensorExpr named::contractInto(VJPContext &s, ArrayRef<Factor> factors,
                               unsigned operand) {
  Layout distinct;
  for (const Index &index : s.in(operand))
    if (index.kind == Index::Plain && !findAxis(distinct, index.axis))
      distinct.push_back(index);
  return transposeView(s, {s.multiply(factors, distinct), distinct}, operand);
}

/// The gradient of each factor is the contraction of `g` and the others.
static TensorExprs contractOthers(VJPContext &s) {
  TensorExprs parts;
  for (unsigned own : llvm::seq(s.getNumTensors())) {
    SmallVector<Factor> factors;
    for (unsigned other : llvm::seq(s.getNumTensors()))
      factors.push_back(other == own ? Factor{s.rawGradient, s.out()}
                                     : Factor{s.raw(other), s.in(other)});
    parts.push_back(contractInto(s, factors, own));
  }
  return parts;
}

/// For Euclidean distances, by a matmul in the type `element`.
static TensorExprs distanceByMatmul(VJPContext &s, Type element) {
  TensorExpr weight = convert(divideOrZero(s.g, s.result()), element);
  TensorExprs rows{convert(s.raw(0), element), convert(s.raw(1), element)},
      parts;
  for (unsigned own : {0, 1})
    parts.push_back(
        rows[own] * s.align(weight, s.out(), s.in(own)) -
        s.multiply({{weight, s.out()}, {rows[1 - own], s.in(1 - own)}},
                   s.in(own)));
  return parts;
}

/// `g` times the slope of the distances `y` along the differences `gap`, whose
/// last dimension is the one that is measured.
static TensorExpr findSlope(const VJPContext &s, TensorExpr g, TensorExpr gap,
                            TensorExpr y, double p) {
  // Once rounded, the result may equal no difference. The 0 is for empty rows.
  if (int64_t last = gap.getRank() - 1;
      std::isinf(p) && s.raw(0).getElement() != gap.getElement())
    y = reduce<MaxOp>(pad(apply<AbsOp>(gap), last, 0, 1), last);
  return scaleByNormSlope(g, gap, y, p);
}

static TensorExprs distance(VJPContext &s) {
  auto op = cast<CdistOp>(s.op);
  double p = op.getP().convertToDouble();
  // A matmul loses small distances between large rows. Where the op may keep
  // them, depending on a dynamic size, f64 keeps them too.
  if (p == 2 && !op.getByDifferences()) {
    auto [fewest, most] = std::minmax({s.signature.getSize(s.out().end()[-2]),
                                       s.signature.getSize(s.out().back())});
    if (op.getByProduct() || most > kMaxRowsByDifferences)
      return distanceByMatmul(s, s.g.getElement());
    if (ShapedType::isDynamic(fewest))
      return distanceByMatmul(s, s.e.builder.getF64Type());
  }
  Layout all = s.out();
  all.push_back(s.in().back());
  TensorExpr gap =
      s.align(s.operand(0), s.in(0), all) - s.align(s.operand(1), s.in(1), all);
  TensorExpr y = s.align(s.result(), s.out(), all);
  TensorExpr slope = findSlope(s, s.align(s.g, s.out(), all), gap, y, p);
  if (!slope.value)
    return {0.0, 0.0};
  return {s.move(slope, all, s.in(0)), -s.move(slope, all, s.in(1))};
}

/// Sums over all other rows at once. The decomposition's derivative has two
/// sums, and so stores all differences: 512 MB for 1000 rows of 128.
static TensorExpr pairDistance(VJPContext &s) {
  Emitter &e = s.e;
  TensorExpr x = rename(s.operand()), column = e.iota(x.getSize(0));
  TensorExpr row = unsqueeze(column, 1);
  // How many pairs come before those of each row.
  TensorExpr later = e.number(x.getSize(0) - 1, row.getElement()) - column;
  TensorExpr before = along<CumsumOp>(later, 0) - later - column;
  // Pairs count from 1, which leaves 0 for the diagonal.
  TensorExpr pair = where(row < column, unsqueeze(before, 1) + column,
                          where(row > column, before + row, 0.0));
  auto toMatrix = [&](TensorExpr pairs) {
    return unsqueeze(applyWith<LookupOp>(e.clauses().dims(0),
                                         {pad(rename(pairs), 0, 1, 0), pair}),
                     2);
  };
  TensorExpr slope =
      findSlope(s, toMatrix(s.g), unsqueeze(x, 1) - x, toMatrix(s.result()),
                cast<PdistOp>(s.op).getP().convertToDouble());
  return slope.value ? sum(slope, 1) : slope;
}

void named::addContractionDerivatives(Derivatives &table) {
  table.add<ContractOp, EinsumOp, MatmulOp, TensordotOp>(contractOthers);
  table.add<CdistOp>(distance);
  table.addOne<PdistOp>(pairDistance);
}
