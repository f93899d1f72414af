// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Access to memory by address, on the device and on the host.

#ifndef NAMED_LIB_CODEGEN_NVPTX_KERNELS_MEMORYBUILDER_H
#define NAMED_LIB_CODEGEN_NVPTX_KERNELS_MEMORYBUILDER_H

#include "named/Codegen/Loops/LoopBuilder.h"
#include "named/Codegen/NVPTX/Target.h"

namespace mlir::named::nvptx {

using namespace codegen;

/// The elements of one type from an address on, in global or shared memory.
struct Pointer {
  Value address;
  Type type;
};

class MemoryBuilder : public LoopBuilder {
public:
  using LoopBuilder::LoopBuilder;

  /// The start of the allocation that `buffer` views.
  Pointer getBase(Value buffer);
  Pointer advance(Pointer pointer, Index count);

  /// Accesses of several lanes must be aligned to their size, or to
  /// `kVectorBytes`. A packed value holds them as memory does.
  Value loadPacked(Pointer pointer, int64_t lanes);
  Value pack(ValueRange lanes);
  Values unpack(Value packed, Type type);
  Values load(Pointer pointer, int64_t lanes);
  Value load(Pointer pointer) { return load(pointer, 1).front(); }
  void store(ValueRange lanes, Pointer pointer);

  Value zero(Type type);
  Value toInteger(Index value, unsigned bits);

protected:
  /// Convert to and from the type that memory holds, which is never i1 or
  /// `index`.
  Value toMemory(Value value);
  Value fromMemory(Value value, Type type);

private:
  Type getMemoryType(Type type);
};

/// Device memory for the launches that are built while this lives.
class Scratch {
public:
  /// The size of a slot, which holds any lane type.
  static constexpr int64_t kSlotBytes = 8;

  /// Allocates `slots` if they are `needed`.
  Scratch(MemoryBuilder &b, Value needed, Index slots);
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  /// Both are null if the slots are never needed.
  Value getBuffer() const { return buffer; }
  Value getAddress() const { return address; }

private:
  MemoryBuilder &b;
  Value buffer, address;
};

/// The memory space that marks the buffers on the device.
Attribute getDeviceSpace(MLIRContext *context);
bool isOnDevice(Type type);

} // namespace mlir::named::nvptx

#endif // NAMED_LIB_CODEGEN_NVPTX_KERNELS_MEMORYBUILDER_H
