// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves arguments and results between host and device around a call.

#include "named/Runtime/CUDA/DeviceCall.h"

#include "named/Runtime/CallState.h"
#include "named/Runtime/Memory.h"

#include <utility>

using namespace mlir::named;
using namespace mlir::named::runtime;
using Place = DeviceValue::Place;

/// What kernels assume of every buffer, for their widest accesses.
constexpr uintptr_t kBufferAlignment = 16;

namespace {

struct DeviceCallState final : CallState {
  DeviceCallState(DeviceStream &stream, LoadedProgram &program)
      : stream(stream), program(program) {}

  Failure allocateBuffer(size_t bytes, void *&buffer) override {
    return stream.allocate(bytes, buffer);
  }
  Failure releaseBuffer(void *buffer) override {
    return stream.getDevice().release(buffer);
  }
  Failure copyBuffer(void *to, const void *from, size_t bytes) override {
    return stream.copy(to, from, bytes);
  }
  bool isOnDevice() const override { return true; }
  Failure readBuffer(void *hostTo, const void *from, size_t bytes) override {
    return stream.read(hostTo, from, bytes);
  }
  Failure writeBuffer(void *to, const void *hostFrom, size_t bytes) override {
    return stream.write(to, hostFrom, bytes);
  }

  static DeviceCallState &get() {
    return static_cast<DeviceCallState &>(getCurrent());
  }

  DeviceStream &stream;
  LoadedProgram &program;
};

} // namespace

static size_t countBytes(const DeviceValue &value) {
  size_t bytes = value.elementBytes;
  for (size_t dim = 0; dim < value.rank; ++dim)
    bytes *= value.sizes[dim];
  return bytes;
}

/// Points `data` at what compiled code can use, and adds any copy to `copies`.
static Failure stage(DeviceStream &stream, const DeviceValue &argument,
                     void *&data, std::vector<void *> &copies) {
  data = argument.data;
  if (argument.place == Place::Scalar)
    return std::nullopt;
  if (argument.place == Place::Device) {
    stream.noteUse(data);
    if (reinterpret_cast<uintptr_t>(data) % kBufferAlignment == 0)
      return std::nullopt;
  }
  size_t bytes = countBytes(argument);
  if (Failure failure = stream.allocate(bytes, data))
    return failure;
  copies.push_back(data);
  return argument.place == Place::Device
             ? stream.copy(data, argument.data, bytes)
             : stream.write(data, argument.data, bytes);
}

/// Moves the device data of `result` to `copies`, and gives it host data.
static Failure fetch(DeviceStream &stream, DeviceValue &result,
                     std::vector<void *> &copies) {
  size_t bytes = countBytes(result);
  copies.push_back(std::exchange(result.data, nullptr));
  if (Failure failure = allocateOnHost(bytes, result.data))
    return failure;
  return stream.read(result.data, copies.back(), bytes);
}

static Failure callOnStream(EntryPoint entry, LoadedProgram &program,
                            DeviceStream &stream, const DeviceValue *arguments,
                            size_t numArguments, DeviceValue *results,
                            size_t numResults) {
  Failure first;
  std::vector<void *> copies;
  std::vector<Buffer> buffers(numArguments + numResults);
  for (size_t i = 0; i < numArguments && !first; ++i) {
    buffers[i].sizes = arguments[i].sizes;
    if (Failure failure = stage(stream, arguments[i], buffers[i].data, copies))
      first = "argument #" + std::to_string(i) + ": " + *failure;
  }
  Buffer *outputs = buffers.data() + numArguments;
  for (size_t i = 0; i < numResults; ++i)
    outputs[i].sizes = results[i].sizes;
  if (!first)
    first =
        DeviceCallState(stream, program).run(entry, buffers.data(), outputs);

  bool ran = !first;
  for (size_t i = 0; i < numResults; ++i) {
    results[i].data = ran ? outputs[i].data : nullptr;
    if (!ran || results[i].place != Place::Host)
      continue;
    if (first)
      copies.push_back(std::exchange(results[i].data, nullptr));
    else
      first = fetch(stream, results[i], copies);
  }
  for (void *copy : copies)
    if (Failure failure = stream.getDevice().release(copy); !first)
      first = std::move(failure);
  return first;
}

Failure runtime::callOnDevice(EntryPoint entry, DeviceProgram &program,
                              Device &device, cuda::Stream stream,
                              const DeviceValue *arguments, size_t numArguments,
                              DeviceValue *results, size_t numResults) {
  for (size_t i = 0; i < numResults; ++i)
    results[i].data = nullptr;
  LoadedProgram *loaded = nullptr;
  if (Failure failure = program.getOn(device, loaded))
    return failure;
  Failure failure = DeviceStream::with(device, stream, [&](DeviceStream &on) {
    return callOnStream(entry, *loaded, on, arguments, numArguments, results,
                        numResults);
  });
  for (size_t i = 0; failure && i < numResults; ++i) {
    void *data = std::exchange(results[i].data, nullptr);
    if (results[i].place != Place::Device)
      release(data);
    else if (Failure next = data ? device.release(data) : std::nullopt)
      *failure += "\n" + *next;
  }
  return failure;
}

void named_rt_launch(const char *kernel, int64_t blocks, int64_t threads,
                     int64_t sharedBytes, void **arguments, const char *where) {
  DeviceCallState &call = DeviceCallState::get();
  call.report(where, call.program.launch(call.stream, kernel, blocks, threads,
                                         sharedBytes, arguments));
}

int64_t named_rt_shared_bytes() {
  return DeviceCallState::get().stream.getDevice().getSharedBytes();
}

void named_rt_copy(void *deviceTo, const void *deviceFrom, int64_t bytes,
                   const char *where) {
  DeviceCallState &call = DeviceCallState::get();
  call.report(where, call.stream.copy(deviceTo, deviceFrom, bytes));
}

void named_rt_read(void *hostTo, const void *deviceFrom, int64_t bytes,
                   const char *where) {
  DeviceCallState &call = DeviceCallState::get();
  call.report(where, call.stream.read(hostTo, deviceFrom, bytes));
}

void named_rt_write(void *deviceTo, const void *hostFrom, int64_t bytes,
                    const char *where) {
  DeviceCallState &call = DeviceCallState::get();
  call.report(where, call.stream.write(deviceTo, hostFrom, bytes));
}

void *named_rt_constant(const void *hostData, int64_t bytes,
                        const char *where) {
  DeviceCallState &call = DeviceCallState::get();
  void *copy = nullptr;
  bool failed = call.report(
      where, call.program.getConstant(call.stream, hostData, bytes, copy));
  return failed ? nullptr : copy;
}
