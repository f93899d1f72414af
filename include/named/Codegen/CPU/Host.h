// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Detects the host's CPU, and completes and verifies targets.

#ifndef NAMED_CODEGEN_CPU_HOST_H
#define NAMED_CODEGEN_CPU_HOST_H

#include "named/Codegen/CPU/Target.h"

#include "mlir/IR/Location.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::named::cpu {

constexpr int64_t kCacheLineBytes = 64;

/// A processor with these of LLVM's features, and caches of a typical size.
CPUTarget getTargetWith(const llvm::StringMap<bool> &features);

CPUTarget getHostTarget();

/// Gives the fields left unset the host's values.
CPUTarget completeTarget(CPUTarget target);
/// Reports the first field of a complete `target` that is out of range.
LogicalResult verifyTarget(const CPUTarget &target, Location loc);

} // namespace mlir::named::cpu

#endif // NAMED_CODEGEN_CPU_HOST_H
