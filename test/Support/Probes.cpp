// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What capi.py needs beyond the C API: the runtime's counters, streams other
// than the default one, and launches of hand-written kernels.

#include "named-c/Execution.h"
#include "named-c/Tensor.h"
#include "named/Emulator/Emulator.h"
#include "named/Execution/Callable.h"
#include "named/Execution/Target.h"
#include "named/Runtime/CUDA/DeviceProgram.h"
#include "named/Runtime/Memory.h"

#include "mlir/CAPI/Support.h"

using namespace mlir::named;
using runtime::DeviceStream;

static bool report(llvm::Error error, MlirStringCallback onError,
                   void *userData) {
  if (!error)
    return true;
  onError(wrap(llvm::StringRef(toString(std::move(error)))), userData);
  return false;
}

extern "C" {

size_t namedTestCountLiveBuffers() { return runtime::countLiveBuffers(); }

size_t namedTestCountForgottenBuffers() {
  return runtime::countForgottenBuffers();
}

/// Null on failure. Asks nothing of the driver once the device is open.
runtime::Device *namedTestOpenDevice(NamedDevice device,
                                     MlirStringCallback onError,
                                     void *userData) {
  Target target;
  report(Target::open(device).moveInto(target), onError, userData);
  return target.device;
}

size_t namedTestCountDeviceBuffers(runtime::Device *device) {
  return device->countLiveBuffers();
}

size_t namedTestCountLaunches(runtime::Device *device) {
  return device->countLaunches();
}

/// `namedTensorClone` of a contiguous host tensor, on a stream.
bool namedTestUpload(const NamedTensor *tensor, runtime::Device *device,
                     void *stream, NamedManagedTensor **result,
                     MlirStringCallback onError, void *userData) {
  runtime::OwnedTensor copy =
      runtime::createTensor(tensor->dtype, tensor->ndim, tensor->shape);
  size_t bytes = *runtime::countBytes(*tensor);
  auto upload = [&](DeviceStream &on) {
    void *data = nullptr;
    if (runtime::Failure failure = on.allocate(bytes, data))
      return failure;
    runtime::attach(*copy, data, device);
    return on.write(data, tensor->data, bytes);
  };
  if (!report(toError(DeviceStream::with(*device, stream, upload)), onError,
              userData))
    return false;
  *result = copy.release();
  return true;
}

/// `namedExecutableCall`, on a stream.
bool namedTestCallOnStream(NamedExecutable executable, size_t numArguments,
                           const NamedTensor *arguments, size_t numResults,
                           NamedManagedTensor **results, void *stream,
                           uint32_t flags, MlirStringCallback onError,
                           void *userData) {
  const Callable &function =
      **static_cast<std::shared_ptr<const Callable> *>(executable.ptr);
  CallOptions options{/*threads=*/1,
                      (flags & NAMED_CALL_RESULTS_ON_DEVICE) != 0, stream};
  return report(
      function.call({arguments, numArguments}, {results, numResults}, options),
      onError, userData);
}

/// Runs one kernel of `image`, which is PTX, or bitcode for the emulator.
bool namedTestLaunch(runtime::Device *device, MlirStringRef image,
                     const char *kernel, int64_t blocks, int64_t threads,
                     int64_t sharedBytes, void **arguments,
                     MlirStringCallback onError, void *userData) {
  std::string bytes = unwrap(image).str();
  if (device->location.device_type == NAMED_DEVICE_CUDA_EMULATED)
    bytes = emulator::makeImage(bytes);
  runtime::DeviceProgram program(bytes.c_str(), device->getCapability());
  runtime::LoadedProgram *loaded = nullptr;
  runtime::Failure failure = program.getOn(*device, loaded);
  if (!failure)
    failure = DeviceStream::with(*device, nullptr, [&](DeviceStream &on) {
      return loaded->launch(on, kernel, blocks, threads, sharedBytes,
                            arguments);
    });
  return report(toError(failure), onError, userData);
}
}
