// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Run-time checks of indices, and where they are placed.

#ifndef NAMED_LIB_CODEGEN_PREPARE_CHECKS_H
#define NAMED_LIB_CODEGEN_PREPARE_CHECKS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::named {

/// A comparison of two indices, by `eq`, `ult`, `ule` or `sge`.
struct Check {
  arith::CmpIPredicate predicate;
  Value lhs, rhs;
  std::string message;
  /// Waives the check. May be null.
  Value unless;
};

/// `count` indices, at least one, that are `stride` apart.
struct Span {
  Value count, stride;
};

/// Builds arithmetic on indices, folding as it goes.
class CheckBuilder : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return createOrFold<Op>(operands...);
  }
  Value constant(int64_t n) { return arith::ConstantIndexOp::create(*this, n); }
  Value get(OpFoldResult n);
  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs) {
    return make<arith::CmpIOp>(predicate, lhs, rhs);
  }
  Value isZero(Value n) {
    return compare(arith::CmpIPredicate::eq, n, constant(0));
  }
  /// A safe divisor. `named-guard-divisions` knows this form, and adds no
  /// assert.
  Value oneIfZero(Value n) {
    return make<arith::SelectOp>(isZero(n), constant(1), n);
  }
  /// Null stands for false.
  Value either(Value a, Value b) {
    return !a ? b : !b ? a : make<arith::OrIOp>(a, b);
  }

  /// A size of `shaped`, in terms of values from as far out of loops as
  /// possible.
  Value getSize(Value shaped, unsigned dim);
  SmallVector<Value> getSizes(Value shaped);

  /// One of the indices that `spans` reach from `offset`, which lies outside
  /// [0, `limit`) if any does. Overflow cannot hide that.
  Value findExcess(Value offset, ArrayRef<Span> spans, Value limit);

  /// Asserts `check` here, or once ahead of the loops in whose counters it is
  /// linear, so that they still fuse and vectorize.
  void place(const Check &check);
};

} // namespace mlir::named

#endif // NAMED_LIB_CODEGEN_PREPARE_CHECKS_H
