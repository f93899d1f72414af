// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels. Each emits launches that do what its ops do, and makes no choice
// that the plan has not made.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELS_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELS_H

#include "Schedule/Strategy.h"

namespace mlir::named::nvptx {

void emitPointwiseKernel(KernelBuilder &b, const Nest &nest,
                         const PointwisePlan &plan);

/// Emits one or more passes over each row, with the ops before, between and
/// after. If rows are split, each pass ends a launch of the same kernel.
void emitReductionKernel(KernelBuilder &b, const ReductionPlan &plan);

/// Emits a tiled contraction, with the pointwise ops on its results.
void emitMatmulKernel(KernelBuilder &b, const Matmul &matmul,
                      const MatmulPlan &plan);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELS_H
