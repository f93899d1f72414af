// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What this machine's processor offers.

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

/// Fills in the fields left unset, and reports any that is out of range.
FailureOr<CPUTarget> completeTarget(CPUTarget target, Location loc);

} // namespace mlir::named::cpu

#endif // NAMED_CODEGEN_CPU_HOST_H
