// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The limits of this process's cgroups, of version 1 or 2. Each is the least
// among the process's own group and the ancestors that it can see.

#ifndef NAMED_LIB_RUNTIME_CONTROLGROUP_H
#define NAMED_LIB_RUNTIME_CONTROLGROUP_H

#include <cstdint>

namespace mlir::named::runtime {

/// In bytes; `UINT64_MAX` if there is none.
uint64_t readGroupMemoryLimit();

/// The CPU quota in processors, rounded up; `UINT64_MAX` if there is none.
uint64_t readGroupProcessorLimit();

} // namespace mlir::named::runtime

#endif // NAMED_LIB_RUNTIME_CONTROLGROUP_H
