// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Calls a function that was compiled for a CUDA device, and what it calls back.

#ifndef NAMED_RUNTIME_CUDA_DEVICECALL_H
#define NAMED_RUNTIME_CUDA_DEVICECALL_H

#include "named/Runtime/CUDA/DeviceProgram.h"

namespace mlir::named::runtime {

/// An argument or result of a device call: contiguous and row-major.
struct DeviceValue {
  enum class Place : uint8_t {
    /// A tensor in host memory, which the call copies to or from the device.
    Host,
    /// A tensor in the memory of the call's device.
    Device,
    /// Not a tensor. It is in host memory, and stays there.
    Scalar,
  };

  Place place = Place::Host;
  /// Set by the call for a result.
  void *data = nullptr;
  /// One for each dim. For a result the caller provides the room.
  int64_t *sizes = nullptr;
  size_t rank = 0;
  size_t elementBytes = 0;
};

/// Queues the work of `entry` on `stream`, which is null or belongs to the
/// device's primary context. The caller has checked dtypes, ranks and sizes.
///
/// Waits only if a tensor is in host memory, or the program reads a value from
/// the device or first uses a constant. Arguments on the device must stay valid
/// until the stream has done the work, and results there are ready after that.
///
/// On success the caller owns the data of each result, and gives it to
/// `Device::release` if it is on the device or else to `release`. On failure
/// all memory of the call is released. Calls may run concurrently.
Failure callOnDevice(EntryPoint entry, DeviceProgram &program, Device &device,
                     cuda::Stream stream, const DeviceValue *arguments,
                     size_t numArguments, DeviceValue *results,
                     size_t numResults);

} // namespace mlir::named::runtime

// In a device call, the buffers of `named_rt_allocate`, `named_rt_release` and
// `named_rt_export` are device memory, and every buffer starts at a multiple of
// 16 bytes. The functions below act in stream order. Each may fail, and `where`
// then starts the message.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// `kernel` is a constant string; `arguments` are as for `cuLaunchKernel`.
void named_rt_launch(const char *kernel, int64_t blocks, int64_t threads,
                     int64_t sharedBytes, void **arguments, const char *where);

/// The most that a launch may give as `sharedBytes`.
int64_t named_rt_shared_bytes();

void named_rt_copy(void *deviceTo, const void *deviceFrom, int64_t bytes,
                   const char *where);
/// Waits for the stream.
void named_rt_read(void *hostTo, const void *deviceFrom, int64_t bytes,
                   const char *where);
/// `hostFrom` is not used after the return.
void named_rt_write(void *deviceTo, const void *hostFrom, int64_t bytes,
                    const char *where);

/// A device copy of a global of the program, which lives as long as that does.
void *named_rt_constant(const void *hostData, int64_t bytes, const char *where);
}
// NOLINTEND(readability-identifier-naming)

#endif // NAMED_RUNTIME_CUDA_DEVICECALL_H
