// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Places buffers in device memory, and lowers the host's accesses to them.

#include "DeviceMemory.h"
#include "Kernels/MemoryBuilder.h"
#include "named/Codegen/Loops/Loops.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::named {
#define GEN_PASS_DEF_NVPTXPLACEONDEVICEPASS
#define GEN_PASS_DEF_NVPTXLOWERHOSTACCESSESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// Moves the buffers in memory space `from` to `to`.
static void moveBuffers(Operation *root, Attribute from, Attribute to) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MemRefType type) -> MemRefType {
    if (type.getMemorySpace() != from)
      return type;
    return MemRefType::Builder(type).setMemorySpace(to);
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// Replaces an allocation by one of the other kind.
template <typename To, typename From>
static void reallocate(From op) {
  IRRewriter rewriter(op);
  rewriter.replaceOpWithNewOp<To>(op, op.getType(), op.getDynamicSizes(),
                                  op.getSymbolOperands(),
                                  op.getAlignmentAttr());
}

/// Whether the host and the device lay out elements of `type` alike.
static bool canStore(Type type) {
  return isLaneType(type) ||
         (type.isInteger() && type.getIntOrFloatBitWidth() <= 8 * kVectorBytes);
}

LogicalResult nvptx::checkBuffers(Operation *root, bool isPlaced) {
  auto isSupported = [&](Type type) {
    auto buffer = dyn_cast<MemRefType>(type);
    if (!buffer)
      return !isa<TensorType, UnrankedMemRefType>(type);
    return buffer.isStrided() && canStore(buffer.getElementType()) &&
           (!buffer.getMemorySpace() || (isPlaced && isOnDevice(buffer)));
  };
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    for (Type type :
         llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
      if (!isSupported(type))
        return emitError(op->getLoc())
               << "cannot compile " << type << " for the GPU";
    return success();
  });
  return failure(result.wasInterrupted());
}

namespace {

class HostAccesses {
public:
  explicit HostAccesses(ModuleOp module)
      : runtime(module), converter(module.getContext()) {}

  LogicalResult lower(Operation *op);

private:
  Value call(MemoryBuilder &b, StringRef function, Values operands, Value bytes,
             Type result = {}) {
    operands.append({bytes, runtime.message(b, b.getLoc())});
    return runtime.call(b, b.getLoc(), function, operands, result);
  }

  Value countBytes(MemoryBuilder &b, Value buffer);
  void transferElement(Operation *op, Value buffer, ValueRange indices,
                       Value stored);
  void lowerGlobal(memref::GetGlobalOp op);
  void warnIfInLoop(Operation *op);

  RuntimeCalls runtime;
  LLVMTypeConverter converter;
  DenseSet<Operation *> seenLoops;
};

} // namespace

/// The size of `buffer` in bytes. Only LLVM knows the padding of odd integers.
Value HostAccesses::countBytes(MemoryBuilder &b, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Index count = b.index(1);
  for (unsigned dim : llvm::seq(type.getRank()))
    count = count * b.getSize(buffer, dim);
  Pointer null{LLVM::ZeroOp::create(b, b.getType<LLVM::LLVMPointerType>()),
               converter.convertType(type.getElementType())};
  return LLVM::PtrToIntOp::create(b, b.getI64Type(),
                                  b.advance(null, count).address);
}

void HostAccesses::warnIfInLoop(Operation *op) {
  Operation *loop = op->getParentOfType<LoopLikeOpInterface>();
  if (loop && seenLoops.insert(loop).second &&
      !loop->walk([](Operation *nested) {
             return isa<gpu::LaunchOp>(nested) ? WalkResult::interrupt()
                                               : WalkResult::advance();
           })
           .wasInterrupted())
    emitWarning(loop->getLoc())
        << "this loop runs on the host, which moves one element at a time to "
           "or from the GPU";
}

/// Loads, or with `stored` stores, through the host's stack.
void HostAccesses::transferElement(Operation *op, Value buffer,
                                   ValueRange indices, Value stored) {
  warnIfInLoop(op);
  MemoryBuilder b(op);
  Pointer element =
      b.advance(b.getBase(buffer),
                b.getStrides(buffer).getOffset(llvm::map_to_vector(
                    indices, [&](Value index) { return b.index(index); })));
  Value slot = memref::AllocaOp::create(b, MemRefType::get({}, element.type));
  Value host = b.getBase(slot).address;
  if (stored) {
    memref::StoreOp::create(b, stored, slot);
    call(b, kWrite, {element.address, host}, countBytes(b, slot));
  } else {
    call(b, kRead, {host, element.address}, countBytes(b, slot));
    op->replaceAllUsesWith(memref::LoadOp::create(b, slot));
  }
  op->erase();
}

void HostAccesses::lowerGlobal(memref::GetGlobalOp op) {
  MemoryBuilder b(op);
  MemRefType type = MemRefType::Builder(op.getType()).setMemorySpace({});
  Value host = b.clone(*op)->getResult(0);
  Value address = b.getBase(host).address;
  Value copy =
      call(b, kConstant, {address}, countBytes(b, host), address.getType());
  Value descriptor =
      MemRefDescriptor::fromStaticShape(b, b.getLoc(), converter, type, copy);
  op->replaceAllUsesWith(
      UnrealizedConversionCastOp::create(b, Type(op.getType()), descriptor));
  op.erase();
}

LogicalResult HostAccesses::lower(Operation *op) {
  // The only buffers on the host are deallocation's lists.
  auto isUnplaced = [&](Type type) {
    Type element = getElementTypeOrSelf(type);
    if (isOnDevice(type))
      return !cast<MemRefType>(type).isStrided() ||
             !converter.convertType(element);
    return isa<BaseMemRefType>(type) &&
           (!isa<memref::AllocOp, memref::LoadOp, memref::StoreOp>(op) ||
            !(element.isIndex() || element.isInteger(1)));
  };
  if (isa<memref::AllocOp, memref::CopyOp, memref::GetGlobalOp, memref::LoadOp,
          memref::StoreOp>(op) &&
      llvm::any_of(
          llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
          isUnplaced))
    return op->emitOpError("expects strided buffers in device memory");

  if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
    // The runtime allocates on the device, and the host's lists are short.
    if (!isOnDevice(alloc.getType()))
      reallocate<memref::AllocaOp>(alloc);
  } else if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
    if (!isOnDevice(dealloc.getMemref().getType()))
      dealloc.erase();
  } else if (auto global = dyn_cast<memref::GetGlobalOp>(op)) {
    lowerGlobal(global);
  } else if (llvm::none_of(op->getOperandTypes(), isOnDevice)) {
    return success();
  } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
    transferElement(op, load.getMemRef(), load.getIndices(), {});
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    transferElement(op, store.getMemRef(), store.getIndices(),
                    store.getValue());
  } else if (auto copy = dyn_cast<memref::CopyOp>(op)) {
    MemoryBuilder b(op);
    Value to = b.getBase(copy.getTarget()).address;
    Value from = b.getBase(copy.getSource()).address;
    call(b, kCopy, {to, from}, countBytes(b, copy.getSource()));
    copy.erase();
  } else if (!isMemoryEffectFree(op) &&
             !isa<CallOpInterface, RegionBranchOpInterface>(op)) {
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName() << "' for the GPU";
  }
  return success();
}

namespace {

struct PlaceOnDevicePass
    : named::impl::NVPTXPlaceOnDevicePassBase<PlaceOnDevicePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkBuffers(module, /*isPlaced=*/false)))
      return signalPassFailure();
    module.walk(reallocate<memref::AllocOp, memref::AllocaOp>);
    moveBuffers(module, {}, getDeviceSpace(&getContext()));
  }
};

struct LowerHostAccessesPass
    : named::impl::NVPTXLowerHostAccessesPassBase<LowerHostAccessesPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<Operation *> ops;
    module->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isa<gpu::LaunchOp>(op))
        return WalkResult::skip();
      ops.push_back(op);
      return WalkResult::advance();
    });
    HostAccesses accesses(module);
    for (Operation *op : ops)
      if (failed(accesses.lower(op)))
        return signalPassFailure();
    moveBuffers(module, getDeviceSpace(&getContext()), {});
  }
};

} // namespace
