// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The layout and the ownership of DLPack tensors.

#ifndef NAMED_RUNTIME_DLPACK_H
#define NAMED_RUNTIME_DLPACK_H

#include "named/Runtime/Call.h"
#include "named/Runtime/Library.h"

#include <algorithm>
#include <memory>

namespace mlir::named::runtime {

constexpr NamedDevice kHost = {NAMED_DEVICE_CPU, 0};

/// Whether the host can address the memory of `device`.
inline bool isHost(NamedDevice device) {
  return device.device_type == NAMED_DEVICE_CPU ||
         device.device_type == NAMED_DEVICE_CUDA_HOST;
}

/// Whether compiled code can take and return elements of this type.
bool isSupported(NamedDataType dtype);

/// Returns nothing if a size is negative or their product overflows.
std::optional<int64_t> countBytes(const NamedTensor &tensor);

// These take a tensor whose rank, dtype and sizes have been checked.

inline bool isEmpty(const NamedTensor &tensor) {
  return std::count(tensor.shape, tensor.shape + tensor.ndim, 0) > 0;
}

/// The address of the first element.
inline char *getData(const NamedTensor &tensor) {
  return static_cast<char *>(tensor.data) + tensor.byte_offset;
}

/// Whether the elements lie in row-major order with no gaps.
bool isContiguous(const NamedTensor &tensor);

/// The addresses from a tensor's lowest byte to past its highest.
struct Extent {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool isEmpty() const { return begin == end; }
};

/// Returns nothing if the strides reach beyond the address space.
std::optional<Extent> findExtent(const NamedTensor &tensor);

/// Copies the elements of a host tensor that is not empty, in row-major order.
void gather(const NamedTensor &tensor, void *to);

/// The allocator of a device's buffers.
class DeviceMemory {
public:
  explicit DeviceMemory(NamedDevice location) : location(location) {}
  virtual ~DeviceMemory() = default;
  virtual Failure release(void *buffer) = 0;

  const NamedDevice location;
};

struct DeleteTensor {
  void operator()(NamedManagedTensor *tensor) const { tensor->deleter(tensor); }
};
using OwnedTensor = std::unique_ptr<NamedManagedTensor, DeleteTensor>;

/// A tensor with no data yet. Its sizes are copied from `sizes`, if that is
/// given.
OwnedTensor createTensor(NamedDataType dtype, int32_t rank,
                         const int64_t *sizes = nullptr);

/// Gives a tensor from `createTensor`, whose sizes are set, ownership of
/// contiguous `data`. That is on `device`, or on the host if that is null.
void attach(NamedManagedTensor &tensor, void *data, DeviceMemory *device);

/// Sets `tensor` to an uninitialised host tensor with the dtype and sizes of
/// `model`.
Failure allocateLike(const NamedTensor &model, OwnedTensor &tensor);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_DLPACK_H
