// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The memory that each worker of a kernel has to itself.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_TEMPORARIES_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_TEMPORARIES_H

#include "Nest.h"

namespace mlir::named::cpu {

/// Some elements for each worker: on its stack if they are known to be few, and
/// otherwise from the heap, until this object goes.
class WorkerBuffer {
public:
  WorkerBuffer(KernelBuilder &b, Type type, Index count, Index workers);
  WorkerBuffer(const WorkerBuffer &) = delete;
  WorkerBuffer &operator=(const WorkerBuffer &) = delete;
  ~WorkerBuffer();

  /// To be called once, inside the kernel.
  Strip get(Index worker) const;

private:
  KernelBuilder &b;
  Type type;
  Index count;
  Value heap;
};

/// The buffers that only a kernel's ops use. A worker needs just the rows that
/// it is at: points of the last shared loop.
class Temporaries {
public:
  /// Must come before the nests, whose views are further users of the buffers.
  explicit Temporaries(ArrayRef<ScheduledOp> ops);

  /// 1 if some result that outlives the kernel has an element, and otherwise 0.
  Index hasOutput(KernelBuilder &b, ArrayRef<Nest> nests) const;
  void allocate(KernelBuilder &b, ArrayRef<Nest> nests, int64_t rows,
                Index workers);
  /// Makes `nests` use the buffers of `worker`, whose rows start at `firstRow`.
  void relocate(KernelBuilder &b, MutableArrayRef<Nest> nests, Index worker,
                Index firstRow) const;

private:
  struct Scratch {
    Value original;
    SmallVector<Index> strides;
    /// The stride of the last shared loop. The others have none.
    Index pitch;
    std::unique_ptr<WorkerBuffer> buffer;
  };

  bool contains(Value buffer) const;

  /// The first op to write each.
  SmallVector<OpOperand *> results;
  SmallVector<Scratch, 0> scratches;
};

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_TEMPORARIES_H
