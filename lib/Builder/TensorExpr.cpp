// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Builder/TensorExpr.h"

#include "named/Dialect/Named/IR/NamingOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"
#include "named/Dialect/Named/IR/WindowOps.h"

using namespace mlir;
using namespace mlir::named;

TensorExpr named::apply(StringRef name, ArrayRef<TensorExpr> operands) {
  Emitter &e =
      *llvm::find_if(operands, std::mem_fn(&TensorExpr::emitter))->emitter;
  return e.build(name, operands, e.clauses())[0];
}

template <typename Op, typename Fold>
static TensorExpr compute(TensorExpr a, TensorExpr b, Fold fold) {
  return a.constant && b.constant ? TensorExpr(fold(*a.constant, *b.constant))
                                  : apply<Op>(a, b);
}

TensorExpr named::operator+(TensorExpr a, TensorExpr b) {
  return compute<AddOp>(a, b, std::plus<>());
}
TensorExpr named::operator-(TensorExpr a, TensorExpr b) {
  return compute<SubOp>(a, b, std::minus<>());
}
TensorExpr named::operator*(TensorExpr a, TensorExpr b) {
  if (a.constant == 1.0 || b.constant == 1.0)
    return a.constant == 1.0 ? b : a;
  return compute<MulOp>(a, b, std::multiplies<>());
}
TensorExpr named::operator/(TensorExpr a, TensorExpr b) {
  return compute<DivOp>(a, b, std::divides<>());
}
TensorExpr named::operator-(TensorExpr x) { return apply<NegOp>(x); }
TensorExpr named::operator==(TensorExpr a, TensorExpr b) {
  return apply<EqOp>(a, b);
}
TensorExpr named::operator!=(TensorExpr a, TensorExpr b) {
  return apply<NeOp>(a, b);
}
TensorExpr named::operator<(TensorExpr a, TensorExpr b) {
  return apply<LtOp>(a, b);
}
TensorExpr named::operator<=(TensorExpr a, TensorExpr b) {
  return apply<LeOp>(a, b);
}
TensorExpr named::operator>(TensorExpr a, TensorExpr b) {
  return apply<GtOp>(a, b);
}
TensorExpr named::operator>=(TensorExpr a, TensorExpr b) {
  return apply<GeOp>(a, b);
}
TensorExpr named::operator&(TensorExpr a, TensorExpr b) {
  return apply<LogicalAndOp>(a, b);
}
TensorExpr named::operator|(TensorExpr a, TensorExpr b) {
  return apply<LogicalOrOp>(a, b);
}

TensorExpr named::where(TensorExpr condition, TensorExpr a, TensorExpr b) {
  return apply<WhereOp>(condition, a, b);
}

TensorExpr named::divideOrZero(TensorExpr a, TensorExpr b) {
  TensorExpr isZero = b == 0.0;
  return where(isZero, 0.0, a / where(isZero, 1.0, b));
}

TensorExpr named::widen(TensorExpr x) {
  Type element = x.getElement();
  return element.isF16() || element.isBF16()
             ? convert(x, x.emitter->builder.getF32Type())
             : x;
}

TensorExpr named::fullLike(TensorExpr x, double value) {
  return x.emitter->full(value, x.getSizes(), x.getElement(),
                         getWrittenDims(x.getType()));
}

TensorExpr named::sum(TensorExpr x, ArrayRef<int64_t> dims) {
  return dims.empty() ? x : along<SumOp>(x, dims);
}

TensorExpr named::sum(TensorExpr x) { return apply<SumOp>(x); }

TensorExpr named::permute(TensorExpr x, ArrayRef<int64_t> order) {
  if (llvm::equal(order, llvm::seq(x.getRank())))
    return x;
  OpAttrs clauses = x.emitter->clauses();
  Builder &builder = clauses.builder;
  auto entries = llvm::map_to_vector(order, [&](int64_t dim) {
    return dim < 0 ? Attribute(builder.getStringAttr(kWildcard))
                   : builder.getI64IntegerAttr(dim);
  });
  return applyWith<PermuteOp>(
      clauses.set("dims", builder.getArrayAttr(entries)), x);
}

TensorExpr named::unsqueeze(TensorExpr x, int64_t dim, int64_t count) {
  Positions order = listPositions(x.getRank());
  order.insert(order.begin() + std::min(dim, x.getRank()), count, -1);
  return permute(x, order);
}

TensorExpr named::squeeze(TensorExpr x, ArrayRef<int64_t> dims) {
  return dims.empty() ? x : along<SqueezeOp>(x, dims);
}

TensorExpr named::orient(TensorExpr vector, int64_t dim, int64_t rank) {
  Positions order(rank, -1);
  order[dim] = 0;
  return permute(vector, order);
}

TensorExpr named::moveDim(TensorExpr x, int64_t from, int64_t to) {
  Positions order = listPositions(x.getRank());
  llvm::erase(order, from);
  order.insert(order.begin() + std::min(to, int64_t(order.size())), from);
  return permute(x, order);
}

TensorExpr named::expand(TensorExpr x, ArrayRef<Size> sizes) {
  auto keeps = [](Size size, int64_t have) {
    return size == -1 || (size.isStatic() && size == have);
  };
  if (llvm::equal(sizes, x.getType().getShape(), keeps))
    return x;
  return applyWith<ExpandOp>(x.emitter->clauses().sizes("sizes", sizes), x);
}

TensorExpr named::expand(TensorExpr x, int64_t dim, Size size) {
  Sizes sizes(std::max(x.getRank(), dim + 1), -1);
  sizes[dim] = size;
  return expand(x, sizes);
}

TensorExpr named::flatten(TensorExpr x, int64_t dim, int64_t count) {
  if (count < 2)
    return unsqueeze(x, dim, 1 - count);
  OpAttrs clauses = x.emitter->clauses();
  clauses.set("into", clauses.builder.getStringAttr(kWildcard));
  return applyWith<FlattenOp>(clauses.dims(listPositions(count, dim)), x);
}

TensorExpr named::unflatten(TensorExpr x, int64_t dim, ArrayRef<Size> sizes,
                            ArrayRef<StringRef> names) {
  if (sizes.empty())
    return squeeze(x, dim);
  if (sizes.size() == 1)
    return x;
  OpAttrs clauses = x.emitter->clauses();
  SmallVector<StringRef> entries(names);
  entries.resize(sizes.size(), kWildcard);
  clauses.set("names", clauses.builder.getStrArrayAttr(entries));
  return applyWith<UnflattenOp>(clauses.size("dim", dim).sizes("sizes", sizes),
                                x);
}

TensorExpr named::reshape(TensorExpr x, ArrayRef<Size> sizes) {
  return applyWith<ReshapeOp>(x.emitter->clauses().sizes("sizes", sizes),
                              rename(x));
}

TensorExpr named::select(TensorExpr x, int64_t dim, int64_t index) {
  return applyWith<SelectOp>(
      x.emitter->clauses().size("dim", dim).size("index", index), x);
}

TensorExpr named::narrow(TensorExpr x, int64_t dim, Size start, Size length) {
  if (start == 0 && length.isStatic() && length == x.getSize(dim))
    return x;
  return applyWith<NarrowOp>(x.emitter->clauses()
                                 .size("dim", dim)
                                 .size("start", start)
                                 .size("length", length),
                             x);
}

TensorExpr named::pad(TensorExpr x, int64_t dim, Size before, Size after,
                      TensorExpr value) {
  if (before == 0 && after == 0)
    return x;
  return applyWith<PadOp>(x.emitter->clauses()
                              .dims(dim)
                              .sizes("before", before)
                              .sizes("after", after),
                          {x, value});
}

TensorExpr named::spread(TensorExpr x, int64_t dim, Size start, Size step,
                         Size size) {
  if (step == 1)
    return pad(x, dim, start, size - start - x.getSize(dim));
  // A longer step reaches one point only, and would cost memory.
  step = greatest(least(step, size), 1);
  x = flatten(pad(unsqueeze(x, dim + 1), dim + 1, 0, step - 1), dim, 2);
  Size rest = greatest(size - start - x.getSize(dim), 0);
  return narrow(pad(x, dim, start, rest), dim, 0, size);
}
