// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Access to memory by address.

#include "MemoryBuilder.h"

#include "named/Codegen/Loops/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

Attribute nvptx::getDeviceSpace(MLIRContext *context) {
  return gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Global);
}

bool nvptx::isOnDevice(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.getMemorySpace() == getDeviceSpace(type.getContext());
}

Value MemoryBuilder::toInteger(Index value, unsigned bits) {
  return createOrFold<arith::IndexCastOp>(getIntegerType(bits), Value(value));
}

Value MemoryBuilder::zero(Type type) {
  return arith::ConstantOp::create(*this, getZeroAttr(type));
}

Type MemoryBuilder::getMemoryType(Type type) {
  return type.isIndex() ? getI64Type() : getStorageType(type);
}

Value MemoryBuilder::toMemory(Value value) {
  if (value.getType().isIndex())
    return toInteger(index(value), 64);
  if (value.getType().isInteger(1))
    return arith::ExtUIOp::create(*this, getI8Type(), value);
  return value;
}

Value MemoryBuilder::fromMemory(Value value, Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(*this, type, value);
  if (type.isInteger(1))
    return arith::CmpIOp::create(*this, arith::CmpIPredicate::ne, value,
                                 zero(getI8Type()));
  return value;
}

Pointer MemoryBuilder::getBase(Value buffer) {
  Index address =
      index(memref::ExtractAlignedPointerAsIndexOp::create(*this, buffer));
  return {LLVM::IntToPtrOp::create(*this, getType<LLVM::LLVMPointerType>(),
                                   toInteger(address, 64)),
          cast<MemRefType>(buffer.getType()).getElementType()};
}

Pointer MemoryBuilder::advance(Pointer pointer, Index count) {
  if (count.is(0))
    return pointer;
  return {createOrFold<LLVM::GEPOp>(
              pointer.address.getType(), getMemoryType(pointer.type),
              pointer.address, ValueRange(toInteger(count, 64))),
          pointer.type};
}

static unsigned getAlignment(Type type, int64_t lanes) {
  return std::min(kVectorBytes, lanes * getElementBytes(type));
}

Value MemoryBuilder::loadPacked(Pointer pointer, int64_t lanes) {
  Type type = getMemoryType(pointer.type);
  return LLVM::LoadOp::create(*this,
                              lanes == 1 ? type : VectorType::get(lanes, type),
                              pointer.address, getAlignment(type, lanes));
}

Value MemoryBuilder::pack(ValueRange lanes) {
  if (lanes.size() == 1)
    return toMemory(lanes.front());
  Value packed = LLVM::PoisonOp::create(
      *this, VectorType::get(static_cast<int64_t>(lanes.size()),
                             getMemoryType(lanes.front().getType())));
  for (auto [lane, value] : llvm::enumerate(lanes)) {
    Value element = toMemory(value);
    packed = LLVM::InsertElementOp::create(
        *this, packed, element,
        toInteger(index(static_cast<int64_t>(lane)), 32));
  }
  return packed;
}

Values MemoryBuilder::unpack(Value packed, Type type) {
  auto vector = dyn_cast<VectorType>(packed.getType());
  if (!vector)
    return {fromMemory(packed, type)};
  return llvm::map_to_vector(
      llvm::seq(vector.getNumElements()), [&](int64_t lane) {
        return fromMemory(LLVM::ExtractElementOp::create(
                              *this, packed, toInteger(index(lane), 32)),
                          type);
      });
}

Values MemoryBuilder::load(Pointer pointer, int64_t lanes) {
  return unpack(loadPacked(pointer, lanes), pointer.type);
}

void MemoryBuilder::store(ValueRange lanes, Pointer pointer) {
  LLVM::StoreOp::create(
      *this, pack(lanes), pointer.address,
      getAlignment(pointer.type, static_cast<int64_t>(lanes.size())));
}

Scratch::Scratch(MemoryBuilder &b, Value needed, Index slots) : b(b) {
  if (getConstantIntValue(needed) == 0)
    return;
  auto type =
      MemRefType::get(ShapedType::kDynamic, b.getIntegerType(8 * kSlotBytes),
                      AffineMap(), getDeviceSpace(b.getContext()));
  buffer = memref::AllocOp::create(b, type,
                                   Value(b.select(needed, slots, b.index(0))));
  address = b.getBase(buffer).address;
}

Scratch::~Scratch() {
  if (buffer)
    memref::DeallocOp::create(b, buffer);
}
