// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The microkernel of a matmul: from tiles in shared memory to a thread's
// registers, and back.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_MULTIPLIER_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_MULTIPLIER_H

#include "Schedule/Strategy.h"

namespace mlir::named::nvptx {

/// The tiles of the two operands, laid out as the tiling says.
struct SharedTiles {
  Pointer lhs, rhs;
};

/// Emits one thread's part of a matmul, inside a kernel.
class Multiplier {
public:
  virtual ~Multiplier() = default;

  /// The number of the thread's accumulators.
  virtual int64_t getNumAccumulators() const = 0;
  /// The part of k that one step covers.
  virtual int64_t getStepDepth() const = 0;

  /// Loads this thread's fragments of both tiles for the step at `k`.
  virtual Values loadFragments(SharedTiles tiles, int64_t k) = 0;
  virtual Values multiply(ValueRange fragments, ValueRange sums) = 0;
  /// Writes the thread's part of the tile of results.
  virtual void store(ValueRange sums, Pointer tile) = 0;
};

/// Runs the body of the contraction for each pair of elements.
std::unique_ptr<Multiplier>
createScalarMultiplier(KernelBuilder &b, const Nest &nest, const Matmul &matmul,
                       const Tiling &tiling, Index thread);

std::unique_ptr<Multiplier> createTensorCoreMultiplier(KernelBuilder &b,
                                                       const Matmul &matmul,
                                                       const Tiling &tiling,
                                                       Index thread);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_MULTIPLIER_H
