// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Decompose/Decompositions.h"

#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/RandomOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"
#include "named/Transforms/Decompose/Attention.h"
#include "named/Transforms/Decompose/Windows.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// Operand `index`, ready to be stretched over `layout`.
static TensorExpr alignOperand(const OpView &s, unsigned index,
                               const Layout &layout) {
  return s.align(s.operand(index), s.in(index), layout);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static TensorExpr total(const OpView &s, TensorExpr x) {
  return s.move(x, s.in(), s.out());
}

/// `x`, whose inner dimensions have size 1, in the layout of the result.
static TensorExpr fromKept(const OpView &s, TensorExpr x) {
  Layout kept = s.in();
  for (int64_t dim : s.getInnerDims())
    kept[dim] = {};
  return s.move(x, kept, s.out());
}

/// In f64, like the op's lowering.
static TensorExpr variance(const OpView &s, const APFloat &correction) {
  Type wide = Float64Type::get(s.op->getContext());
  TensorExpr x = convert(s.operand(), wide),
             count = convert(s.countInner(), wide);
  TensorExpr gap = x - reduce<SumOp>(x, s.getInnerDims()) / count;
  return total(s, gap * gap) /
         apply<MaximumOp>(count - correction.convertToDouble(), 0.0);
}

static TensorExpr norm(OpView &s, NormOp op) {
  double p = op.getP().convertToDouble();
  TensorExpr size = apply<AbsOp>(s.operand());
  if (std::isinf(p))
    return fromKept(s, p > 0 ? reduce<MaxOp>(size, s.getInnerDims())
                             : reduce<MinOp>(size, s.getInnerDims()));
  if (p == 0)
    return total(s, convert(size != 0.0, size.getElement()));
  return apply<PowOp>(total(s, apply<PowOp>(size, p)), 1 / p);
}

static TensorExpr logSumExp(OpView &s, LogSumExpOp) {
  TensorExpr x = s.operand(), padded = x;
  Positions dims = s.getInnerDims();
  for (int64_t dim : dims)
    if (x.getType().getDimSize(dim) <= 0)
      padded = pad(padded, dim, 0, 1, -kInfinity);
  TensorExpr peak = reduce<MaxOp>(padded, dims);
  peak = where(apply<IsInfOp>(peak), 0.0, peak);
  return fromKept(s, apply<LogOp>(reduce<SumOp>(apply<ExpOp>(x - peak), dims)) +
                         peak);
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// Applies the weight and the bias, if the op has them from operand `first` on.
static TensorExpr scaleAndShift(const OpView &s, TensorExpr x, unsigned first) {
  if (s.getNumTensors() > first)
    x = x * alignOperand(s, first, s.in());
  return s.getNumTensors() > first + 1 ? x + alignOperand(s, first + 1, s.in())
                                       : x;
}

static TensorExpr batchNorm(OpView &s, BatchNormOp op) {
  TensorExpr spread =
      alignOperand(s, 2, s.in()) + op.getEps().convertToDouble();
  return scaleAndShift(
      s, (s.operand() - alignOperand(s, 1, s.in())) * apply<RsqrtOp>(spread),
      3);
}

static TensorExpr attention(OpView &s, AttentionOp) {
  AttentionRows rows(s);
  return s.multiply({rows.weights, rows.operand(2)}, s.out());
}

static TensorExpr mseLoss(OpView &s, MseLossOp op) {
  TensorExpr squares = apply<SquareOp>(s.operand(0) - s.operand(1));
  if (op.getMean())
    return apply<MeanOp>(squares);
  return op.getSum() ? sum(squares) : squares;
}

static TensorExpr crossEntropy(OpView &s, CrossEntropyOp op) {
  Emitter &e = s.e;
  TensorExpr x = s.operand(), target = s.raw(1);
  Type element = x.getElement();
  TensorExpr counts =
      op.getIgnore()
          ? target != e.create(FullOp::getOperationName(), {},
                               target.getElement(),
                               e.clauses().set("value", op.getIgnoreAttr()))
          : target == target;
  TensorExpr weight = 1.0;
  if (op.getWeight())
    weight =
        where(counts,
              applyWith<LookupOp>(e.clauses().dims(0),
                                  {s.operand(2), where(counts, target, 0.0)}),
              0.0);

  if (op.getMean() || op.getSum()) {
    Terms operands{x, target};
    if (op.getWeight())
      operands.push_back(s.operand(2));
    TensorExpr losses = sum(s.again(
        operands, s.getClauses().flag("mean", false).flag("sum", false))[0]);
    if (op.getSum())
      return losses;
    return losses / sum(op.getWeight() ? weight : convert(counts, element));
  }

  int64_t dim = s.getInnerDims()[0];
  Size classes = x.getSize(dim);
  TensorExpr logs = along<LogSoftmaxOp>(x, dim);
  TensorExpr isTarget =
      orient(e.iota(classes), dim, x.getRank()) == unsqueeze(target, dim);
  TensorExpr gain = sum(where(isTarget, logs, 0.0), dim) * weight;
  if (double smoothing = op.getSmoothing().convertToDouble(); smoothing != 0) {
    if (op.getWeight())
      logs = logs * alignOperand(s, 2, s.in());
    gain = gain * (1 - smoothing) +
           sum(logs, dim) * (smoothing / e.number(classes, element));
  }
  return where(counts, -gain, 0.0);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

static TensorExpr addmm(OpView &s, AddmmOp op) {
  auto read = [](std::optional<APFloat> factor) {
    return factor ? factor->convertToDouble() : 1.0;
  };
  TensorExpr x =
      widen(apply<MatmulOp>(s.raw(1), s.raw(2))) * read(op.getAlpha());
  double beta = read(op.getBeta());
  return beta == 0 ? x : x + s.operand(0) * beta;
}

static TensorExpr convolution(OpView &s, ConvOp op) {
  if (op.getBias())
    return s.again({s.raw(0), s.raw(1)}) +
           orient(s.raw(2), findAxis(s.out(), s.in(2)[0].axis).value_or(0),
                  s.raw(0).getRank());
  return multiplyInGroups(
      s, {unfoldInput(s), splitGroups(s, s.raw(1), s.in(1))}, s.out());
}

//===----------------------------------------------------------------------===//
// Indices and masks
//===----------------------------------------------------------------------===//

static TensorExpr flattenAll(TensorExpr x) {
  return flatten(x, 0, x.getRank());
}

static TensorExpr wrap(TensorExpr index, Size size) {
  return where(index < 0.0,
               index + index.emitter->number(size, index.getElement()), index);
}

TensorExpr named::getFlatIndex(const OpView &s) {
  TensorExpr index = flattenAll(s.raw(1));
  return cast<LookupOp>(s.op).getWrap()
             ? wrap(index, s.raw(0).getSize(s.getInnerDims()[0]))
             : index;
}

TensorExpr named::findPadding(const OpView &s, TensorExpr index) {
  std::optional<int64_t> padding = cast<LookupOp>(s.op).getPaddingIdx();
  if (!padding)
    return {};
  int64_t dim = s.getInnerDims()[0];
  Size position = fromEnd(*padding, s.raw(0).getSize(dim));
  return orient(index == s.e.number(position, index.getElement()), dim,
                s.raw(0).getRank());
}

/// How often the vector `index` holds each position up to `size`.
static TensorExpr countPositions(TensorExpr index, Size size) {
  Emitter &e = *index.emitter;
  return applyWith<IndexAddOp>(
      e.clauses().dims(0),
      {e.full(0, size, index.getElement()), index, fullLike(index, 1)});
}

TensorExpr named::countUses(const OpView &s, TensorExpr index) {
  if (!cast<LookupOp>(s.op).getScaleGradByFreq())
    return {};
  int64_t dim = s.getInnerDims()[0];
  TensorExpr counts = countPositions(index, s.raw(0).getSize(dim));
  return orient(applyWith<LookupOp>(s.e.clauses().dims(0), {counts, index}),
                dim, s.raw(0).getRank());
}

/// A plain lookup, and ops that keep its values but change its gradient.
static TensorExpr lookupWithGradientClauses(OpView &s, int64_t dim,
                                            TensorExpr index) {
  TensorExpr rows =
      applyWith<LookupOp>(s.e.clauses().dims(dim), {s.raw(0), index});
  if (!isa<FloatType>(rows.getElement()))
    return rows;
  rows = widen(rows);
  TensorExpr fixed = apply<DetachOp>(rows);
  // Division alone leaves what is not finite as it is.
  if (TensorExpr uses = countUses(s, index))
    rows = where(apply<IsFiniteOp>(fixed), fixed - (fixed - rows) / uses,
                 rows / uses);
  TensorExpr isPadding = findPadding(s, index);
  return isPadding ? where(isPadding, fixed, rows) : rows;
}

static TensorExpr lookup(OpView &s, LookupOp op) {
  int64_t dim = s.getInnerDims()[0];
  TensorExpr x = s.raw(0), index = getFlatIndex(s);
  if (op.getPaddingIdx() || op.getScaleGradByFreq())
    return unflatten(lookupWithGradientClauses(s, dim, index), dim,
                     s.raw(1).getSizes());
  Sizes sizes = x.getSizes();
  sizes[dim] = -1;
  index = expand(orient(index, dim, x.getRank()), sizes);
  return unflatten(applyWith<GatherOp>(s.e.clauses().dims(dim), {x, index}),
                   dim, s.raw(1).getSizes());
}

static TensorExpr indexFill(OpView &s, IndexFillOp) {
  Positions dims = s.getInnerDims();
  TensorExpr x = s.raw(0), index = flattenAll(s.raw(1));
  Size size = dims.empty() ? 1 : x.getSize(dims[0]);
  TensorExpr hits = countPositions(wrap(index, size), size);
  hits = dims.empty() ? squeeze(hits, 0) : orient(hits, dims[0], x.getRank());
  return where(hits > 0.0, s.raw(2), x);
}

static TensorExpr maskedSelect(OpView &s, MaskedSelectOp) {
  Layout all;
  Sizes sizes;
  for (unsigned axis : llvm::seq<unsigned>(s.signature.axes.size() - 1)) {
    all.push_back(Index::plain(axis));
    sizes.push_back(s.getSize(axis));
  }
  TensorExpr places =
      s.again({unflatten(s.e.iota(product(sizes)), 0, sizes), s.raw(1)});
  return applyWith<LookupOp>(
      s.e.clauses().dims(0),
      {flattenAll(s.move(s.raw(0), s.in(), all)), places});
}

static TensorExpr linspace(OpView &s, LinspaceOp op) {
  TensorExpr start = s.raw(0), end = s.raw(1);
  if (!isa<FloatType>(op.getType().getElementType()))
    start = apply<TruncOp>(start), end = apply<TruncOp>(end);
  Size count = s.getSize(0);
  TensorExpr step =
      (end - start) / s.e.number(greatest(count - 1, 1), end.getElement());
  TensorExpr place = convert(s.e.iota(count), end.getElement());
  // From the nearer end, so that both ends are exact.
  TensorExpr last = s.e.number(count - 1, end.getElement());
  return where(place * 2.0 <= last, start + step * place,
               end - step * (last - place));
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

namespace {
struct Decompositions : OpTable<std::function<TensorExpr(OpView &)>> {
  Decompositions();

  template <typename Op>
  void define(TensorExpr (*build)(OpView &, Op)) {
    add<Op>([build](OpView &s) { return build(s, cast<Op>(s.op)); });
  }
};
} // namespace

Decompositions::Decompositions() {
  add<MeanOp>([](OpView &s) { return total(s, s.operand()) / s.countInner(); });
  add<VarOp>(
      [](OpView &s) { return variance(s, cast<VarOp>(s.op).getCorrection()); });
  add<StdOp>([](OpView &s) {
    return apply<SqrtOp>(variance(s, cast<StdOp>(s.op).getCorrection()));
  });
  define(norm);
  define(logSumExp);

  add<LayerNormOp>(
      [](OpView &s) { return scaleAndShift(s, s.again(s.operand()), 1); });
  define(batchNorm);
  define(attention);
  define(mseLoss);
  define(crossEntropy);
  define(addmm);
  define(convolution);

  define(lookup);
  add<IndexSelectOp>([](OpView &s) {
    return applyWith<LookupOp>(s.getClauses(),
                               {s.raw(0), flattenAll(s.raw(1))});
  });
  add<IndexAddOp>([](OpView &s) {
    return applyWith<ScatterAddOp>(
        s.getClauses(),
        {s.raw(0), s.move(s.raw(1), s.in(1), s.in(2)), s.raw(2)});
  });
  define(indexFill);
  add<MaskedFillOp>(
      [](OpView &s) { return where(s.raw(1), s.raw(2), s.raw(0)); });
  define(maskedSelect);
  add<PadOp>([](OpView &s) {
    TensorExpr inside =
        s.e.full(1, s.raw(0).getSizes(), s.e.builder.getI1Type());
    return where(s.again({inside, 0.0}), s.again({s.raw(0), 0.0}), s.raw(1));
  });
  add<RollOp>([](OpView &s) {
    TensorExpr rolled =
        s.again(flattenAll(s.raw(0)), s.getClauses().dims(0))[0];
    return unflatten(rolled, 0, s.raw(0).getSizes());
  });
  define(linspace);
  add<DropoutOp>([](OpView &s) {
    TensorExpr scale = s.again({fullLike(s.operand(), 1), s.raw(1)});
    return where(scale == 0.0, 0.0, s.operand() * scale);
  });
}

static const Decompositions &getTable() {
  static const Decompositions table;
  return table;
}

bool named::hasDecomposition(OperationName name) {
  return getTable().find(name);
}

TensorExpr named::decompose(OpView &view) {
  return conform((*getTable().find(view.op->getName()))(view),
                 view.op->getResult(0).getType());
}
