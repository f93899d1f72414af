// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels. Each emits, before its ops, code that does what they do, and
// makes no choice that the schedule has not made.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_KERNELS_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_KERNELS_H

#include "Nest.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::named::cpu {

/// The module that kernels are added to.
struct KernelModule {
  explicit KernelModule(ModuleOp module) : symbols(module), runtime(module) {}

  SymbolTable symbols;
  RuntimeCalls runtime;
};

/// Makes `function` private, and tells LLVM to keep its loops as they are.
void markScheduled(func::FuncOp function);

/// Builds `body` in a function of its own, and calls that.
void emitCall(KernelBuilder &b, KernelModule &module, StringRef name,
              function_ref<void()> body);

/// Distributes the tasks of one kernel among threads. Which thread runs a task
/// must not change its results.
class Launch {
public:
  /// Computes how many threads `nests` are worth.
  Launch(KernelBuilder &b, KernelModule &module, ArrayRef<Nest> nests,
         Index tasks);

  /// At least 1, and at most the number of tasks otherwise.
  Index getNumWorkers() const { return workers; }

  /// Builds a function from `body`, which gets a worker's number and its tasks,
  /// and calls it for each worker: directly if there is just one.
  void run(StringRef kind, function_ref<void(Index, Span)> body);

private:
  KernelBuilder &b;
  KernelModule &module;
  Index tasks;
  Index workers;
  /// Whether some stores bypass the caches.
  Value needsFence;
};

/// Runs the part `box` of a nest that is not a matmul, on the current thread.
void emitBox(KernelBuilder &b, const Nest &nest, const Box &box);

/// Runs each of `nests` at the point `row` of their shared loops.
void emitRow(KernelBuilder &b, ArrayRef<Nest> nests, ArrayRef<Index> row);

/// One pointwise op or reduction.
void emitVectorKernel(KernelBuilder &b, KernelModule &module, const Nest &nest);
/// Two kinds of those: a full reduction in parts, and any whose vector loop is
/// parallel.
void emitSplitReduction(KernelBuilder &b, KernelModule &module,
                        const Nest &nest);
void emitColumnKernel(KernelBuilder &b, KernelModule &module, const Nest &nest);

/// Several ops, all run at one point of their shared loops before the next.
/// Buffers that no other op uses shrink to one such row for each thread.
void emitRowKernel(KernelBuilder &b, KernelModule &module,
                   ArrayRef<ScheduledOp> ops);

/// Keeps all of a packed right factor from one run of a matmul to the next.
struct PanelCache {
  Value panels;
  /// Holds the `index` 1 once a run has packed them, and 0 before.
  Value isFilled;
};

/// A matmul, with the fill before it and the pointwise ops after it, if any.
void emitMatmulKernel(KernelBuilder &b, KernelModule &module,
                      ArrayRef<ScheduledOp> ops,
                      std::optional<PanelCache> cache);

/// Fused attention: matmuls and other ops, run on one block of rows at a time.
void emitAttentionKernel(KernelBuilder &b, KernelModule &module,
                         ArrayRef<ScheduledOp> ops);

/// A value of a nest's body along two of its loops, from `corner` on.
struct Matrix {
  const Nest &nest;
  Value element;
  /// The operand whose layout decides the order of reading.
  unsigned input;
  Point corner;
  unsigned rowLoop, columnLoop;
  Index rows, columns;
};

/// Reads `source` and calls `write(row, column, vector)` on pieces of its rows,
/// padded to a multiple of `width` as if the inputs were zero there. A piece
/// has `lanes` or `width` elements and starts at a multiple of that. The rows
/// of each column come in order. A matrix stored by columns is transposed in
/// registers.
void emitCopy(KernelBuilder &b, const Matrix &source, int64_t lanes,
              int64_t width, function_ref<void(Index, Index, Value)> write);

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_KERNELS_H
