// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What this machine's processor offers.

#ifndef NAMED_LIB_CODEGEN_CPU_HOST_H
#define NAMED_LIB_CODEGEN_CPU_HOST_H

#include "named/Codegen/CPU/Target.h"

#include "mlir/IR/Location.h"

namespace mlir::named::cpu {

/// Fills in the fields left at 0, and reports any that is out of range.
FailureOr<CPUTarget> completeTarget(CPUTarget target, Location loc);

bool hostHasFMA();

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_HOST_H
