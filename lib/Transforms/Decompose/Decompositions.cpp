// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The decompositions of core ops. Gradients, batching and sharding fall back on
// these, and the conversion does not use them.

#include "named/Transforms/Decompose/Decompositions.h"

#include "Table.h"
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

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::named;

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static TensorExpr logSumExp(OpView &s) {
  TensorExpr x = s.operand(), padded = x;
  Positions dims = s.getInnerDims();
  for (int64_t dim : dims)
    if (x.getType().getDimSize(dim) <= 0)
      padded = pad(padded, dim, 0, 1, -kInfinity);
  TensorExpr peak = reduce<MaxOp>(padded, dims);
  peak = where(apply<IsInfOp>(peak), 0.0, peak);
  TensorExpr total = reduce<SumOp>(apply<ExpOp>(x - peak), dims);
  Layout kept = s.in();
  for (int64_t dim : dims)
    kept[dim] = {};
  return s.move(apply<LogOp>(total) + peak, kept, s.out());
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

static TensorExpr attention(OpView &s) {
  AttentionRows rows(s);
  return s.multiply({rows.weights, rows.operand(2)}, s.out());
}

static TensorExpr crossEntropy(OpView &s) {
  auto op = cast<CrossEntropyOp>(s.op);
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
        where(counts, take(s.operand(2), 0, where(counts, target, 0.0)), 0.0);

  if (op.getMean() || op.getSum()) {
    TensorExprs operands{x, target};
    if (op.getWeight())
      operands.push_back(s.operand(2));
    TensorExpr losses = sum(s.rebuild(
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
      logs = logs * s.align(s.operand(2), s.in(2), s.in());
    gain = gain * (1 - smoothing) +
           sum(logs, dim) * (smoothing / e.number(classes, element));
  }
  return where(counts, -gain, 0.0);
}

//===----------------------------------------------------------------------===//
// Contractions and convolution
//===----------------------------------------------------------------------===//

static TensorExpr addmm(OpView &s) {
  auto op = cast<AddmmOp>(s.op);
  auto read = [](std::optional<APFloat> factor) {
    return factor ? factor->convertToDouble() : 1.0;
  };
  TensorExpr x =
      widen(apply<MatmulOp>(s.raw(1), s.raw(2))) * read(op.getAlpha());
  double beta = read(op.getBeta());
  return beta == 0 ? x : x + s.operand(0) * beta;
}

static TensorExpr convolution(OpView &s) {
  auto op = cast<ConvOp>(s.op);
  if (op.getBias())
    return s.rebuild({s.raw(0), s.raw(1)}) +
           orient(s.raw(2), findAxis(s.out(), s.in(2)[0].axis).value_or(0),
                  s.raw(0).getRank());
  return contractWindows(s);
}

//===----------------------------------------------------------------------===//
// Indices and masks
//===----------------------------------------------------------------------===//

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

TensorExpr named::countPositions(TensorExpr index, Size size) {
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
  return orient(take(counts, 0, index), dim, s.raw(0).getRank());
}

/// A plain lookup, and ops that keep its values but change its gradient.
static TensorExpr lookupWithGradientClauses(OpView &s, int64_t dim,
                                            TensorExpr index) {
  TensorExpr rows = take(s.raw(0), dim, index);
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

static TensorExpr lookup(OpView &s) {
  auto op = cast<LookupOp>(s.op);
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

static TensorExpr indexFill(OpView &s) {
  Positions dims = s.getInnerDims();
  TensorExpr x = s.raw(0), index = flattenAll(s.raw(1));
  Size size = dims.empty() ? 1 : x.getSize(dims[0]);
  TensorExpr hits = countPositions(wrap(index, size), size);
  hits = dims.empty() ? squeeze(hits, 0) : orient(hits, dims[0], x.getRank());
  return where(hits > 0.0, s.raw(2), x);
}

static TensorExpr maskedSelect(OpView &s) {
  Layout all;
  Sizes sizes;
  for (unsigned axis : llvm::seq<unsigned>(s.signature.axes.size() - 1)) {
    all.push_back(Index::plain(axis));
    sizes.push_back(s.getSize(axis));
  }
  TensorExpr places =
      s.rebuild({unflatten(s.e.iota(product(sizes)), 0, sizes), s.raw(1)});
  return take(flattenAll(s.move(s.raw(0), s.in(), all)), 0, places);
}

static TensorExpr indexAdd(OpView &s) {
  return applyWith<ScatterAddOp>(
      s.getClauses(), {s.raw(0), s.move(s.raw(1), s.in(1), s.in(2)), s.raw(2)});
}

/// Scatters positions, and then reads the source at those that are left.
static TensorExpr scatterWinners(OpView &s) {
  int64_t dim = getListedDims(s).front();
  TensorExpr x = rename(s.raw(0)), index = rename(s.raw(1));
  TensorExpr places = orient(s.e.iota(index.getSize(dim)), dim, x.getRank());
  TensorExpr winners =
      s.rebuild({s.e.full(0, x.getSizes(), index.getElement()), index,
                 expand(places + 1.0, index.getSizes())});
  TensorExpr source =
      pad(expand(rename(s.raw(2)), index.getSizes()), dim, 1, 0);
  return where(winners > 0.0,
               applyWith<GatherOp>(s.getClauses(), {source, winners}), x);
}

static TensorExpr padByValue(OpView &s) {
  TensorExpr inside = s.e.full(1, s.raw(0).getSizes(), s.e.builder.getI1Type());
  return where(s.rebuild({inside, 0.0}), s.rebuild({s.raw(0), 0.0}), s.raw(1));
}

static TensorExpr rollFlat(OpView &s) {
  TensorExpr rolled =
      s.rebuild(flattenAll(s.raw(0)), s.getClauses().dims(0))[0];
  return unflatten(rolled, 0, s.raw(0).getSizes());
}

static TensorExpr dropout(OpView &s) {
  TensorExpr scale = s.rebuild({fullLike(s.operand(), 1), s.raw(1)});
  return where(scale == 0.0, 0.0, s.operand() * scale);
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

/// Each factor is the time of the decomposition over that of the lowering, in
/// f32 on one CPU thread.
static Decompositions buildTable() {
  Decompositions table;
  addComposites(table);
  addEmbeddingBag(table);
  addIndexingComposites(table);
  addInterpolations(table);
  addRandomComposites(table);
  addWindowComposites(table);
  table.add<AddmmOp>({addmm, "a matmul in f16 would round twice, and one in "
                             "f32 uses no tensor cores"});
  table.add<AttentionOp>(
      {attention,
       "in f16 it would take 6 GPU kernels for 3, and no tensor cores"});
  table.add<ConvOp>({convolution,
                     "a lookup of the windows takes 9 times as long as an "
                     "indexing map (8x64x28x28 by 3x3)"});
  table.add<CrossEntropyOp>(
      {crossEntropy, "it checks its targets, and stores no log-probabilities"});
  table.add<IndexAddOp>(
      {indexAdd, "an expanded index takes twice as long (4096 rows of 256)"});
  table.add<IndexFillOp>(
      {indexFill,
       "marking the positions takes 3 GPU kernels, and counting them 5"});
  table.add<LogSumExpOp>(
      {logSumExp, "`max` needs a dynamic dimension padded, which takes 1.6 "
                  "times as long (512 rows of 1024)"});
  table.add<LookupOp>(
      {lookup, "an expanded index takes 4.5 times as long (4096 rows of 256)"});

  constexpr StringLiteral kIsPartial =
      "it decomposes into a simpler form of itself";
  table.add<DropoutOp>({dropout, kIsPartial});
  table.add<MaskedSelectOp>({maskedSelect, kIsPartial});
  table.add<PadOp>({padByValue, kIsPartial});
  table.add<RollOp>({rollFlat, kIsPartial});
  table.add<ScatterOp>({scatterWinners, kIsPartial});
  return table;
}

static const Decomposition *findEntry(OperationName name) {
  static const Decompositions table = buildTable();
  return table.find(name);
}

bool named::hasDecomposition(OperationName name) { return findEntry(name); }

bool named::isComposite(OperationName name) {
  const Decomposition *entry = findEntry(name);
  return entry && entry->reason.empty();
}

StringRef named::getReasonForLowering(OperationName name) {
  const Decomposition *entry = findEntry(name);
  return entry ? entry->reason : StringRef();
}

TensorExpr named::decompose(OpView &view) {
  return conform(findEntry(view.op->getName())->build(view),
                 view.op->getResult(0).getType());
}

FailureOr<SmallVector<Operation *>> named::replaceComposite(Operation *op) {
  Emitter e(op->getContext());
  e.builder.setInsertionPoint(op);
  e.loc = op->getLoc();
  RuleOr<Signature> signature =
      cast<SignatureOpInterface>(op).getSignature(getWrittenOperands(op));
  assert(signature && "the types must write the names that the op needs");
  OpView view(e, op, std::move(*signature));
  Value result = decompose(view).value;
  if (e.hasFailed()) {
    e.discard();
    return failure();
  }
  op->getResult(0).replaceAllUsesWith(result);
  SmallVector<Operation *> parts;
  for (Operation *part : llvm::reverse(e.getOps())) {
    if (part != result.getDefiningOp() && isOpTriviallyDead(part))
      part->erase();
    else
      parts.push_back(part);
  }
  std::reverse(parts.begin(), parts.end());
  return parts;
}
