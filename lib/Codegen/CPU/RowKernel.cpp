// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Runs several ops row by row, so that each row stays in the cache.

#include "Codegen/CPU/Kernels.h"
#include "Codegen/CPU/OpAnalysis.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// A larger row, or one of unknown size, comes from the heap.
constexpr int64_t kMaxStackRowBytes = kMaxStackBytes / 16;
/// Keeps the rows of different threads out of each other's cache lines.
constexpr int64_t kRowAlignmentBytes = 64;

namespace {
/// A buffer of which each thread needs only the current row.
struct Scratch {
  Value original;
  /// With the strides of one row, which are 0 in the shared dims.
  Layout layout;
  Index rowSize;
};
} // namespace

/// Whether `buffer` holds nothing before `ops` run, and is not read after.
static bool isTemporary(Value buffer, ArrayRef<ScheduledOp> ops) {
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  return alloc && alloc.getType().getLayout().isIdentity() &&
         alloc->getBlock() == ops.front().op->getBlock() &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           return isa<memref::DeallocOp>(user) ||
                  llvm::any_of(ops, [&](const ScheduledOp &member) {
                    return member.op == user;
                  });
         });
}

static bool isAmong(Value buffer, ArrayRef<OpOperand *> operands) {
  return llvm::any_of(
      operands, [&](OpOperand *operand) { return operand->get() == buffer; });
}

static SmallVector<OpOperand *> findTemporaries(ArrayRef<ScheduledOp> ops) {
  SmallVector<OpOperand *> temporaries;
  for (const ScheduledOp &member : ops) {
    linalg::LinalgOp op = member.op;
    for (OpOperand &result : op.getDpsInitsMutable())
      if (isTemporary(result.get(), ops) && !isAmong(result.get(), temporaries))
        temporaries.push_back(&result);
  }
  return temporaries;
}

static Scratch planScratch(KernelBuilder &b, const Nest &writer,
                           OpOperand &result) {
  auto alloc = result.get().getDefiningOp<memref::AllocOp>();
  MemRefType type = alloc.getType();
  SmallVector<bool> isShared(type.getRank(), false);
  for (const LoopRun &run :
       ArrayRef(writer.schedule.loops).take_front(writer.schedule.shared))
    for (unsigned loop : run)
      if (std::optional<unsigned> dim = Access(result).getSoleDim(loop))
        isShared[*dim] = true;

  Index zero = b.index(0);
  Scratch scratch{alloc,
                  {{zero, SmallVector<Index>(type.getRank(), zero)},
                   {},
                   type.getElementType()},
                  b.index(1)};
  for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
    if (isShared[dim])
      continue;
    scratch.layout.strides[dim] = scratch.rowSize;
    scratch.rowSize =
        scratch.rowSize *
        b.index(b.createOrFold<memref::DimOp>(alloc, Value(b.index(dim))));
  }
  return scratch;
}

/// 1 if some result that outlives the kernel has an element, and otherwise 0.
static Index hasOutput(KernelBuilder &b, ArrayRef<Nest> nests,
                       ArrayRef<OpOperand *> temporaries) {
  Index elements = b.index(0);
  for (const Nest &nest : nests) {
    linalg::LinalgOp op = nest.op;
    if (llvm::all_of(op.getDpsInits(), [&](Value result) {
          return isAmong(result, temporaries);
        }))
      continue;
    Index count = b.index(1);
    for (auto [loop, size] : llvm::enumerate(nest.sizes))
      if (!nest.reduces(loop))
        count = count * size;
    elements = elements.max(count);
  }
  return elements.min(b.index(1));
}

void cpu::emitRowKernel(KernelBuilder &b, KernelModule &module,
                        ArrayRef<ScheduledOp> ops) {
  // Before the nests, whose views are further users of the buffers.
  SmallVector<OpOperand *> temporaries = findTemporaries(ops);
  SmallVector<Nest, 0> nests = buildNests(b, ops);
  ArrayRef<Index> shared =
      ArrayRef(nests.front().sizes).take_front(nests.front().schedule.shared);
  // An empty tensor may have any number of rows, and none needs a visit.
  Index rows = b.product(shared) * hasOutput(b, nests, temporaries);
  Launch launch(b, module, nests, rows);

  SmallVector<Scratch> scratches;
  for (OpOperand *result : temporaries) {
    const Nest &writer = *llvm::find_if(
        nests, [&](const Nest &nest) { return nest.op == result->getOwner(); });
    Scratch &scratch = scratches.emplace_back(planScratch(b, writer, *result));
    int64_t bytes = getElementBytes(scratch.layout.type);
    std::optional<int64_t> size = scratch.rowSize.getConstant();
    if (size && *size <= kMaxStackRowBytes / bytes)
      continue;
    Index alignment = b.index(kRowAlignmentBytes / bytes);
    scratch.rowSize = scratch.rowSize.ceilDiv(alignment) * alignment;
    scratch.layout.buffer = memref::AllocOp::create(
        b,
        MemRefType::get(ShapedType::kDynamic,
                        b.getStorageType(scratch.layout.type)),
        Value(scratch.rowSize * launch.getNumWorkers().min(rows)),
        b.getI64IntegerAttr(kRowAlignmentBytes));
  }

  launch.run("row", [&](Index worker, Span tasks) {
    for (const Scratch &scratch : scratches) {
      Layout layout = scratch.layout;
      if (layout.buffer)
        layout.offset = worker * scratch.rowSize;
      else
        layout.buffer = b.allocateOnStack(
            layout.type, scratch.rowSize.getConstant().value_or(0));
      for (Nest &nest : nests)
        nest.relocate(b, scratch.original, layout);
    }
    b.forEach(tasks, 1, [&](Index task) {
      Point row = b.delinearize(task, shared);
      for (const Nest &nest : nests) {
        Box box = nest.getWholeBox(b);
        for (auto [loop, index] : llvm::enumerate(row))
          box[loop] = {index, b.index(1)};
        emitBox(b, nest, box);
      }
    });
  });

  for (const Scratch &scratch : scratches)
    if (scratch.layout.buffer)
      memref::DeallocOp::create(b, scratch.layout.buffer);
}
