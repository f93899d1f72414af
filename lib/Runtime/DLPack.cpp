// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Strides and deleters.

#include "Runtime/DLPack.h"

#include "Runtime/Device.h"
#include "Runtime/Memory.h"

#include <algorithm>
#include <cstring>
#include <vector>

using namespace mlir::named;

namespace {

struct ManagedBuffer {
  NamedManagedTensor managed = {};
  void *data = nullptr;
  runtime::Device *device = nullptr;
  /// The sizes, then the strides.
  std::vector<int64_t> dims;
};

} // namespace

char *runtime::getData(const NamedTensor &tensor) {
  return static_cast<char *>(tensor.data) + tensor.byte_offset;
}

/// The first of the trailing dims that are contiguous, and their elements.
static std::pair<int32_t, int64_t> findRun(const NamedTensor &tensor) {
  int32_t first = tensor.ndim;
  int64_t elements = 1;
  while (first > 0 && (!tensor.strides || tensor.shape[first - 1] == 1 ||
                       tensor.strides[first - 1] == elements))
    elements *= tensor.shape[--first];
  return {first, elements};
}

bool runtime::isContiguous(const NamedTensor &tensor) {
  return findRun(tensor).first == 0;
}

/// `Bytes` is `bytes` where that is small, so that each copy is one move.
template <size_t Bytes>
static void copyRuns(char *to, const char *from, int64_t count, int64_t step,
                     size_t bytes) {
  for (int64_t index = 0; index < count; ++index)
    std::memcpy(to + index * bytes, from + index * step, Bytes ? Bytes : bytes);
}

void runtime::gather(const NamedTensor &tensor, void *to) {
  auto [outer, elements] = findRun(tensor);
  int64_t elementBytes = tensor.dtype.bits / 8;
  size_t bytes = elements * elementBytes;
  if (outer == 0) {
    std::memcpy(to, getData(tensor), bytes);
    return;
  }
  auto *copy = bytes == 1   ? copyRuns<1>
               : bytes == 2 ? copyRuns<2>
               : bytes == 4 ? copyRuns<4>
               : bytes == 8 ? copyRuns<8>
                            : copyRuns<0>;
  int32_t last = outer - 1;
  std::vector<int64_t> index(last);
  char *next = static_cast<char *>(to);
  while (true) {
    int64_t offset = 0;
    for (int32_t dim = 0; dim < last; ++dim)
      offset += index[dim] * tensor.strides[dim];
    copy(next, getData(tensor) + offset * elementBytes, tensor.shape[last],
         tensor.strides[last] * elementBytes, bytes);
    next += tensor.shape[last] * bytes;
    int32_t dim = last - 1;
    for (; dim >= 0 && ++index[dim] == tensor.shape[dim]; --dim)
      index[dim] = 0;
    if (dim < 0)
      return;
  }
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

NamedManagedTensor *runtime::manage(void *data, Device *device,
                                    const NamedValue &value,
                                    const int64_t *sizes) {
  size_t rank = value.ndim;
  auto *buffer = new ManagedBuffer{{}, data, device, {sizes, sizes + rank}};
  buffer->dims.resize(2 * rank);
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
  tensor.device = device ? NamedDevice{NAMED_DEVICE_CUDA, device->getOrdinal()}
                         : NamedDevice{NAMED_DEVICE_CPU, 0};
  tensor.ndim = value.ndim;
  tensor.dtype = value.dtype;
  tensor.shape = buffer->dims.data();
  tensor.strides = tensor.shape + rank;
  return &managed;
}
