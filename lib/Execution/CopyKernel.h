// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Strided copies within a device.

#ifndef NAMED_LIB_EXECUTION_COPYKERNEL_H
#define NAMED_LIB_EXECUTION_COPYKERNEL_H

#include "named/Runtime/Strides.h"

#include "llvm/Support/Error.h"

namespace mlir::named {

/// Queues the copy on the device's default stream. The two sides are in its
/// memory, and do not overlap.
llvm::Error copyOnDevice(NamedDevice device, runtime::CopyPlan plan);

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_COPYKERNEL_H
