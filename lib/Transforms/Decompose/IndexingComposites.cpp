// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The decompositions of the ops that read or write through indices or masks.

#include "Table.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::named;

namespace {
/// Several indexed dimensions as one, in place of the first that is listed.
struct FlatIndexing {
  /// The indices are the operands from `first` on.
  FlatIndexing(const OpView &s, unsigned first);

  /// The order of the input's dimensions in which the indexed ones are
  /// adjacent.
  Positions order;
  Sizes sizes;
  int64_t dim = 0;
  TensorExpr input, index;
};
} // namespace

/// `index`, checked against `dim` of `input` and counted from its start. The
/// table has the input's rank, so that a message gives the right dimension.
static TensorExpr wrapIndex(TensorExpr input, int64_t dim, TensorExpr index) {
  Emitter &e = *input.emitter;
  TensorExpr table = orient(e.iota(input.getSize(dim)), dim, input.getRank());
  Positions units = listPositions(dim);
  units.append(listPositions(input.getRank() - dim - 1, dim + index.getRank()));
  return squeeze(
      applyWith<LookupOp>(e.clauses().dims(dim).flag("wrap"), {table, index}),
      units);
}

FlatIndexing::FlatIndexing(const OpView &s, unsigned first) {
  Positions dims = getListedDims(s);
  for (int64_t position : listPositions(s.raw(0).getRank())) {
    if (position == dims.front()) {
      dim = int64_t(order.size());
      order.append(dims);
    } else if (!llvm::is_contained(dims, position)) {
      order.push_back(position);
    }
  }
  for (int64_t position : dims) {
    Size size = s.raw(0).getSize(position);
    TensorExpr own = wrapIndex(s.raw(0), position, rename(s.raw(first++)));
    index = index ? index * s.e.number(size, own.getElement()) + own : own;
    sizes.push_back(size);
  }
  input = flatten(permute(rename(s.raw(0)), order), dim, int64_t(dims.size()));
}

static TensorExpr indexPut(OpView &s) {
  FlatIndexing flat(s, 2);
  if (s.e.hasFailed())
    return flat.input;
  int64_t rank = flat.index.getRank();
  Sizes sizes = flat.input.getSizes();
  sizes.insert(sizes.erase(sizes.begin() + flat.dim), rank, Size());
  llvm::copy(flat.index.getSizes(), sizes.begin() + flat.dim);
  TensorExpr source = flatten(expand(rename(s.raw(1)), sizes), flat.dim, rank);
  TensorExpr index = flatten(flat.index, 0, rank);
  if (s.e.hasFailed())
    return flat.input;
  OpAttrs clauses = s.e.clauses().dims(flat.dim);
  TensorExpr written =
      cast<IndexPutOp>(s.op).getAccumulate()
          ? applyWith<IndexAddOp>(clauses, {flat.input, index, source})
          : applyWith<ScatterOp>(
                clauses, {flat.input,
                          expand(orient(index, flat.dim, source.getRank()),
                                 source.getSizes()),
                          source});
  return permute(unflatten(written, flat.dim, flat.sizes),
                 invertPermutationVector(flat.order));
}

/// A running count of the mask gives each element its place in the source.
static TensorExpr maskedScatter(OpView &s) {
  TensorExpr mask = rename(s.move(s.raw(1), s.in(1), s.out()));
  TensorExpr source = flattenAll(rename(s.raw(2)));
  TensorExpr counts = along<CumsumOp>(flattenAll(mask), 0);
  Size needed = least(source.getSize(0), counts.getSize(0));
  counts =
      require(s, counts, counts <= s.e.number(needed, counts.getElement()),
              "needs an element of the source for each true one of the mask");
  TensorExpr taken =
      take(pad(narrow(source, 0, 0, needed), 0, 1, 0), 0, counts);
  return where(mask, unflatten(taken, 0, mask.getSizes()), rename(s.raw(0)));
}

TensorExprs named::unravel(TensorExpr flat, ArrayRef<Size> sizes) {
  TensorExprs places(sizes.size(), flat);
  for (size_t dim = sizes.size(); dim-- > 1;) {
    TensorExpr size =
        flat.emitter->number(greatest(sizes[dim], 1), flat.getElement());
    places[dim - 1] = apply<TruncDivideOp>(places[dim], size);
    places[dim] = places[dim] - places[dim - 1] * size;
  }
  return places;
}

static TensorExpr nonzero(OpView &s) {
  TensorExpr x = flattenAll(rename(s.raw(0)));
  TensorExpr flat =
      unsqueeze(apply<MaskedSelectOp>(s.e.iota(x.getSize(0)), x != 0.0), 1);
  TensorExprs columns = unravel(flat, s.raw(0).getSizes());
  return checkResult(s, columns.empty()
                            ? narrow(flat, 1, 0, 0)
                            : applyWith<CatOp>(s.e.clauses().dims(1), columns));
}

void named::addIndexingComposites(Decompositions &table) {
  constexpr StringLiteral kVisitsAll =
      "merging the indexed dimensions takes a time that grows with the input";
  table.add<IndexOp>({[](OpView &s) {
                        FlatIndexing flat(s, 1);
                        return take(flat.input, flat.dim, flat.index);
                      },
                      kVisitsAll});
  table.add<IndexPutOp>({indexPut, kVisitsAll});
  table.add<IndexSelectOp>({[](OpView &s) {
    return applyWith<LookupOp>(s.getClauses(),
                               {s.raw(0), flattenAll(s.raw(1))});
  }});
  table.add<MaskedScatterOp>({maskedScatter});
  table.add<NonzeroOp>({nonzero});
}
