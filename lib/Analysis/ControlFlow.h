// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The queries of control flow whose upstream interfaces differ between
// versions.

#ifndef NAMED_LIB_ANALYSIS_CONTROLFLOW_H
#define NAMED_LIB_ANALYSIS_CONTROLFLOW_H

#include "mlir/Interfaces/ControlFlowInterfaces.h"

namespace mlir::named::detail {

/// For each region argument and result, the operands that may be passed to it.
using BranchSources = DenseMap<Value, SmallVector<OpOperand *>>;
BranchSources getBranchSources(RegionBranchOpInterface branch);

/// What `op` writes to, if it is an op such as `tensor.parallel_insert_slice`.
MutableArrayRef<OpOperand> getParallelDestinations(Operation *op);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_CONTROLFLOW_H
