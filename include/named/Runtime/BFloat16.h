// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The conversions that LLVM's back ends call and libgcc before 13 lacks.

#ifndef NAMED_RUNTIME_BFLOAT16_H
#define NAMED_RUNTIME_BFLOAT16_H

namespace mlir::named::runtime {

#if defined(__clang__) || __GNUC__ >= 13
using BF16Bits = __bf16;
#else
/// This GCC has no `__bf16`, but returns `_Float16` in the same register.
using BF16Bits = _Float16;
#endif

/// Round to nearest, ties to even: `__truncsfbf2` and `__truncdfbf2`.
BF16Bits roundFloatToBF16(float value);
BF16Bits roundDoubleToBF16(double value);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_BFLOAT16_H
