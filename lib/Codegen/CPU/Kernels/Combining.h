// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Combines the partial results of a reduction.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_COMBINING_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_COMBINING_H

#include "KernelBuilder.h"
#include "named/Codegen/Loops/Summation.h"

namespace mlir::named::cpu {

/// Combines the two halves of `vector` until `lanes` are left.
Value narrow(KernelBuilder &b, Operation *combiner, Value vector,
             int64_t lanes);

/// Folds vectors into one. The state is the total, then for a sum of
/// floats its rounding error.
struct Accumulator {
  Values start(Value total) const;
  Values add(ValueRange state, Value part) const;

  KernelBuilder &b;
  Operation *combiner;
};

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_COMBINING_H
