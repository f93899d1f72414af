// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The definition of `embedding_bag`. Each row that is looked up goes to a slot:
// slot `i + 1` is bag `i`, and slot 0 takes the padding.

#include "Table.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"

using namespace mlir;
using namespace mlir::named;

/// The slot of each index, which is the number of offsets up to it.
static TensorExpr findSlots(const OpView &s) {
  auto op = cast<EmbeddingBagOp>(s.op);
  Emitter &e = s.e;
  TensorExpr indices = rename(s.raw(1)), offsets = rename(s.raw(2));
  Size length = indices.getSize(0), count = offsets.getSize(0);
  Type integer = offsets.getElement();
  TensorExpr low = narrow(pad(offsets, 0, 1, 0), 0, 0, count);
  TensorExpr high = where(e.iota(count) == 0.0, 0.0, e.number(length, integer));
  offsets = require(s, offsets, (low <= offsets) & (offsets <= high),
                    "needs offsets that start at 0, never decrease, and do not "
                    "pass the end of the indices");
  if (op.getIncludeLastOffset())
    offsets =
        require(s, offsets, select(offsets, 0, -1) == e.number(length, integer),
                "needs the last offset to be the number of indices");
  TensorExpr slots = narrow(
      along<CumsumOp>(countPositions(offsets, length + 1), 0), 0, 0, length);
  std::optional<int64_t> padding = op.getPaddingIdx();
  if (!padding)
    return slots;
  Size row = fromEnd(*padding, s.raw(0).getSize(0));
  return where(indices == e.number(row, integer), 0.0, slots);
}

/// In each of `count` slots and each column: the first greatest of the `rows`
/// that go there, or else 0.
static TensorExpr pickGreatest(TensorExpr rows, TensorExpr slots, Size count) {
  Emitter &e = *rows.emitter;
  Size length = rows.getSize(0);
  TensorExpr places = unsqueeze(e.iota(length), 1);
  TensorExpr none = e.number(length, places.getElement());
  auto combine = [&](StringRef by, TensorExpr start, TensorExpr terms) {
    return applyWith<ScatterReduceOp>(
        e.clauses().dims(0).text("reduce", by),
        {expand(start, {count, terms.getSize(1)}),
         expand(unsqueeze(slots, 1), terms.getSizes()), terms});
  };
  TensorExpr infinity = e.full(kInfinity, {}, rows.getElement());
  // Nothing is greater than a NaN, and a NaN is greater than nothing.
  TensorExpr isFirst = take(combine("amin", none, places), 0, slots) == places;
  TensorExpr keys = apply<DetachOp>(rows);
  keys = where(apply<IsNanOp>(keys), where(isFirst, infinity, -infinity), keys);
  TensorExpr wins = keys == take(combine("amax", -infinity, keys), 0, slots);
  return applyWith<GatherOp>(
      e.clauses().dims(0),
      {pad(rows, 0, 0, 1), combine("amin", none, where(wins, places, none))});
}

static TensorExpr embeddingBag(OpView &s) {
  auto op = cast<EmbeddingBagOp>(s.op);
  Emitter &e = s.e;
  TensorExpr slots = findSlots(s);
  TensorExpr rows = widen(applyWith<LookupOp>(
      e.clauses().dims(0).set("padding_idx", op.getPaddingIdxAttr()),
      {rename(s.raw(0)), rename(s.raw(1))}));
  if (op.getPerSampleWeights())
    rows =
        rows * unsqueeze(expand(rename(s.operand(3)), 0, rows.getSize(0)), 1);

  Size count = s.raw(2).getSize(0) + 1;
  TensorExpr totals =
      op.getMode() == "max"
          ? pickGreatest(rows, slots, count)
          : applyWith<IndexAddOp>(
                e.clauses().dims(0),
                {e.full(0, {count, rows.getSize(1)}, rows.getElement()), slots,
                 rows});
  if (op.getMode() == "mean") {
    TensorExpr sizes = apply<MaximumOp>(countPositions(slots, count), 1.0);
    totals = totals / unsqueeze(convert(sizes, totals.getElement()), 1);
  }
  return checkResult(
      s, narrow(totals, 0, 1, count - (op.getIncludeLastOffset() ? 2 : 1)));
}

void named::addEmbeddingBag(Decompositions &table) {
  table.add<EmbeddingBagOp>({embeddingBag});
}
