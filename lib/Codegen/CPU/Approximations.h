// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Which math functions are computed inline. The rest call libm for each lane.

#ifndef NAMED_LIB_CODEGEN_CPU_APPROXIMATIONS_H
#define NAMED_LIB_CODEGEN_CPU_APPROXIMATIONS_H

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::named::cpu {

/// Looks only at the element type, so it answers for a scalar op too.
bool isApproximated(Operation *op, bool hasFMA);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_APPROXIMATIONS_H
