// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What keeps long sums of floats accurate.

#ifndef NAMED_CODEGEN_LOOPS_SUMMATION_H
#define NAMED_CODEGEN_LOOPS_SUMMATION_H

#include "named/Codegen/Loops/LoopBuilder.h"

#include "mlir/Pass/Pass.h"

namespace mlir::named::codegen {

/// Adds `part` to `total` by Kahan's method, so that the error of a sum does
/// not grow with the number of its parts. Returns the new total and error. All
/// are floats, or vectors of them.
Values addCompensated(LoopBuilder &b, Value total, Value error, Value part);

/// Makes each long f32 sum on tensors accumulate in f64 if its body leaves it
/// to plain loops, which add all terms in order. `kernelsGather` says whether
/// the target's kernels can run a `tensor.extract`.
std::unique_ptr<Pass> createWidenSumsPass(bool kernelsGather);

} // namespace mlir::named::codegen

#endif // NAMED_CODEGEN_LOOPS_SUMMATION_H
