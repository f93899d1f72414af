// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Decompose/Attention.h"

#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

AttentionRows::AttentionRows(const OpView &whole) : view(whole) {
  findWeights();
}

AttentionRows::AttentionRows(const OpView &whole, int64_t start, int64_t count)
    : view(whole) {
  auto addCut = [&](unsigned operand, int64_t first, int64_t length) {
    unsigned axis = view.in(operand).end()[-2].axis;
    if (int64_t size = view.signature.axes[axis].size.value; length < size) {
      cuts.push_back({axis, first, length, size});
      view.setSize(axis, length);
    }
  };
  addCut(0, start, count);
  if (cast<AttentionOp>(view.op).getCausal())
    addCut(1, 0, start + count);
  findWeights();
}

Factor AttentionRows::cut(TensorExpr x, const Layout &layout) const {
  for (const Cut &part : cuts)
    if (std::optional<int64_t> dim = findAxis(layout, part.axis))
      x = narrow(expand(x, *dim, part.size), *dim, part.start, part.count);
  return {x, layout};
}

void AttentionRows::findWeights() {
  Emitter &e = view.e;
  auto op = cast<AttentionOp>(view.op);
  query = operand(0);
  Size features = greatest(view.getSize(view.in().back().axis), 1);
  if (std::optional<APFloat> given = op.getScale())
    scale = given->convertToDouble();
  else if (features.isStatic())
    scale = 1 / std::sqrt(double(features.known));
  else
    scale = apply<RsqrtOp>(e.number(features, query.tensor.getElement()));
  // Scale the query, so that CSE cannot merge this matmul with the forward one
  // and keep the scores alive until the backward pass.
  query.tensor = query.tensor * scale;

  Layout scores = view.out();
  scores.back() = view.in(2).end()[-2];
  auto last = int64_t(scores.size()) - 1;
  TensorExpr x = view.multiply({query, operand(1)}, scores);
  if (op.getMask()) {
    TensorExpr mask = view.align(operand(3).tensor, view.in(3), scores);
    x = mask.getElement().isInteger(1) ? where(mask, x, -kInfinity)
                                       : x + convert(mask, x.getElement());
  }
  if (op.getCausal()) {
    TensorExpr all = e.full(1, {x.getSize(last - 1), x.getSize(last)},
                            e.builder.getI1Type());
    Size first = cuts.empty() ? 0 : cuts.front().start;
    x = where(applyWith<TrilOp>(e.clauses().size("diagonal", first), all), x,
              -kInfinity);
  }
  if (!op.getMask()) {
    weights = {along<SoftmaxOp>(x, last), scores};
    return;
  }
  TensorExpr isMaskedOut = reduce<AllOp>(x == -kInfinity, last);
  weights = {where(isMaskedOut, 0.0,
                   along<SoftmaxOp>(where(isMaskedOut, 0.0, x), last)),
             scores};
}
