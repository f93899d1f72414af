// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The conversions that LLVM's back ends call and libgcc before 13 lacks.

#ifndef NAMED_RUNTIME_BFLOAT16_H
#define NAMED_RUNTIME_BFLOAT16_H

namespace mlir::named::runtime {

/// Round to nearest, ties to even: `__truncsfbf2` and `__truncdfbf2`.
__bf16 roundFloatToBF16(float value);
__bf16 roundDoubleToBF16(double value);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_BFLOAT16_H
