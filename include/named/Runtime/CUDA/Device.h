// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A CUDA device, and work in the order of one of its streams.

#ifndef NAMED_RUNTIME_CUDA_DEVICE_H
#define NAMED_RUNTIME_CUDA_DEVICE_H

#include "named/Runtime/CUDA/DevicePool.h"
#include "named/Runtime/DLPack.h"

#include <atomic>

namespace mlir::named::runtime {

/// Works in the device's primary context, as the CUDA runtime and PyTorch do.
/// Lives as long as the process, and may be used from several threads.
class Device final : public DeviceMemory {
public:
  /// Gives the same object for the same driver and ordinal. Tensors in its
  /// memory have the DLPack device `location`.
  static Failure open(const cuda::Driver &driver, int ordinal,
                      NamedDevice location, Device *&device);
  /// With NVIDIA's driver.
  static Failure open(int ordinal, Device *&device);

  const cuda::Driver &getDriver() const { return driver; }
  int getOrdinal() const { return ordinal; }
  const std::string &getName() const { return name; }
  /// 90 for sm_90.
  int getCapability() const { return capability; }
  /// The most shared memory that one block may ask for.
  int getSharedBytes() const { return sharedBytes; }

  /// Takes back a buffer from `DeviceStream::allocate` or a result of
  /// `callOnDevice`, on any thread. Work that uses it may still be queued: on
  /// its own stream, or by `callOnDevice` on any. Other work must have
  /// finished.
  Failure release(void *buffer) override { return pool.release(buffer); }

  /// Gives the memory that is kept for reuse back to the driver.
  Failure releaseCached() { return pool.releaseCached(); }

  /// Programs' constants are not among them.
  size_t countLiveBuffers() { return pool.countLiveBuffers(); }
  uint64_t countLaunches() const { return launches; }

private:
  friend class DeviceStream;
  friend class LoadedProgram;

  Device(const cuda::Driver &driver, int ordinal, NamedDevice location,
         std::string name, int capability, int sharedBytes,
         cuda::Context context, size_t totalBytes)
      : DeviceMemory(location), driver(driver), ordinal(ordinal),
        name(std::move(name)), capability(capability), sharedBytes(sharedBytes),
        context(context),
        pool(driver, context, /*maxCachedBytes=*/totalBytes / 8) {}

  const cuda::Driver &driver;
  const int ordinal;
  const std::string name;
  const int capability;
  const int sharedBytes;
  const cuda::Context context;
  DevicePool pool;
  std::atomic<uint64_t> launches = 0;
};

/// A caller's stream, while its device's context is current on this thread.
class DeviceStream {
public:
  /// Calls `body(DeviceStream &)`, which returns a `Failure`.
  template <typename Body>
  static Failure with(Device &device, cuda::Stream handle, const Body &body) {
    return device.driver.inContext(device.context, [&]() -> Failure {
      DeviceStream stream(device, handle);
      if (Failure failure = stream.identify())
        return failure;
      return body(stream);
    });
  }

  Device &getDevice() const { return device; }

  /// Uninitialised, aligned to 256 bytes, and distinct even if `bytes` is 0.
  Failure allocate(size_t bytes, void *&buffer) {
    return device.pool.allocate(bytes, id, buffer);
  }

  /// Tells the pool that work on this stream uses `data`, whoever owns it.
  void noteUse(const void *data) { device.pool.noteUse(data, id); }

  Failure copy(void *deviceTo, const void *deviceFrom, size_t bytes);
  /// Waits for the stream, unless there is nothing to read.
  Failure read(void *hostTo, const void *deviceFrom, size_t bytes);
  /// `hostFrom` is not used after the return. Waits unless `bytes` are few.
  Failure write(void *deviceTo, const void *hostFrom, size_t bytes);
  Failure wait();
  /// For every stream of the device.
  Failure waitForDevice() { return device.pool.waitForDevice(); }

private:
  friend class LoadedProgram;

  DeviceStream(Device &device, cuda::Stream handle)
      : device(device), driver(device.driver), handle(handle) {}

  Failure identify();

  Device &device;
  const cuda::Driver &driver;
  cuda::Stream handle;
  DevicePool::StreamID id = 0;
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_CUDA_DEVICE_H
