// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Converts the ops that have no kernel of their own to parallel loops.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_TOLOOPS_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_TOLOOPS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::named::nvptx {

/// Moves `op`, whose results are unused, into a loop of one iteration.
scf::ParallelOp wrap(Operation *op);

/// Whether `op` touches device memory in a way that the host cannot follow.
bool needsDevice(Operation *op);

/// Wraps such an op, and passes its vectors and results through device memory.
scf::ParallelOp wrapWithResults(Operation *op);

/// Rewrites `op` as a parallel loop over its results, around the other loops.
scf::ParallelOp convertToLoops(linalg::LinalgOp op);

/// Rewrites the linalg ops in `root` as sequential loops.
void convertToSerialLoops(Operation *root);

/// Gives the checks of a reduction over gathered elements a parallel op of
/// their own, if only they keep it from a kernel that reduces on many threads.
void splitOffChecks(linalg::LinalgOp op);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_TOLOOPS_H
