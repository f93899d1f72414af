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
Term apply(StringRef name, ArrayRef<Term> operands);

template <typename Op, typename... Operands>
Term apply(Operands... operands) {
  return apply(Op::getOperationName(), {Term(operands)...});
}

template <typename Op>
Term applyWith(const Clauses &clauses, ArrayRef<Term> operands) {
  return operands.front().emitter->build(Op::getOperationName(), operands,
                                         clauses)[0];
}

/// A reduction keeps `dims` at size 1; a scan or a flip runs along them.
template <typename Op>
Term reduce(Term x, ArrayRef<int64_t> dims) {
  return applyWith<Op>(x.emitter->clauses().dims(dims).flag("keepdim"), x);
}
template <typename Op>
Term along(Term x, ArrayRef<int64_t> dims) {
  return applyWith<Op>(x.emitter->clauses().dims(dims), x);
}

Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator/(Term a, Term b);
Term operator-(Term x);
Term operator==(Term a, Term b);
Term operator!=(Term a, Term b);
Term operator<(Term a, Term b);
Term operator<=(Term a, Term b);
Term operator>(Term a, Term b);
Term operator>=(Term a, Term b);
Term operator&(Term a, Term b);
Term operator|(Term a, Term b);

Term where(Term condition, Term a, Term b);

/// `a / b`, but 0 where `b` is, with derivatives that are not NaN there.
Term divideOrZero(Term a, Term b);

/// `x` in f32 if it is a narrower float, as ops compute.
Term widen(Term x);

/// A tensor of `value` with the sizes, names and element type of `x`.
Term fullLike(Term x, double value);

/// The total over `dims`, which leave the result.
Term sum(Term x, ArrayRef<int64_t> dims);
Term sum(Term x);

/// An entry of -1 inserts a dimension of size 1.
Term permute(Term x, ArrayRef<int64_t> order);
/// Inserts `count` dimensions of size 1 at `dim`.
Term unsqueeze(Term x, int64_t dim, int64_t count = 1);
Term squeeze(Term x, ArrayRef<int64_t> dims);
/// A vector as dimension `dim` of a tensor of `rank`, with size 1 elsewhere.
Term orient(Term vector, int64_t dim, int64_t rank);
Term moveDim(Term x, int64_t from, int64_t to);

/// Stretches a static size 1, checks a dynamic one, and keeps one given as -1.
Term expand(Term x, ArrayRef<Size> sizes);
Term expand(Term x, int64_t dim, Size size);

/// Makes one dimension of `count`, or several of one; either may be none.
Term flatten(Term x, int64_t dim, int64_t count);
Term unflatten(Term x, int64_t dim, ArrayRef<Size> sizes,
               ArrayRef<StringRef> names = {});
Term reshape(Term x, ArrayRef<Size> sizes);

Term select(Term x, int64_t dim, int64_t index);
Term narrow(Term x, int64_t dim, Size start, Size length);
Term pad(Term x, int64_t dim, Size before, Size after, Term value = 0.0);

/// The transpose of a slice: `dim` gets `size` points, of which `start` and
/// each `step`th after it hold those of `x`, and the others 0.
Term spread(Term x, int64_t dim, Size start, Size step, Size size);

} // namespace mlir::named

#endif // NAMED_BUILDER_TENSOREXPR_H
