// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The part of the CUDA driver API that the runtime uses, as a table that either
// libcuda or the emulator fills. Building it needs no CUDA header.

#ifndef NAMED_RUNTIME_CUDA_CUDADRIVER_H
#define NAMED_RUNTIME_CUDA_CUDADRIVER_H

#include "named/Runtime/Call.h"

namespace mlir::named::runtime::cuda {

using Context = struct OpaqueContext *;
using Module = struct OpaqueModule *;
using Function = struct OpaqueFunction *;
/// A `CUstream` or `cudaStream_t`. Null is the legacy default stream.
using Stream = void *;
/// `CUdeviceptr` is an integer of this size, and is passed in the same way.
using Address = void *;

enum class Result : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  StubLibrary = 34,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  UnsupportedPTXVersion = 222,
  NotFound = 500,
  LaunchFailed = 719,
};

enum class DeviceAttribute : int {
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  MaxSharedBytes = 97
};
enum class FunctionAttribute : int { MaxDynamicSharedBytes = 8 };
enum class JITOption : int { ErrorLog = 5, ErrorLogBytes = 6 };

/// A kernel that wants more must ask through its attribute.
constexpr int64_t kDefaultSharedBytes = int64_t{48} << 10;
constexpr int64_t kMaxBlocks = INT32_MAX;
constexpr int64_t kMaxBlockThreads = 1024;

// ENTRY(member, symbol, parameters). The symbols are those that cuda.h's macros
// give, without the per-thread default stream.
#define NAMED_CUDA_FUNCTIONS(ENTRY)                                            \
  ENTRY(driverGetVersion, cuDriverGetVersion, (int *))                         \
  ENTRY(getErrorString, cuGetErrorString, (Result, const char **))             \
  ENTRY(init, cuInit, (unsigned))                                              \
  ENTRY(deviceGetCount, cuDeviceGetCount, (int *))                             \
  ENTRY(deviceGet, cuDeviceGet, (int *, int))                                  \
  ENTRY(deviceGetName, cuDeviceGetName, (char *, int, int))                    \
  ENTRY(deviceGetAttribute, cuDeviceGetAttribute,                              \
        (int *, DeviceAttribute, int))                                         \
  ENTRY(deviceTotalMem, cuDeviceTotalMem_v2, (size_t *, int))                  \
  ENTRY(primaryCtxRetain, cuDevicePrimaryCtxRetain, (Context *, int))          \
  ENTRY(ctxPushCurrent, cuCtxPushCurrent_v2, (Context))                        \
  ENTRY(ctxPopCurrent, cuCtxPopCurrent_v2, (Context *))                        \
  ENTRY(ctxSynchronize, cuCtxSynchronize, ())                                  \
  ENTRY(streamIsCapturing, cuStreamIsCapturing, (Stream, int *))               \
  ENTRY(streamGetId, cuStreamGetId, (Stream, unsigned long long *))            \
  ENTRY(streamSynchronize, cuStreamSynchronize, (Stream))                      \
  ENTRY(memGetInfo, cuMemGetInfo_v2, (size_t *, size_t *))                     \
  ENTRY(memAlloc, cuMemAlloc_v2, (Address *, size_t))                          \
  ENTRY(memFree, cuMemFree_v2, (Address))                                      \
  ENTRY(memcpyHtoDAsync, cuMemcpyHtoDAsync_v2,                                 \
        (Address, const void *, size_t, Stream))                               \
  ENTRY(memcpyDtoHAsync, cuMemcpyDtoHAsync_v2,                                 \
        (void *, Address, size_t, Stream))                                     \
  ENTRY(memcpyDtoDAsync, cuMemcpyDtoDAsync_v2,                                 \
        (Address, Address, size_t, Stream))                                    \
  ENTRY(memsetD8Async, cuMemsetD8Async,                                        \
        (Address, unsigned char, size_t, Stream))                              \
  ENTRY(memsetD32Async, cuMemsetD32Async, (Address, unsigned, size_t, Stream)) \
  ENTRY(moduleLoadDataEx, cuModuleLoadDataEx,                                  \
        (Module *, const void *, unsigned, JITOption *, void **))              \
  ENTRY(moduleUnload, cuModuleUnload, (Module))                                \
  ENTRY(moduleGetFunction, cuModuleGetFunction,                                \
        (Function *, Module, const char *))                                    \
  ENTRY(funcSetAttribute, cuFuncSetAttribute,                                  \
        (Function, FunctionAttribute, int))                                    \
  ENTRY(launchKernel, cuLaunchKernel,                                          \
        (Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
         unsigned, Stream, void **, void **))

struct Driver {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define NAMED_DECLARE(member, symbol, parameters)                              \
  Result(*member) parameters = nullptr;
  NAMED_CUDA_FUNCTIONS(NAMED_DECLARE)
#undef NAMED_DECLARE
  // NOLINTEND(bugprone-macro-parentheses)

  /// Null in NVIDIA's driver. Tells a checking driver that the pool has lent
  /// out the first `bytes` of a block, or with 0, has taken it back.
  void (*setUsableBytes)(Address block, size_t bytes) = nullptr;

  /// The message for any result but success; `action` follows "cannot".
  Failure check(Result result, const char *action) const {
    if (result == Result::Success)
      return std::nullopt;
    return describe(result, action);
  }
  std::string describe(Result result, const std::string &action) const;

  /// Runs `body`, which returns a `Failure`, with `context` current. Leaves the
  /// thread's own context as it was.
  template <typename Body>
  Failure inContext(Context context, const Body &body) const {
    if (Failure failure = check(ctxPushCurrent(context), "enter the context"))
      return failure;
    Failure failure = body();
    Failure last = check(ctxPopCurrent(&context), "leave the context");
    return failure ? failure : last;
  }
};

/// NVIDIA's driver, loaded on first use and never unloaded.
Failure loadDriver(const Driver *&driver);

/// `12.4` for 12040.
std::string formatVersion(int version);

} // namespace mlir::named::runtime::cuda

#endif // NAMED_RUNTIME_CUDA_CUDADRIVER_H
