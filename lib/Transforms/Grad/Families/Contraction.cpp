// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of products, distances and attention.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Rules/Families/Contraction.h"
#include "named/Transforms/Decompose/Attention.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// The gradient of each factor is the product of `g` and the others.
static Terms multiplyOthers(VJPContext &s) {
  Terms parts;
  for (unsigned own : llvm::seq(s.getNumTensors())) {
    SmallVector<Factor> factors;
    for (unsigned other : llvm::seq(s.getNumTensors()))
      factors.push_back(other == own ? Factor{s.rawGradient, s.out()}
                                     : Factor{s.raw(other), s.in(other)});
    Layout distinct;
    for (const Index &index : s.in(own))
      if (index.kind == Index::Plain && !findAxis(distinct, index.axis))
        distinct.push_back(index);
    parts.push_back(
        moveBack(s, {s.multiply(factors, distinct), distinct}, own));
  }
  return parts;
}

/// For Euclidean distances, by a matrix product in the type `element`.
static Terms distanceByProduct(VJPContext &s, Type element) {
  TensorExpr weight = convert(divideOrZero(s.g, s.result()), element);
  Terms rows{convert(s.raw(0), element), convert(s.raw(1), element)}, parts;
  for (unsigned own : {0, 1})
    parts.push_back(
        rows[own] * s.align(weight, s.out(), s.in(own)) -
        s.multiply({{weight, s.out()}, {rows[1 - own], s.in(1 - own)}},
                   s.in(own)));
  return parts;
}

static Terms distance(VJPContext &s) {
  auto op = cast<CdistOp>(s.op);
  double p = op.getP().convertToDouble();
  // A product loses small distances between large rows. Where the op may keep
  // them, depending on a dynamic size, f64 keeps them too.
  if (p == 2 && !op.getByDifferences()) {
    auto [fewest, most] = std::minmax({s.signature.getSize(s.out().end()[-2]),
                                       s.signature.getSize(s.out().back())});
    if (op.getByProduct() || most > kMaxRowsByDifferences)
      return distanceByProduct(s, s.g.getElement());
    if (ShapedType::isDynamic(fewest))
      return distanceByProduct(s, s.e.builder.getF64Type());
  }
  Layout all = s.out();
  all.push_back(s.in().back());
  TensorExpr gap =
      s.align(s.operand(0), s.in(0), all) - s.align(s.operand(1), s.in(1), all);
  TensorExpr y = s.align(s.result(), s.out(), all);
  // Once rounded, the result may equal no difference. The 0 is for empty rows.
  if (int64_t last = gap.getRank() - 1;
      std::isinf(p) && s.raw(0).getElement() != gap.getElement())
    y = reduce<MaxOp>(pad(apply<AbsOp>(gap), last, 0, 1), last);
  TensorExpr slope = scaleByNormSlope(s.align(s.g, s.out(), all), gap, y, p);
  if (!slope.value)
    return {0.0, 0.0};
  return {s.move(slope, all, s.in(0)), -s.move(slope, all, s.in(1))};
}

/// What the queries of `rows` add to the gradient of each operand.
static Terms attendBack(const VJPContext &s, const AttentionRows &rows) {
  const OpView &view = rows.view;
  const Layout &scores = rows.weights.layout;
  Factor g = rows.cut(s.g, s.out());
  // The weighted mean of the weights' gradients, from the shorter rows.
  TensorExpr mean = reduce<SumOp>(
      g.tensor * rows.cut(s.result(), s.out()).tensor, g.tensor.getRank() - 1);
  TensorExpr values = view.multiply({rows.weights, g}, s.in(2));
  Factor slope{rows.weights.tensor *
                   (view.multiply({g, rows.operand(2)}, scores) - mean),
               scores};
  Terms parts{view.multiply({slope, rows.operand(1)}, s.in(0)) * rows.scale,
              view.multiply({slope, rows.query}, s.in(1)), values};
  if (s.getNumTensors() > 3)
    parts.push_back(view.move(slope.tensor, scores, s.in(3)));
  return parts;
}

/// Adds the `part` of a further band to the gradient of an operand with
/// `layout`. An empty part fills the gradient up to all keys.
static TensorExpr addBand(const VJPContext &s, const Layout &layout,
                          TensorExpr total, TensorExpr part) {
  Index keyIndex = s.in(1).end()[-2];
  std::optional<int64_t> keys = findAxis(layout, keyIndex.axis);
  if (int64_t all = s.signature.getSize(keyIndex);
      keys && ShapedType::isStatic(all) && cast<AttentionOp>(s.op).getCausal())
    total = pad(total, *keys, 0,
                (part ? part.getSize(*keys) : all) - total.getSize(*keys));
  if (!part)
    return total;
  std::optional<int64_t> queries = findAxis(layout, s.in().end()[-2].axis);
  return queries ? applyWith<CatOp>(s.e.clauses().dims(*queries), {total, part})
                 : total + part;
}

/// Many queries go in bands, whose weights are computed and dropped in turn.
/// The code of each band is its own, so they are few.
static Terms attention(VJPContext &s) {
  constexpr int64_t kMinBand = 128, kMaxBands = 8;
  int64_t count = s.signature.getSize(s.in().end()[-2]);
  if (count <= 2 * kMinBand)
    return attendBack(s, AttentionRows(s));
  int64_t band = std::max(kMinBand, llvm::divideCeilSigned(count, kMaxBands));
  Terms totals = attendBack(s, AttentionRows(s, 0, band));
  auto add = [&](const Terms &parts) {
    for (auto [index, total] : llvm::enumerate(totals))
      total = addBand(s, s.in(index), total, parts[index]);
  };
  for (int64_t start = band; start < count; start += band)
    add(attendBack(s, AttentionRows(s, start, std::min(band, count - start))));
  add(Terms(totals.size()));
  return totals;
}

void named::addProductDerivatives(Derivatives &table) {
  table.add<ContractOp, EinsumOp, MatmulOp, TensordotOp>(multiplyOthers);
  table.add<CdistOp>(distance);
  table.add<AttentionOp>(attention);
  table.decomposed<AddmmOp>();
}
