// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Transforms/Decompose/Decompositions.h"

#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/MaskOps.h"
#include "named/Dialect/Named/IR/MoveOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/RandomOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"
#include "named/Transforms/Decompose/Attention.h"
#include "named/Transforms/Decompose/Windows.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// Operand `index`, ready to be stretched over `layout`.
static Term alignOperand(const Site &s, unsigned index, const Layout &layout) {
  return s.align(s.operand(index), s.in(index), layout);
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Term total(const Site &s, Term x) { return s.move(x, s.in(), s.out()); }

/// `x`, whose inner dimensions have size 1, in the layout of the result.
static Term fromKept(const Site &s, Term x) {
  Layout kept = s.in();
  for (int64_t dim : s.getInnerDims())
    kept[dim] = {};
  return s.move(x, kept, s.out());
}

/// In f64, like the op's lowering.
static Term variance(const Site &s, const APFloat &correction) {
  Type wide = Float64Type::get(s.op->getContext());
  Term x = convert(s.operand(), wide), count = convert(s.countInner(), wide);
  Term gap = x - reduce<SumOp>(x, s.getInnerDims()) / count;
  return total(s, gap * gap) /
         apply<MaximumOp>(count - correction.convertToDouble(), 0.0);
}

static Term norm(Site &s, NormOp op) {
  double p = op.getP().convertToDouble();
  Term size = apply<AbsOp>(s.operand());
  if (std::isinf(p))
    return fromKept(s, p > 0 ? reduce<MaxOp>(size, s.getInnerDims())
                             : reduce<MinOp>(size, s.getInnerDims()));
  if (p == 0)
    return total(s, convert(size != 0.0, size.getElement()));
  return apply<PowOp>(total(s, apply<PowOp>(size, p)), 1 / p);
}

static Term logSumExp(Site &s, LogSumExpOp) {
  Term x = s.operand(), padded = x;
  Positions dims = s.getInnerDims();
  for (int64_t dim : dims)
    if (x.getType().getDimSize(dim) <= 0)
      padded = pad(padded, dim, 0, 1, -kInfinity);
  Term peak = reduce<MaxOp>(padded, dims);
  peak = where(apply<IsInfOp>(peak), 0.0, peak);
  return fromKept(s, apply<LogOp>(reduce<SumOp>(apply<ExpOp>(x - peak), dims)) +
                         peak);
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// Applies the weight and the bias, if the op has them from operand `first` on.
static Term scaleAndShift(const Site &s, Term x, unsigned first) {
  if (s.getNumTensors() > first)
    x = x * alignOperand(s, first, s.in());
  return s.getNumTensors() > first + 1 ? x + alignOperand(s, first + 1, s.in())
                                       : x;
}

static Term batchNorm(Site &s, BatchNormOp op) {
  Term spread = alignOperand(s, 2, s.in()) + op.getEps().convertToDouble();
  return scaleAndShift(
      s, (s.operand() - alignOperand(s, 1, s.in())) * apply<RsqrtOp>(spread),
      3);
}

static Term attention(Site &s, AttentionOp) {
  AttentionRows rows(s);
  return s.multiply({rows.weights, rows.operand(2)}, s.out());
}

static Term mseLoss(Site &s, MseLossOp op) {
  Term squares = apply<SquareOp>(s.operand(0) - s.operand(1));
  if (op.getMean())
    return apply<MeanOp>(squares);
  return op.getSum() ? sum(squares) : squares;
}

static Term crossEntropy(Site &s, CrossEntropyOp op) {
  Emitter &e = s.e;
  Term x = s.operand(), target = s.raw(1);
  Type element = x.getElement();
  Term counts =
      op.getIgnore()
          ? target != e.create(FullOp::getOperationName(), {},
                               target.getElement(),
                               e.clauses().set("value", op.getIgnoreAttr()))
          : target == target;
  Term weight = 1.0;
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
    Term losses = sum(s.again(
        operands, s.getClauses().flag("mean", false).flag("sum", false))[0]);
    if (op.getSum())
      return losses;
    return losses / sum(op.getWeight() ? weight : convert(counts, element));
  }

  int64_t dim = s.getInnerDims()[0];
  Size classes = x.getSize(dim);
  Term logs = along<LogSoftmaxOp>(x, dim);
  Term isTarget =
      orient(e.iota(classes), dim, x.getRank()) == unsqueeze(target, dim);
  Term gain = sum(where(isTarget, logs, 0.0), dim) * weight;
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

static Term addmm(Site &s, AddmmOp op) {
  auto read = [](std::optional<APFloat> factor) {
    return factor ? factor->convertToDouble() : 1.0;
  };
  Term x = widen(apply<MatmulOp>(s.raw(1), s.raw(2))) * read(op.getAlpha());
  double beta = read(op.getBeta());
  return beta == 0 ? x : x + s.operand(0) * beta;
}

static Term convolution(Site &s, ConvOp op) {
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

static Term flattenAll(Term x) { return flatten(x, 0, x.getRank()); }

static Term wrap(Term index, Size size) {
  return where(index < 0.0,
               index + index.emitter->number(size, index.getElement()), index);
}

Term named::getFlatIndex(const Site &s) {
  Term index = flattenAll(s.raw(1));
  return cast<LookupOp>(s.op).getWrap()
             ? wrap(index, s.raw(0).getSize(s.getInnerDims()[0]))
             : index;
}

Term named::findPadding(const Site &s, Term index) {
  std::optional<int64_t> padding = cast<LookupOp>(s.op).getPaddingIdx();
  if (!padding)
    return {};
  int64_t dim = s.getInnerDims()[0];
  Size position = fromEnd(*padding, s.raw(0).getSize(dim));
  return orient(index == s.e.number(position, index.getElement()), dim,
                s.raw(0).getRank());
}

/// How often the vector `index` holds each position up to `size`.
static Term countPositions(Term index, Size size) {
  Emitter &e = *index.emitter;
  return applyWith<IndexAddOp>(
      e.clauses().dims(0),
      {e.full(0, size, index.getElement()), index, fullLike(index, 1)});
}

Term named::countUses(const Site &s, Term index) {
  if (!cast<LookupOp>(s.op).getScaleGradByFreq())
    return {};
  int64_t dim = s.getInnerDims()[0];
  Term counts = countPositions(index, s.raw(0).getSize(dim));
  return orient(applyWith<LookupOp>(s.e.clauses().dims(0), {counts, index}),
                dim, s.raw(0).getRank());
}

/// A plain lookup, and ops that keep its values but change its gradient.
static Term lookupWithGradientClauses(Site &s, int64_t dim, Term index) {
  Term rows = applyWith<LookupOp>(s.e.clauses().dims(dim), {s.raw(0), index});
  if (!isa<FloatType>(rows.getElement()))
    return rows;
  rows = widen(rows);
  Term fixed = apply<DetachOp>(rows);
  // Division alone leaves what is not finite as it is.
  if (Term uses = countUses(s, index))
    rows = where(apply<IsFiniteOp>(fixed), fixed - (fixed - rows) / uses,
                 rows / uses);
  Term isPadding = findPadding(s, index);
  return isPadding ? where(isPadding, fixed, rows) : rows;
}

static Term lookup(Site &s, LookupOp op) {
  int64_t dim = s.getInnerDims()[0];
  Term x = s.raw(0), index = getFlatIndex(s);
  if (op.getPaddingIdx() || op.getScaleGradByFreq())
    return unflatten(lookupWithGradientClauses(s, dim, index), dim,
                     s.raw(1).getSizes());
  Sizes sizes = x.getSizes();
  sizes[dim] = -1;
  index = expand(orient(index, dim, x.getRank()), sizes);
  return unflatten(applyWith<GatherOp>(s.e.clauses().dims(dim), {x, index}),
                   dim, s.raw(1).getSizes());
}

static Term indexFill(Site &s, IndexFillOp) {
  Positions dims = s.getInnerDims();
  Term x = s.raw(0), index = flattenAll(s.raw(1));
  Size size = dims.empty() ? 1 : x.getSize(dims[0]);
  Term hits = countPositions(wrap(index, size), size);
  hits = dims.empty() ? squeeze(hits, 0) : orient(hits, dims[0], x.getRank());
  return where(hits > 0.0, s.raw(2), x);
}

static Term maskedSelect(Site &s, MaskedSelectOp) {
  Layout all;
  Sizes sizes;
  for (unsigned axis : llvm::seq<unsigned>(s.signature.axes.size() - 1)) {
    all.push_back(Index::plain(axis));
    sizes.push_back(s.getSize(axis));
  }
  Term places =
      s.again({unflatten(s.e.iota(product(sizes)), 0, sizes), s.raw(1)});
  return applyWith<LookupOp>(
      s.e.clauses().dims(0),
      {flattenAll(s.move(s.raw(0), s.in(), all)), places});
}

static Term linspace(Site &s, LinspaceOp op) {
  Term start = s.raw(0), end = s.raw(1);
  if (!isa<FloatType>(op.getType().getElementType()))
    start = apply<TruncOp>(start), end = apply<TruncOp>(end);
  Size count = s.getSize(0);
  Term step =
      (end - start) / s.e.number(greatest(count - 1, 1), end.getElement());
  Term place = convert(s.e.iota(count), end.getElement());
  // From the nearer end, so that both ends are exact.
  Term last = s.e.number(count - 1, end.getElement());
  return where(place * 2.0 <= last, start + step * place,
               end - step * (last - place));
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

namespace {
struct Decompositions : OpTable<std::function<Term(Site &)>> {
  Decompositions();

  template <typename Op>
  void define(Term (*build)(Site &, Op)) {
    add<Op>([build](Site &s) { return build(s, cast<Op>(s.op)); });
  }
};
} // namespace

Decompositions::Decompositions() {
  add<MeanOp>([](Site &s) { return total(s, s.operand()) / s.countInner(); });
  add<VarOp>(
      [](Site &s) { return variance(s, cast<VarOp>(s.op).getCorrection()); });
  add<StdOp>([](Site &s) {
    return apply<SqrtOp>(variance(s, cast<StdOp>(s.op).getCorrection()));
  });
  define(norm);
  define(logSumExp);

  add<LayerNormOp>(
      [](Site &s) { return scaleAndShift(s, s.again(s.operand()), 1); });
  define(batchNorm);
  define(attention);
  define(mseLoss);
  define(crossEntropy);
  define(addmm);
  define(convolution);

  define(lookup);
  add<IndexSelectOp>([](Site &s) {
    return applyWith<LookupOp>(s.getClauses(),
                               {s.raw(0), flattenAll(s.raw(1))});
  });
  add<IndexAddOp>([](Site &s) {
    return applyWith<ScatterAddOp>(
        s.getClauses(),
        {s.raw(0), s.move(s.raw(1), s.in(1), s.in(2)), s.raw(2)});
  });
  define(indexFill);
  add<MaskedFillOp>(
      [](Site &s) { return where(s.raw(1), s.raw(2), s.raw(0)); });
  define(maskedSelect);
  add<PadOp>([](Site &s) {
    Term inside = s.e.full(1, s.raw(0).getSizes(), s.e.builder.getI1Type());
    return where(s.again({inside, 0.0}), s.again({s.raw(0), 0.0}), s.raw(1));
  });
  add<RollOp>([](Site &s) {
    Term rolled = s.again(flattenAll(s.raw(0)), s.getClauses().dims(0))[0];
    return unflatten(rolled, 0, s.raw(0).getSizes());
  });
  define(linspace);
  add<DropoutOp>([](Site &s) {
    Term scale = s.again({fullLike(s.operand(), 1), s.raw(1)});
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

Term named::decompose(Site &site) {
  return conform((*getTable().find(site.op->getName()))(site),
                 site.op->getResult(0).getType());
}
