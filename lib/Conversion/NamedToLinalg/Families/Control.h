// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers `named.scan` to `scf.for`, and follows sizes through `scf`.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_CONTROL_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_CONTROL_H

#include "../SizeTracker.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

namespace mlir::named {

/// Replaces the uses of `scan`, and moves its ops into a loop. `lowerBody`
/// lowers those; the tracker is in the body meanwhile.
LogicalResult lowerScan(ScanOp scan, const ErasedOp &original,
                        SizeTracker &tracker,
                        function_ref<LogicalResult(Block &)> lowerBody);

/// If `op` is a lowered `scf.if`, notes the sizes on which its branches agree.
void followBranchSizes(Operation *op, SizeTracker &tracker);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_FAMILIES_CONTROL_H
