// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads modules, kernels and constants on first use.

#include "named/Runtime/CUDA/DeviceProgram.h"

using namespace mlir::named::runtime;
using cuda::Result;

Failure DeviceProgram::getOn(Device &device, LoadedProgram *&program) {
  if (device.getCapability() < capability) {
    std::string chip = "sm_" + std::to_string(device.getCapability());
    return "the program was compiled for sm_" + std::to_string(capability) +
           ", but CUDA device " + std::to_string(device.getOrdinal()) + " (" +
           device.getName() + ") is " + chip + "; compile it for the chip " +
           chip + " or an older one, or use a newer device";
  }
  std::scoped_lock<std::mutex> lock(mutex);
  std::unique_ptr<LoadedProgram> &entry = loaded[&device];
  if (!entry)
    entry = std::make_unique<LoadedProgram>(device, image);
  program = entry.get();
  return std::nullopt;
}

LoadedProgram::~LoadedProgram() {
  if (!module && constants.empty())
    return;
  // This fails if the driver has shut down or the context is broken. In either
  // case there is nothing left to free, and nobody to tell.
  driver.inContext(device.context, [&] {
    Result result = driver.ctxSynchronize();
    for (auto [key, copy] : constants)
      if (result == Result::Success)
        result = driver.memFree(copy);
    if (result == Result::Success && module)
      result = driver.moduleUnload(module);
    return driver.check(result, "unload the program");
  });
}

Failure LoadedProgram::loadModule() {
  char log[4096] = {};
  cuda::JITOption options[] = {cuda::JITOption::ErrorLog,
                               cuda::JITOption::ErrorLogBytes};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's convention.
  void *values[] = {log, reinterpret_cast<void *>(sizeof(log) - 1)};
  cuda::Module created = nullptr;
  Result result = driver.moduleLoadDataEx(&created, image, 2, options, values);
  if (result == Result::Success) {
    module = created;
    return std::nullopt;
  }
  std::string message = driver.describe(result, "load the kernels");
  int version = 0;
  if (result == Result::UnsupportedPTXVersion &&
      driver.driverGetVersion(&version) == Result::Success)
    message += "; the NVIDIA driver is for CUDA " +
               cuda::formatVersion(version) +
               ", which is too old for this PTX: update it, or compile for an "
               "older chip";
  if (result == Result::OutOfMemory)
    message += "; release what other programs hold on the device";
  return *log ? message + "\n" + log : message;
}

Failure LoadedProgram::prepareKernel(const char *name, int64_t sharedBytes,
                                     cuda::Function &function) {
  std::scoped_lock<std::mutex> lock(mutex);
  if (!module)
    if (Failure failure = loadModule())
      return failure;
  Kernel &kernel = kernels[name];
  if (!kernel.function) {
    Result result = driver.moduleGetFunction(&function, module, name);
    if (result != Result::Success)
      return driver.describe(result, "load kernel '" + std::string(name) + "'");
    kernel.function = function;
  }
  function = kernel.function;
  if (sharedBytes <= kernel.allowedSharedBytes)
    return std::nullopt;
  Result result = driver.funcSetAttribute(
      function, cuda::FunctionAttribute::MaxDynamicSharedBytes,
      static_cast<int>(sharedBytes));
  if (result != Result::Success)
    return driver.describe(result, "give kernel '" + std::string(name) + "' " +
                                       std::to_string(sharedBytes) +
                                       " bytes of shared memory") +
           "; compile for this device's chip, sm_" +
           std::to_string(device.getCapability());
  kernel.allowedSharedBytes = sharedBytes;
  return std::nullopt;
}

Failure LoadedProgram::launch(DeviceStream &stream, const char *kernel,
                              int64_t blocks, int64_t threads,
                              int64_t sharedBytes, void **arguments) {
  auto getAction = [&] {
    return "run kernel '" + std::string(kernel) + "' on " +
           std::to_string(blocks) + " block(s) of " + std::to_string(threads) +
           " thread(s)";
  };
  // The driver checks the limits, but would be given only the low 32 bits.
  if (static_cast<uint64_t>(blocks | threads | sharedBytes) > INT32_MAX)
    return "cannot " + getAction() + ": the launch is past CUDA's limits";
  cuda::Function function = nullptr;
  if (Failure failure = prepareKernel(kernel, sharedBytes, function))
    return failure;
  device.launches.fetch_add(1, std::memory_order_relaxed);
  Result result =
      driver.launchKernel(function, blocks, 1, 1, threads, 1, 1, sharedBytes,
                          stream.handle, arguments, nullptr);
  if (result != Result::Success)
    return driver.describe(result, getAction());
  return std::nullopt;
}

Failure LoadedProgram::getConstant(DeviceStream &stream, const void *hostData,
                                   size_t bytes, void *&copy) {
  std::scoped_lock<std::mutex> lock(mutex);
  if (auto found = constants.find({hostData, bytes});
      found != constants.end()) {
    copy = found->second;
    return std::nullopt;
  }
  if (Failure failure = device.pool.allocateUnpooled(bytes ? bytes : 1, copy))
    return failure;
  Failure failure = stream.write(copy, hostData, bytes);
  if (!failure)
    failure = stream.wait();
  if (!failure)
    constants[{hostData, bytes}] = copy;
  else if (Result result = driver.memFree(copy); result != Result::Success)
    *failure += "\n" + driver.describe(result, "free device memory");
  return failure;
}
