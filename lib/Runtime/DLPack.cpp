// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Measures, allocates and frees DLPack tensors.

#include "named/Runtime/DLPack.h"

#include "named/Runtime/Memory.h"
#include "named/Runtime/Strides.h"

using namespace mlir::named;
using namespace mlir::named::runtime;

namespace {

/// The sizes and the strides follow it, in the same allocation.
struct ManagedBuffer {
  NamedManagedTensor managed = {};
  void *data = nullptr;
  DeviceMemory *device = nullptr;
};

} // namespace

bool runtime::isSupported(NamedDataType dtype) {
  unsigned bits = dtype.bits;
  if (dtype.lanes != 1 || (bits != 8 && bits != 16 && bits != 32 && bits != 64))
    return false;
  return dtype.code == NAMED_INT || dtype.code == NAMED_UINT ||
         (dtype.code == NAMED_FLOAT && bits > 8) ||
         (dtype.code == NAMED_BFLOAT && bits == 16) ||
         (dtype.code == NAMED_BOOL && bits == 8);
}

std::optional<int64_t> runtime::countBytes(const NamedTensor &tensor) {
  // As in NumPy, a size of 0 does not excuse an overflow of the others.
  int64_t bytes = tensor.dtype.bits / 8;
  bool hasZero = false;
  for (int32_t dim = 0; dim < tensor.ndim; ++dim) {
    int64_t size = tensor.shape[dim];
    if (size == 0)
      hasZero = true;
    else if (size < 0 || __builtin_mul_overflow(bytes, size, &bytes))
      return std::nullopt;
  }
  return hasZero ? 0 : bytes;
}

bool runtime::isContiguous(const NamedTensor &tensor) {
  int64_t elements = 1;
  for (int32_t dim = tensor.ndim; tensor.strides && dim-- > 0;) {
    if (tensor.shape[dim] != 1 && tensor.strides[dim] != elements)
      return false;
    elements *= tensor.shape[dim];
  }
  return true;
}

std::optional<Extent> runtime::findExtent(const NamedTensor &tensor) {
  if (isEmpty(tensor))
    return Extent();
  int64_t elementBytes = tensor.dtype.bits / 8;
  // Relative to the first element.
  int64_t begin = 0;
  int64_t end = tensor.strides ? elementBytes : *countBytes(tensor);
  for (int32_t dim = 0; tensor.strides && dim < tensor.ndim; ++dim) {
    int64_t reach = 0;
    int64_t &bound = tensor.strides[dim] < 0 ? begin : end;
    if (__builtin_mul_overflow((tensor.shape[dim] - 1) * elementBytes,
                               tensor.strides[dim], &reach) ||
        __builtin_add_overflow(bound, reach, &bound))
      return std::nullopt;
  }
  auto first = reinterpret_cast<uintptr_t>(getData(tensor));
  Extent extent{first + begin, first + end};
  if (extent.begin > first || extent.end <= first)
    return std::nullopt;
  return extent;
}

void runtime::gather(const NamedTensor &tensor, void *to) {
  NamedTensor target = tensor;
  target.data = to;
  target.strides = nullptr;
  target.byte_offset = 0;
  CopyPlan(target, tensor).runOnHost();
}

static void deleteManaged(NamedManagedTensor *managed) {
  auto *buffer = static_cast<ManagedBuffer *>(managed->manager_ctx);
  // DLPack has no way to report a failure. It means that the context is broken,
  // which the next call reports.
  if (buffer->device)
    buffer->device->release(buffer->data);
  else
    release(buffer->data);
  operator delete(buffer);
}

OwnedTensor runtime::createTensor(NamedDataType dtype, int32_t rank,
                                  const int64_t *sizes) {
  auto *buffer =
      new (operator new(sizeof(ManagedBuffer) + 2 * sizeof(int64_t) * rank))
          ManagedBuffer;
  auto *shape = reinterpret_cast<int64_t *>(buffer + 1);
  if (sizes)
    std::copy_n(sizes, rank, shape);
  buffer->managed = {{1, 0},
                     buffer,
                     deleteManaged,
                     /*flags=*/0,
                     {nullptr, kHost, rank, dtype, shape, shape + rank, 0}};
  return OwnedTensor(&buffer->managed);
}

void runtime::attach(NamedManagedTensor &tensor, void *data,
                     DeviceMemory *device) {
  auto &buffer = *static_cast<ManagedBuffer *>(tensor.manager_ctx);
  buffer.data = data;
  buffer.device = device;
  NamedTensor &view = tensor.dl_tensor;
  view.data = data;
  view.device = device ? device->location : kHost;
  int64_t stride = 1;
  for (int32_t dim = view.ndim; dim-- > 0;) {
    view.strides[dim] = stride;
    if (view.shape[dim] == 0)
      view.data = nullptr;
    else
      stride *= view.shape[dim];
  }
}

Failure runtime::allocateLike(const NamedTensor &model, OwnedTensor &tensor) {
  std::optional<int64_t> bytes = countBytes(model);
  if (!bytes)
    return "failed allocation: the product of the sizes overflows";
  void *data = allocateArgument(*bytes);
  if (!data)
    return describeFailedAllocation(*bytes);
  tensor = createTensor(model.dtype, model.ndim, model.shape);
  attach(*tensor, data, nullptr);
  return std::nullopt;
}
