// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Decides which ops share a kernel.

#ifndef NAMED_LIB_CODEGEN_CPU_SCHEDULE_GROUPING_H
#define NAMED_LIB_CODEGEN_CPU_SCHEDULE_GROUPING_H

#include "Schedule.h"

#include "named/Codegen/CPU/Target.h"

namespace mlir::named::cpu {

using Kernel = SmallVector<ScheduledOp, 1>;

/// Schedules `ops[anchor]` and the neighbors that gain from running with it,
/// and says where they start. The kernel is empty if the op is no matmul and
/// gains nothing. An op that `isNested` in a parallel loop has no heap for
/// rows.
std::pair<size_t, Kernel> formKernel(ArrayRef<linalg::LinalgOp> ops,
                                     size_t anchor, bool isNested,
                                     const CPUTarget &target);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_SCHEDULE_GROUPING_H
