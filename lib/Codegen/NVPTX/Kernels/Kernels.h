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

/// One or more passes over each row, and what comes before, between and after.
/// If rows are split, each pass ends a launch of the same kernel.
void emitReductionKernel(KernelBuilder &b, const ReductionPlan &plan);

/// A product, and the ops around it on its results.
void emitProductKernel(KernelBuilder &b, const Product &product,
                       const ProductPlan &plan);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELS_H
