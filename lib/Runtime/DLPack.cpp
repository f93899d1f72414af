// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Strides and deleters.

#include "named/Runtime/DLPack.h"

#include "named/Runtime/Memory.h"
#include "named/Runtime/Strides.h"

#include <algorithm>
#include <vector>

using namespace mlir::named;

namespace {

struct ManagedBuffer {
  NamedManagedTensor managed = {};
  void *data = nullptr;
  runtime::DeviceMemory *device = nullptr;
  /// The sizes, then the strides.
  std::vector<int64_t> dims;
};

} // namespace

char *runtime::getData(const NamedTensor &tensor) {
  return static_cast<char *>(tensor.data) + tensor.byte_offset;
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

bool runtime::isAligned(const NamedTensor &tensor) {
  auto address = reinterpret_cast<uintptr_t>(getData(tensor));
  return address % (tensor.dtype.bits / 8) == 0;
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
  // which the next call says.
  if (buffer->device)
    buffer->device->release(buffer->data);
  else
    runtime::release(buffer->data);
  delete buffer;
}

NamedManagedTensor *runtime::manage(void *data, DeviceMemory *device,
                                    NamedDataType dtype, const int64_t *sizes,
                                    size_t rank) {
  auto *buffer =
      new ManagedBuffer{{}, data, device, std::vector<int64_t>(2 * rank)};
  std::copy_n(sizes, rank, buffer->dims.begin());
  int64_t stride = 1;
  for (size_t dim = rank; dim-- > 0;) {
    buffer->dims[rank + dim] = stride;
    stride *= std::max<int64_t>(sizes[dim], 1);
  }
  NamedManagedTensor &managed = buffer->managed;
  managed.version = {1, 0};
  managed.manager_ctx = buffer;
  managed.deleter = deleteManaged;
  NamedTensor &tensor = managed.dl_tensor;
  tensor.data = std::count(sizes, sizes + rank, 0) ? nullptr : data;
  tensor.device = device ? device->location : NamedDevice{NAMED_DEVICE_CPU, 0};
  tensor.ndim = rank;
  tensor.dtype = dtype;
  tensor.shape = buffer->dims.data();
  tensor.strides = tensor.shape + rank;
  return &managed;
}
