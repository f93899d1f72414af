// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Places a run-time check where it costs no loop its threads or its kernel.

#ifndef NAMED_LIB_COMPILER_CHECKS_H
#define NAMED_LIB_COMPILER_CHECKS_H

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
  /// Whether to assert it even inside a parallel op.
  bool isInPlace = false;
};

/// Whether the regions of `op` may come to run on threads or in a kernel.
bool isParallel(Operation *op);

/// A size of `shaped`, in terms of values from as far out of loops as possible.
Value traceSize(ImplicitLocOpBuilder &b, Value shaped, unsigned dim);

/// Asserts `check` where `b` stands. Inside a parallel op, asserts it instead
/// for all iterations before that op, or not at all if it takes the op's own
/// work to know its operands. Checks must be placed in program order.
void placeCheck(ImplicitLocOpBuilder &b, const Check &check);

} // namespace mlir::named

#endif // NAMED_LIB_COMPILER_CHECKS_H
