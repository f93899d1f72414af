// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Launches, and what the threads of a block do together.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELBUILDER_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELBUILDER_H

#include "MemoryBuilder.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

namespace mlir::named::nvptx {

struct Grid {
  /// May be 0, or more than one launch can have.
  Index blocks;
  Index threads;
  int64_t maxThreads;
  /// How many blocks must fit on a multiprocessor, which leaves them all its
  /// registers. With 0, ptxas chooses, and may spill to fit one more.
  int64_t residentBlocks = 0;
};

enum class Shuffle : uint8_t { Xor, Up, From };

class KernelBuilder : public MemoryBuilder {
public:
  KernelBuilder(Operation *before, const Target &target, RuntimeCalls &runtime)
      : MemoryBuilder(before), target(target), runtime(runtime) {}

  /// Whether a block may have so much shared memory on the device of the call.
  Value hasSharedBytes(int64_t bytes);

  /// Builds a `gpu.launch` whose body gets the numbers of its block and thread.
  /// The body may use any value of the host's.
  void launch(const Twine &kind, const Grid &grid,
              function_ref<void(Index, Index)> body);

  /// Calls `body` with the number of each launch of a kernel that takes
  /// `last + 1` of them if `isSplit`, and otherwise only the last.
  void forEachStage(Value isSplit, int64_t last,
                    function_ref<void(Index)> body);

  /// Like `fold` with a step of 1, but unrolled if `count` is a small constant.
  Values repeat(Index count, ValueRange inits,
                function_ref<Values(Index, ValueRange)> body);

  /// The least exponent of 2 that reaches `number`.
  Index ceilLog2(Index number);

  /// Whether `position` is below `size`, given that it is below `size` rounded
  /// up to a multiple of `granule`.
  Value isWithin(Index position, Index size, Index granule);

  /// `count` elements of shared memory, from byte `start` on.
  Pointer getShared(Type type, int64_t start, int64_t count);
  void barrier();
  /// All threads of a warp must take part.
  Value shuffle(Shuffle kind, Value value, Index lane);

  const Target &target;

private:
  RuntimeCalls &runtime;
  int64_t sharedBytes = 0;
};

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_KERNELBUILDER_H
