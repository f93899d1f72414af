// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The inner part of a product: from tiles in shared memory to a thread's
// registers, and back.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_MULTIPLIER_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_MULTIPLIER_H

#include "Schedule/Strategy.h"

namespace mlir::named::nvptx {

/// The tiles of the two factors, laid out as the tiling says.
struct SharedTiles {
  Pointer left, right;
};

/// Built inside a kernel, for one thread.
class Multiplier {
public:
  virtual ~Multiplier() = default;

  /// How many results the thread sums.
  virtual int64_t getNumSums() const = 0;
  /// The part of k that one step covers.
  virtual int64_t getStepDepth() const = 0;

  /// What this thread needs of both tiles for the step at `k`.
  virtual Values loadFragments(SharedTiles tiles, int64_t k) = 0;
  virtual Values multiply(ValueRange fragments, ValueRange sums) = 0;
  /// Writes the thread's part of the tile of results.
  virtual void store(ValueRange sums, Pointer tile) = 0;
};

/// Runs the body of the product's op for each pair of elements.
std::unique_ptr<Multiplier> createScalarMultiplier(KernelBuilder &b,
                                                   const Nest &nest,
                                                   const Product &product,
                                                   const Tiling &tiling,
                                                   Index thread);

std::unique_ptr<Multiplier> createTensorCoreMultiplier(KernelBuilder &b,
                                                       const Product &product,
                                                       const Tiling &tiling,
                                                       Index thread);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_MULTIPLIER_H
