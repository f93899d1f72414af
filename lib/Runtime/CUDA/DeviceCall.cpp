// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves arguments and results between host and device around a call.

#include "named/Runtime/CUDA/DeviceCall.h"

#include "named/Runtime/Arguments.h"
#include "named/Runtime/CallState.h"

using namespace mlir::named;
using namespace mlir::named::runtime;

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

/// Points `data` at an aligned buffer on the device. Adds any copy to
/// `temporaries`.
static Failure stage(DeviceStream &stream, const NamedTensor &argument,
                     void *&data, std::vector<void *> &temporaries) {
  const void *given = data;
  bool isOnDevice = !isHost(argument.device);
  if (isOnDevice) {
    stream.noteUse(data);
    if (reinterpret_cast<uintptr_t>(data) % kBufferAlignment == 0)
      return std::nullopt;
  }
  size_t bytes = *countBytes(argument);
  if (Failure failure = stream.allocate(bytes, data))
    return failure;
  temporaries.push_back(data);
  return isOnDevice ? stream.copy(data, given, bytes)
                    : stream.write(data, given, bytes);
}

/// Undoes `stage` for a written argument, whose elements were at `given`.
static Failure unstage(DeviceStream &stream, const NamedTensor &argument,
                       void *given, const void *data) {
  if (data == given || isEmpty(argument))
    return std::nullopt;
  size_t bytes = *countBytes(argument);
  return isHost(argument.device) ? stream.read(given, data, bytes)
                                 : stream.copy(given, data, bytes);
}

/// Gives `result` a host copy of the device's `data`.
static Failure fetch(DeviceStream &stream, NamedManagedTensor &result,
                     const void *data) {
  size_t bytes = *countBytes(result.dl_tensor);
  void *copy = nullptr;
  if (Failure failure = allocateOnHost(bytes, copy))
    return failure;
  attach(result, copy, nullptr);
  return stream.read(copy, data, bytes);
}

static Failure callOnStream(LibraryCall &call, LoadedProgram &program,
                            DeviceStream &stream, bool resultsOnDevice) {
  const NamedFunction &signature = *call.function.signature;
  Failure first;
  std::vector<void *> temporaries;
  std::vector<std::pair<size_t, void *>> written;
  for (size_t i = 0; i < call.numArguments; ++i)
    if (isWritten(signature, i))
      written.emplace_back(i, call.buffers[i].data);
  for (size_t i = 0; i < call.numArguments && !first; ++i)
    if (!signature.arguments[i].is_scalar)
      if (Failure failure = stage(stream, call.arguments[i],
                                  call.buffers[i].data, temporaries))
        first = "argument #" + std::to_string(i) + ": " + *failure;
  Buffer *outputs = call.buffers + call.numArguments;
  if (!first)
    first = DeviceCallState(stream, program)
                .run(call.function.entry, call.buffers, outputs);

  size_t numOutputs = first ? 0 : call.numResults;
  for (size_t i = 0; i < numOutputs; ++i) {
    bool isScalar = signature.results[i].is_scalar;
    if (isScalar || resultsOnDevice) {
      attach(*call.results[i], outputs[i].data,
             isScalar ? nullptr : &stream.getDevice());
      continue;
    }
    temporaries.push_back(outputs[i].data);
    if (!first)
      first = fetch(stream, *call.results[i], outputs[i].data);
  }
  for (auto [index, given] : written)
    if (!first)
      first = unstage(stream, call.arguments[index], given,
                      call.buffers[index].data);
  for (void *buffer : temporaries)
    if (Failure failure = stream.getDevice().release(buffer); !first)
      first = std::move(failure);
  return first;
}

Failure runtime::callOnDevice(LibraryCall &call, DeviceProgram &program,
                              Device &device, cuda::Stream stream,
                              bool resultsOnDevice) {
  LoadedProgram *loaded = nullptr;
  Failure failure = program.getOn(device, loaded);
  if (!failure)
    failure = call.prepare();
  if (!failure)
    failure = DeviceStream::with(device, stream, [&](DeviceStream &on) {
      return callOnStream(call, *loaded, on, resultsOnDevice);
    });
  if (failure)
    call.discardResults();
  else
    call.writeBack();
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
