// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Kernels from loops: scans, and one thread for each iteration of what no other
// kernel can run.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_LOOPKERNELS_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_LOOPKERNELS_H

#include "KernelBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::named::nvptx {

/// The iterations of an `scf.parallel`, numbered with the last loop fastest.
class Iterations {
public:
  Iterations(KernelBuilder &b, scf::ParallelOp loop);

  /// Maps the induction variables to their values in iteration `number`.
  IRMapping enter(KernelBuilder &b, Index number);

  Index count;

private:
  scf::ParallelOp loop;
  SmallVector<Index> counts;
};

/// Runs each iteration on a thread. A check that fails ends its thread, and is
/// reported by the host, which then waits for the kernel.
void emitLoopKernel(KernelBuilder &b, scf::ParallelOp loop);

bool isPureScalarOp(Operation &op);

/// Whether `loop` stores a running total of values that it does not itself
/// change, and does nothing else. `block` holds the outermost of its loops.
bool isScan(scf::ForOp loop, Block *block);

/// The scan that is all the work of an iteration of `loop`, or null.
scf::ForOp findScan(scf::ParallelOp loop);

void emitScanKernel(KernelBuilder &b, scf::ParallelOp loop, scf::ForOp scan);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_LOOPKERNELS_H
