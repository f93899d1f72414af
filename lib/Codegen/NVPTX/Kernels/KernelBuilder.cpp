// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Launches, and what the threads of a block do together.

#include "KernelBuilder.h"

#include "named/Codegen/Loops/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The most blocks in a launch: enough to hide the gap between two launches,
/// and with the most multiprocessors still below CUDA's limit of 2^31 - 1.
constexpr int64_t kMaxBlocksPerMultiprocessor = 8192;
constexpr int64_t kMaxRepeats = 16;
constexpr unsigned kSharedAddressSpace = 3;

//===----------------------------------------------------------------------===//
// Launches and loops
//===----------------------------------------------------------------------===//

void KernelBuilder::launch(const Twine &kind, const Grid &grid,
                           function_ref<void(Index, Index)> body) {
  int64_t maxBlocks = target.multiprocessors * kMaxBlocksPerMultiprocessor;
  forEachTile(span(grid.blocks), maxBlocks, [&](Span blocks) {
    Value one = index(1);
    auto op = gpu::LaunchOp::create(*this, blocks.count, one, one, grid.threads,
                                    one, one);
    op.setFunctionAttr(FlatSymbolRefAttr::get(getStringAttr(kind)));
    op->setDiscardableAttr(
        "nvvm.maxntid",
        getDenseI32ArrayAttr({static_cast<int32_t>(grid.maxThreads), 1, 1}));
    if (grid.residentBlocks != 0)
      op->setDiscardableAttr(
          "nvvm.minctasm",
          getI32IntegerAttr(static_cast<int32_t>(grid.residentBlocks)));
    InsertionGuard guard(*this);
    setInsertionPointToStart(&op.getBody().front());
    sharedBytes = 0;
    body(blocks.begin + index(op.getBlockIds().x), index(op.getThreadIds().x));
    gpu::TerminatorOp::create(*this);
    setInsertionPoint(op);
    op.getDynamicSharedMemorySizeMutable().assign(
        toInteger(index(sharedBytes), 32));
  });
}

Value KernelBuilder::hasSharedBytes(int64_t bytes) {
  if (bytes <= target.portableSharedBytes)
    return boolean(true);
  Value limit = runtime.call(*this, getLoc(), kSharedBytes, {}, getI64Type());
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::sge, limit,
                               toInteger(index(bytes), 64));
}

void KernelBuilder::forEachStage(Value isSplit, int64_t last,
                                 function_ref<void(Index)> body) {
  Index first = select(isSplit, index(0), index(last));
  forEach({first, index(last + 1) - first}, 1, body);
}

Values KernelBuilder::repeat(Index count, ValueRange inits,
                             function_ref<Values(Index, ValueRange)> body) {
  std::optional<int64_t> constant = count.getConstant();
  if (!constant || *constant > kMaxRepeats)
    return fold(span(count), 1, inits, body);
  Values carried = inits;
  for (int64_t step : llvm::seq(*constant))
    carried = body(index(step), carried);
  return carried;
}

Index KernelBuilder::ceilLog2(Index number) {
  Value zeros = createOrFold<math::CountLeadingZerosOp>(
      toInteger(number.excessOver(index(1)), 64));
  return index(64) -
         index(createOrFold<arith::IndexCastOp>(getIndexType(), zeros));
}

Value KernelBuilder::isWithin(Index position, Index size, Index granule) {
  return (size % granule).is(0) ? boolean(true) : position.isBelow(size);
}

//===----------------------------------------------------------------------===//
// Threads
//===----------------------------------------------------------------------===//

Pointer KernelBuilder::getShared(Type type, int64_t start, int64_t count) {
  sharedBytes = std::max(sharedBytes, start + count * getElementBytes(type));
  // Outlining replaces the cast, since upstream's lowering aligns to one byte.
  Value bytes = gpu::DynamicSharedMemoryOp::create(
      *this, MemRefType::get(
                 ShapedType::kDynamic, getI8Type(), AffineMap(),
                 getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)));
  Type pointer = getType<LLVM::LLVMPointerType>(kSharedAddressSpace);
  Value base =
      UnrealizedConversionCastOp::create(*this, pointer, bytes).getResult(0);
  return {advance({base, getI8Type()}, index(start)).address, type};
}

void KernelBuilder::barrier() { gpu::BarrierOp::create(*this); }

Value KernelBuilder::shuffle(Shuffle kind, Value value, Index lane) {
  constexpr gpu::ShuffleMode kModes[] = {
      gpu::ShuffleMode::XOR, gpu::ShuffleMode::UP, gpu::ShuffleMode::IDX};
  Value offset = toInteger(lane, 32);
  Value width = toInteger(index(kWarpSize), 32);
  auto exchange = [&](Value word) -> Value {
    return gpu::ShuffleOp::create(*this, word, offset, width,
                                  kModes[static_cast<int>(kind)])
        .getShuffleResult();
  };

  // The instruction moves 32 bits.
  Value stored = toMemory(value);
  Type i32 = getI32Type();
  unsigned bits = stored.getType().getIntOrFloatBitWidth();
  Type integer = getIntegerType(bits);
  Value word = createOrFold<arith::BitcastOp>(integer, stored);
  if (bits == 32) {
    word = exchange(word);
  } else if (bits < 32) {
    word = arith::TruncIOp::create(
        *this, integer, exchange(arith::ExtUIOp::create(*this, i32, word)));
  } else {
    Value halves =
        LLVM::BitcastOp::create(*this, VectorType::get(2, i32), word);
    word = LLVM::BitcastOp::create(
        *this, integer,
        pack(llvm::map_to_vector(unpack(halves, i32), exchange)));
  }
  return fromMemory(createOrFold<arith::BitcastOp>(stored.getType(), word),
                    value.getType());
}
