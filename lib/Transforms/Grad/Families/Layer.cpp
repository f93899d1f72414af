// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The derivatives of attention and layer norm.

#include "Derivatives.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Transforms/Decompose/Attention.h"

using namespace mlir;
using namespace mlir::named;

/// What the queries of `rows` add to the gradient of each operand.
static TensorExprs differentiateRows(const VJPContext &s,
                                     const AttentionRows &rows) {
  const OpView &view = rows.view;
  const Layout &scores = rows.weights.layout;
  Factor g = rows.cut(s.g, s.out());
  // The weighted mean of the weights' gradients, which equals the row sums of g
  // times the result.
  TensorExpr mean = reduce<SumOp>(
      g.tensor * rows.cut(s.result(), s.out()).tensor, g.tensor.getRank() - 1);
  TensorExpr values = view.multiply({rows.weights, g}, s.in(2));
  Factor slope{rows.weights.tensor *
                   (view.multiply({g, rows.operand(2)}, scores) - mean),
               scores};
  TensorExprs parts{view.multiply({slope, rows.operand(1)}, s.in(0)) *
                        rows.scale,
                    view.multiply({slope, rows.query}, s.in(1)), values};
  if (s.getNumTensors() > 3)
    parts.push_back(view.move(slope.tensor, scores, s.in(3)));
  return parts;
}

/// Adds the `part` of a further block of queries to the gradient of an operand
/// with `layout`. An empty part fills the gradient up to all keys.
static TensorExpr addBlock(const VJPContext &s, const Layout &layout,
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

/// Many queries are taken in blocks, whose weights are computed and dropped in
/// turn. Each block has its own code, so there are few.
static TensorExprs attention(VJPContext &s) {
  constexpr int64_t kMinBlock = 128, kMaxBlocks = 8;
  int64_t count = s.signature.getSize(s.in().end()[-2]);
  if (count <= 2 * kMinBlock)
    return differentiateRows(s, AttentionRows(s));
  int64_t block =
      std::max(kMinBlock, llvm::divideCeilSigned(count, kMaxBlocks));
  TensorExprs totals = differentiateRows(s, AttentionRows(s, 0, block));
  auto add = [&](const TensorExprs &parts) {
    for (auto [index, total] : llvm::enumerate(totals))
      total = addBlock(s, s.in(index), total, parts[index]);
  };
  for (int64_t start = block; start < count; start += block)
    add(differentiateRows(
        s, AttentionRows(s, start, std::min(block, count - start))));
  add(TensorExprs(totals.size()));
  return totals;
}

/// The closed form. The decomposition's derivative takes 22 kernels for its 17,
/// and 1.25 times as long (512 rows of 1024).
static TensorExprs layerNorm(VJPContext &s) {
  Positions dims = s.getInnerDims();
  double eps = cast<LayerNormOp>(s.op).getEps().convertToDouble();
  TensorExpr gap = s.operand() - reduce<MeanOp>(s.operand(), dims);
  TensorExpr scale = apply<RsqrtOp>(reduce<MeanOp>(gap * gap, dims) + eps);
  TensorExpr normal = gap * scale, g = s.g;
  if (s.getNumTensors() > 1)
    g = g * s.align(s.operand(1), s.in(1), s.in());
  TensorExprs parts{scale * (g - reduce<MeanOp>(g, dims) -
                             normal * reduce<MeanOp>(g * normal, dims))};
  for (unsigned index : llvm::seq(1U, s.getNumTensors()))
    parts.push_back(
        s.move(index == 1 ? s.g * normal : s.g, s.in(), s.in(index)));
  return parts;
}

void named::addLayerDerivatives(Derivatives &table) {
  table.add<AttentionOp>(attention);
  table.add<LayerNormOp>(layerNorm);
}
