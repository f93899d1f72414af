// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Opens devices, and copies to, from and on them.

#include "named/Runtime/CUDA/Device.h"

#include <cstring>

using namespace mlir::named::runtime;
using cuda::Result;

/// Up to this, the bytes of a write travel as operands of the queued commands.
constexpr size_t kMaxImmediateBytes = 32;

static Failure checkOrdinal(const cuda::Driver &driver, int ordinal) {
  int count = 0;
  Result result = driver.init(0);
  if (result == Result::Success)
    result = driver.deviceGetCount(&count);
  if (result != Result::Success && result != Result::NoDevice)
    return driver.describe(result, "start the NVIDIA driver") +
           "; check that nvidia-smi works, or use the target 'cpu'";
  if (count == 0)
    return "the NVIDIA driver found no CUDA device; check that nvidia-smi "
           "lists one and that CUDA_VISIBLE_DEVICES does not hide it, or use "
           "the "
           "target 'cpu'";
  if (ordinal < 0 || ordinal >= count)
    return "there is no CUDA device " + std::to_string(ordinal) +
           "; choose one from 0 to " + std::to_string(count - 1);
  return std::nullopt;
}

Failure Device::open(const cuda::Driver &driver, int ordinal,
                     NamedDevice location, Device *&device) {
  // Never destroyed, since buffers may be released during exit.
  static auto &mutex = *new std::mutex;
  static auto &devices =
      *new std::map<std::pair<const cuda::Driver *, int>, Device *>;
  std::scoped_lock<std::mutex> lock(mutex);
  if (auto found = devices.find({&driver, ordinal}); found != devices.end()) {
    device = found->second;
    return std::nullopt;
  }
  if (Failure failure = checkOrdinal(driver, ordinal))
    return failure;

  Result result = Result::Success;
  auto ask = [&](auto function, auto... arguments) {
    if (result == Result::Success)
      result = function(arguments...);
  };
  int handle = 0;
  int major = 0;
  int minor = 0;
  int shared = 0;
  char name[256] = {};
  size_t totalBytes = 0;
  cuda::Context context = nullptr;
  using Attribute = cuda::DeviceAttribute;
  ask(driver.deviceGet, &handle, ordinal);
  ask(driver.deviceGetName, name, int{sizeof(name) - 1}, handle);
  ask(driver.deviceGetAttribute, &major, Attribute::CapabilityMajor, handle);
  ask(driver.deviceGetAttribute, &minor, Attribute::CapabilityMinor, handle);
  ask(driver.deviceGetAttribute, &shared, Attribute::MaxSharedBytes, handle);
  ask(driver.deviceTotalMem, &totalBytes, handle);
  ask(driver.primaryCtxRetain, &context, handle);
  if (result != Result::Success)
    return driver.describe(result,
                           "open CUDA device " + std::to_string(ordinal));
  device = devices[{&driver, ordinal}] =
      new Device(driver, ordinal, location, name, 10 * major + minor, shared,
                 context, totalBytes);
  return std::nullopt;
}

Failure Device::open(int ordinal, Device *&device) {
  const cuda::Driver *driver = nullptr;
  if (Failure failure = cuda::loadDriver(driver))
    return failure;
  return open(*driver, ordinal, {NAMED_DEVICE_CUDA, ordinal}, device);
}

Failure DeviceStream::identify() {
  int capturing = 0;
  if (Failure failure = driver.check(
          driver.streamIsCapturing(handle, &capturing), "use the stream"))
    return failure;
  // A replay would use buffers that the pool has since lent to others.
  if (capturing)
    return "cannot be captured in a CUDA graph; make the call outside the "
           "capture";
  return driver.check(driver.streamGetId(handle, &id), "use the stream");
}

Failure DeviceStream::wait() {
  return driver.check(driver.streamSynchronize(handle),
                      "finish the stream's work");
}

Failure DeviceStream::copy(void *deviceTo, const void *deviceFrom,
                           size_t bytes) {
  if (bytes == 0)
    return std::nullopt;
  return driver.check(driver.memcpyDtoDAsync(deviceTo,
                                             const_cast<void *>(deviceFrom),
                                             bytes, handle),
                      "copy on the device");
}

Failure DeviceStream::read(void *hostTo, const void *deviceFrom, size_t bytes) {
  if (bytes == 0)
    return std::nullopt;
  if (Failure failure = driver.check(
          driver.memcpyDtoHAsync(hostTo, const_cast<void *>(deviceFrom), bytes,
                                 handle),
          "copy from the device"))
    return failure;
  return wait();
}

Failure DeviceStream::write(void *deviceTo, const void *hostFrom,
                            size_t bytes) {
  const char *action = "copy to the device";
  if (bytes > kMaxImmediateBytes) {
    // The driver may read the source at any time until the copy is done.
    if (Failure failure = driver.check(
            driver.memcpyHtoDAsync(deviceTo, hostFrom, bytes, handle), action))
      return failure;
    return wait();
  }
  bool inWords = (reinterpret_cast<uintptr_t>(deviceTo) | bytes) % 4 == 0;
  const auto *from = static_cast<const unsigned char *>(hostFrom);
  for (size_t offset = 0; offset < bytes; offset += inWords ? 4 : 1) {
    char *to = static_cast<char *>(deviceTo) + offset;
    unsigned word = 0;
    if (inWords)
      std::memcpy(&word, from + offset, 4);
    Result result = inWords ? driver.memsetD32Async(to, word, 1, handle)
                            : driver.memsetD8Async(to, from[offset], 1, handle);
    if (Failure failure = driver.check(result, action))
      return failure;
  }
  return std::nullopt;
}
