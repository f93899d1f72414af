// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shrinks the buffers inside a kernel to the rows that each worker is at.

#include "Temporaries.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

constexpr int64_t kMaxWorkerStackBytes = kMaxStackBytes / 16;

WorkerBuffer::WorkerBuffer(KernelBuilder &b, Type type, Index count,
                           Index workers)
    : b(b), type(type), count(count) {
  int64_t bytes = getElementBytes(type);
  std::optional<int64_t> known = count.getConstant();
  if (known && *known <= kMaxWorkerStackBytes / bytes)
    return;
  // Keeps the workers out of each other's cache lines.
  Index line = b.index(kCacheLineBytes / bytes);
  this->count = count.ceilDiv(line) * line;
  heap = memref::AllocOp::create(
      b, MemRefType::get(ShapedType::kDynamic, b.getStorageType(type)),
      Value(this->count * workers), b.getI64IntegerAttr(kCacheLineBytes));
}

WorkerBuffer::~WorkerBuffer() {
  if (heap)
    memref::DeallocOp::create(b, heap);
}

Strip WorkerBuffer::get(Index worker) const {
  if (heap)
    return {heap, type, worker * count, b.index(1)};
  return {b.allocateOnStack(type, count.getConstant().value_or(0)), type,
          b.index(0), b.index(1)};
}

Temporaries::Temporaries(ArrayRef<ScheduledOp> ops) {
  SmallVector<linalg::LinalgOp> members = getOps(ops);
  for (linalg::LinalgOp op : members)
    for (OpOperand &result : op.getDpsInitsMutable())
      if (isTemporary(result.get(), members) && !contains(result.get()))
        results.push_back(&result);
}

bool Temporaries::contains(Value buffer) const {
  return llvm::any_of(
      results, [&](OpOperand *result) { return result->get() == buffer; });
}

Index Temporaries::hasOutput(KernelBuilder &b, ArrayRef<Nest> nests) const {
  Index elements = b.index(0);
  for (const Nest &nest : nests) {
    linalg::LinalgOp op = nest.op;
    if (llvm::all_of(op.getDpsInits(),
                     [&](Value result) { return contains(result); }))
      continue;
    Index count = b.index(1);
    for (auto [loop, size] : llvm::enumerate(nest.sizes))
      if (!nest.reduces(loop))
        count = count * size;
    elements = elements.max(count);
  }
  return elements.min(b.index(1));
}

void Temporaries::allocate(KernelBuilder &b, ArrayRef<Nest> nests, int64_t rows,
                           Index workers) {
  for (OpOperand *result : results) {
    const Schedule &writer = llvm::find_if(nests, [&](const Nest &nest) {
                               return nest.op == result->getOwner();
                             })->schedule;
    auto alloc = result->get().getDefiningOp<memref::AllocOp>();
    MemRefType type = alloc.getType();
    SmallVector<unsigned> sharedDims;
    for (const LoopRun &run : ArrayRef(writer.loops).take_front(writer.shared))
      for (unsigned loop : run)
        if (std::optional<unsigned> dim = Access(*result).getSoleDim(loop))
          sharedDims.push_back(*dim);

    SmallVector<Index> strides(type.getRank(), b.index(0));
    Index size = b.index(1), pitch = b.index(0);
    for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
      if (llvm::is_contained(sharedDims, dim))
        continue;
      strides[dim] = size;
      size = size * b.getSize(alloc, dim);
    }
    if (rows > 1) {
      // An odd number of lines keeps the rows in different sets of the cache.
      int64_t line = kCacheLineBytes / getElementBytes(type);
      Index pair = b.index(2 * line);
      pitch = size.is(1)
                  ? size
                  : (size + b.index(line - 1)) / pair * pair + b.index(line);
      strides[sharedDims.back()] = pitch;
      size = pitch * b.index(rows);
    }
    scratches.push_back({alloc, strides, pitch,
                         std::make_unique<WorkerBuffer>(
                             b, type.getElementType(), size, workers)});
  }
}

void Temporaries::relocate(KernelBuilder &b, MutableArrayRef<Nest> nests,
                           Index worker, Index firstRow) const {
  for (const Scratch &scratch : scratches) {
    Strip own = scratch.buffer->get(worker);
    Layout layout{{own.offset - firstRow * scratch.pitch, scratch.strides},
                  own.buffer,
                  own.type};
    for (Nest &nest : nests)
      nest.relocate(b, scratch.original, layout);
  }
}
