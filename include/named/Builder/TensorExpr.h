// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Formulas on tensors, written with C++'s operators and with positions.

#ifndef NAMED_BUILDER_TENSOREXPR_H
#define NAMED_BUILDER_TENSOREXPR_H

#include "named/Builder/Emitter.h"

#include <limits>

namespace mlir::named {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The first result of the op `name`. One operand must be a tensor.
TensorExpr apply(StringRef name, ArrayRef<TensorExpr> operands);

template <typename Op, typename... Operands>
TensorExpr apply(Operands... operands) {
  return apply(Op::getOperationName(), {TensorExpr(operands)...});
}

template <typename Op>
TensorExpr applyWith(const OpAttrs &clauses, ArrayRef<TensorExpr> operands) {
  return operands.front().emitter->build(Op::getOperationName(), operands,
                                         clauses)[0];
}

/// A reduction keeps `dims` at size 1; a scan or a flip runs along them.
template <typename Op>
TensorExpr reduce(TensorExpr x, ArrayRef<int64_t> dims) {
  return applyWith<Op>(x.emitter->clauses().dims(dims).flag("keepdim"), x);
}
template <typename Op>
TensorExpr along(TensorExpr x, ArrayRef<int64_t> dims) {
  return applyWith<Op>(x.emitter->clauses().dims(dims), x);
}

TensorExpr operator+(TensorExpr a, TensorExpr b);
TensorExpr operator-(TensorExpr a, TensorExpr b);
TensorExpr operator*(TensorExpr a, TensorExpr b);
TensorExpr operator/(TensorExpr a, TensorExpr b);
TensorExpr operator-(TensorExpr x);
TensorExpr operator==(TensorExpr a, TensorExpr b);
TensorExpr operator!=(TensorExpr a, TensorExpr b);
TensorExpr operator<(TensorExpr a, TensorExpr b);
TensorExpr operator<=(TensorExpr a, TensorExpr b);
TensorExpr operator>(TensorExpr a, TensorExpr b);
TensorExpr operator>=(TensorExpr a, TensorExpr b);
TensorExpr operator&(TensorExpr a, TensorExpr b);
TensorExpr operator|(TensorExpr a, TensorExpr b);

TensorExpr where(TensorExpr condition, TensorExpr a, TensorExpr b);

/// `a / b`, but 0 where `b` is, with derivatives that are not NaN there.
TensorExpr divideOrZero(TensorExpr a, TensorExpr b);

/// `x` in f32 if it is a narrower float, as ops compute.
TensorExpr widen(TensorExpr x);

/// A tensor of `value` with the sizes, names and element type of `x`.
TensorExpr fullLike(TensorExpr x, double value);

/// The sum over `dims`, which leave the result.
TensorExpr sum(TensorExpr x, ArrayRef<int64_t> dims);
TensorExpr sum(TensorExpr x);

/// An entry of -1 inserts a dimension of size 1.
TensorExpr permute(TensorExpr x, ArrayRef<int64_t> order);
/// Inserts `count` dimensions of size 1 at `dim`.
TensorExpr unsqueeze(TensorExpr x, int64_t dim, int64_t count = 1);
TensorExpr squeeze(TensorExpr x, ArrayRef<int64_t> dims);
/// A vector as dimension `dim` of a tensor of `rank`, with size 1 elsewhere.
TensorExpr orient(TensorExpr vector, int64_t dim, int64_t rank);
TensorExpr moveDim(TensorExpr x, int64_t from, int64_t to);

/// Broadcasts a static size 1, checks a dynamic one, and keeps one given as -1.
TensorExpr expand(TensorExpr x, ArrayRef<Size> sizes);
TensorExpr expand(TensorExpr x, int64_t dim, Size size);

/// Makes one dimension of `count`, or several of one; either may be none.
TensorExpr flatten(TensorExpr x, int64_t dim, int64_t count);
TensorExpr unflatten(TensorExpr x, int64_t dim, ArrayRef<Size> sizes,
                     ArrayRef<StringRef> names = {});
TensorExpr reshape(TensorExpr x, ArrayRef<Size> sizes);

TensorExpr select(TensorExpr x, int64_t dim, int64_t index);
TensorExpr narrow(TensorExpr x, int64_t dim, Size start, Size length);
TensorExpr pad(TensorExpr x, int64_t dim, Size before, Size after,
               TensorExpr value = 0.0);

/// The transpose of a slice: `dim` gets `size` points, of which `start` and
/// each `step`th after it hold those of `x`, and the others 0.
TensorExpr spread(TensorExpr x, int64_t dim, Size start, Size step, Size size);

} // namespace mlir::named

#endif // NAMED_BUILDER_TENSOREXPR_H
