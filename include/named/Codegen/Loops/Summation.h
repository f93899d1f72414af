// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compensated summation, which keeps long sums of floats accurate.

#ifndef NAMED_CODEGEN_LOOPS_SUMMATION_H
#define NAMED_CODEGEN_LOOPS_SUMMATION_H

#include "named/Codegen/Loops/LoopBuilder.h"

namespace mlir::named::codegen {

/// Adds `part` to `total` by Kahan's method, so that the error of a sum does
/// not grow with the number of its parts. Returns the new total and error. All
/// are floats, or vectors of them.
Values addCompensated(LoopBuilder &b, Value total, Value error, Value part);

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_LOOPS_SUMMATION_H
