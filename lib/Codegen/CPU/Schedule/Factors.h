// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The two values that the body of a matmul multiplies.

#ifndef NAMED_LIB_CODEGEN_CPU_SCHEDULE_FACTORS_H
#define NAMED_LIB_CODEGEN_CPU_SCHEDULE_FACTORS_H

#include "named/Codegen/Loops/Loops.h"

namespace mlir::named::cpu {

struct Factor {
  /// A value of the body, in the type of the result.
  Value element;
  /// An input that it comes from, and that moves along all the loops that it
  /// depends on.
  OpOperand *input;
  /// Whether there is more to it than the input's element, perhaps extended.
  bool isComputed;

  unsigned getNumber() const { return input->getOperandNumber(); }
  /// The input's element as it is stored.
  Value getStored() const;
};

/// In a matmul that is scheduled, `right` moves along the columns.
struct Factors {
  Factor left, right;

  /// Whether both are just bf16 inputs, and are multiplied in f32.
  bool areBF16() const;
};

/// Succeeds if the body is `out += left * right`. Unless it passes
/// `isMultiplyAdd`, no operand may be read through a window.
std::optional<Factors> findFactors(linalg::LinalgOp op);

/// The factors of a `matmul` whose columns are the loop `n`.
Factors getFactors(linalg::LinalgOp matmul, unsigned n);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_SCHEDULE_FACTORS_H
