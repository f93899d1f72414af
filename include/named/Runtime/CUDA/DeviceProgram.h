// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The kernels and constants of a program, on each device that has run it.

#ifndef NAMED_RUNTIME_CUDA_DEVICEPROGRAM_H
#define NAMED_RUNTIME_CUDA_DEVICEPROGRAM_H

#include "named/Runtime/CUDA/Device.h"

#include <memory>
#include <unordered_map>

namespace mlir::named::runtime {

/// A program on one device. Its members may be called from several threads.
class LoadedProgram {
public:
  LoadedProgram(Device &device, const void *image)
      : device(device), driver(device.driver), image(image) {}
  /// Waits for the device, where its kernels may still be queued.
  ~LoadedProgram();

  /// `kernel` must stay at its address as long as the program lives.
  Failure launch(DeviceStream &stream, const char *kernel, int64_t blocks,
                 int64_t threads, int64_t sharedBytes, void **arguments);

  /// The device's copy of `hostData`, ready for use on any stream.
  Failure getConstant(DeviceStream &stream, const void *hostData, size_t bytes,
                      void *&copy);

private:
  struct Kernel {
    cuda::Function function = nullptr;
    int64_t allowedSharedBytes = cuda::kDefaultSharedBytes;
  };

  Failure loadModule();
  Failure prepareKernel(const char *name, int64_t sharedBytes,
                        cuda::Function &function);

  Device &device;
  const cuda::Driver &driver;
  const void *image;

  std::mutex mutex;
  cuda::Module module = nullptr;
  std::unordered_map<const char *, Kernel> kernels;
  std::map<std::pair<const void *, size_t>, void *> constants;
};

/// Touches no driver until it is called. Results outlive it.
class DeviceProgram {
public:
  /// `image` is what the driver loads, such as PTX that ends in a null, and
  /// must outlive this. `capability` is that of its chip: 90 for sm_90.
  DeviceProgram(const void *image, int capability)
      : image(image), capability(capability) {}

  /// Fails if the device is older than the program's chip.
  Failure getOn(Device &device, LoadedProgram *&program);

private:
  const void *image;
  const int capability;

  std::mutex mutex;
  std::map<Device *, std::unique_ptr<LoadedProgram>> loaded;
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_CUDA_DEVICEPROGRAM_H
