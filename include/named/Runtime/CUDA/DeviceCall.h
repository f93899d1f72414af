// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Calls a function that was compiled for a CUDA device, and what it calls back.

#ifndef NAMED_RUNTIME_CUDA_DEVICECALL_H
#define NAMED_RUNTIME_CUDA_DEVICECALL_H

#include "named/Runtime/CUDA/DeviceProgram.h"
#include "named/Runtime/LibraryCall.h"

namespace mlir::named::runtime {

/// Queues the work of a checked call on `stream`, which is null or belongs to
/// the device's primary context. Each argument is on the host, or else is a
/// contiguous tensor on `device`. Tensor results are copied to the host unless
/// `resultsOnDevice` is set.
///
/// Waits only if a tensor is in host memory, or the program reads a value from
/// the device or first uses a constant. Arguments on the device must stay valid
/// until the stream has done the work, and results there are ready after that.
Failure callOnDevice(LibraryCall &call, DeviceProgram &program, Device &device,
                     cuda::Stream stream, bool resultsOnDevice);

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
