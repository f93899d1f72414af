// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From any DLPack tensor to a contiguous buffer, and from a buffer to a managed
// tensor.

#ifndef NAMED_RUNTIME_DLPACK_H
#define NAMED_RUNTIME_DLPACK_H

#include "named/Runtime/Call.h"
#include "named/Runtime/Library.h"

namespace mlir::named::runtime {

/// The allocator of a device's buffers.
class DeviceMemory {
public:
  explicit DeviceMemory(NamedDevice location) : location(location) {}
  virtual ~DeviceMemory() = default;
  virtual Failure release(void *buffer) = 0;

  const NamedDevice location;
};

// These take a tensor whose rank, dtype and sizes have been checked.

/// The address of the first element.
char *getData(const NamedTensor &tensor);

/// Whether the elements lie in row-major order with no gaps.
bool isContiguous(const NamedTensor &tensor);

/// Whether the address is a multiple of the size of an element.
bool isAligned(const NamedTensor &tensor);

/// Copies the elements of a host tensor that is not empty, in row-major order.
void gather(const NamedTensor &tensor, void *to);

/// Takes ownership of contiguous `data`, which is in the memory of `device`, or
/// of the host if that is null.
NamedManagedTensor *manage(void *data, DeviceMemory *device,
                           NamedDataType dtype, const int64_t *sizes,
                           size_t rank);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_DLPACK_H
