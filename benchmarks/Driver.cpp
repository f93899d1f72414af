// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// C functions over the JIT for driver.py, so that benchmarks and tests can call
// compiled code and NumPy in one process. Not installed, and not a stable API.

#include "named/Emulator/Emulator.h"
#include "named/Execution/Executable.h"
#include "named/Runtime/CUDA/DeviceProgram.h"
#include "named/Runtime/Memory.h"

using namespace mlir;
using namespace mlir::named;

using Results = std::vector<Array>;

/// Mirrors `_View` in driver.py.
struct DriverView {
  int64_t kind;
  int64_t elementBytes;
  int64_t rank;
  const int64_t *sizes;
  const void *data;
  runtime::Device *device;
};

static thread_local std::string message;

template <typename T>
static T *takeOrReport(llvm::Expected<T> value) {
  if (value)
    return new T(std::move(*value));
  message = toString(value.takeError());
  return nullptr;
}

static ArrayView convert(const DriverView &view) {
  return {{static_cast<DType::Kind>(view.kind),
           static_cast<unsigned>(view.elementBytes)},
          ArrayRef(view.sizes, view.rank),
          view.data,
          view.device};
}

static Results *describe(Results *results, DriverView *views) {
  if (!results)
    return nullptr;
  for (const Array &result : *results) {
    ArrayView view = result.getView();
    *views++ = {static_cast<int64_t>(view.dtype.kind),
                view.dtype.bytes,
                static_cast<int64_t>(view.sizes.size()),
                view.sizes.data(),
                view.data,
                view.device};
  }
  return results;
}

extern "C" {

/// Why this thread's last function returned null.
const char *driverGetMessage() { return message.c_str(); }

Target *driverOpenTarget(const char *name, const char *chip) {
  llvm::Expected<Target::Kind> kind = Target::parseKind(name);
  return takeOrReport<Target>(kind ? Target::open(*kind, chip)
                                   : kind.takeError());
}

void driverFreeTarget(Target *target) { delete target; }

runtime::Device *driverGetDevice(const Target *target) {
  return target->device;
}

size_t driverCountLaunches(runtime::Device *device) {
  return device->countLaunches();
}

size_t driverCountDeviceBuffers(runtime::Device *device) {
  return device->countLiveBuffers();
}

Executable *driverCompile(const char *text, const char *entry,
                          const Target *target, bool optimize,
                          const int64_t *cpu, bool remarks, bool tf32,
                          int64_t multiprocessors) {
  llvm::Expected<Source> source =
      checkSource(llvm::MemoryBuffer::getMemBufferCopy(text, "<text>"),
                  getCompilerRegistry());
  message = toString(source.takeError());
  if (!source)
    return nullptr;
  llvm::raw_string_ostream diagnostics(message);
  CompileOptions options;
  options.optimize = optimize;
  options.target = {cpu[0], cpu[1], cpu[2], cpu[3]};
  options.gpu.tf32 = tf32;
  options.gpu.multiprocessors = multiprocessors;
  options.remarks = remarks;
  FailureOr<Executable> executable = Executable::compile(
      std::move(*source), entry, *target, options, diagnostics);
  return failed(executable) ? nullptr : new Executable(std::move(*executable));
}

void driverFreeExecutable(Executable *executable) { delete executable; }

size_t driverCountResults(const Executable *executable) {
  return executable->getInfo().results.size();
}

/// Fills `views` with the results, which live until `driverFreeResults`.
Results *driverCall(const Executable *executable, const DriverView *arguments,
                    size_t count, DriverView *views, unsigned threads,
                    void *stream, bool resultsOnDevice) {
  SmallVector<ArrayView, 8> arrays;
  for (const DriverView &view : ArrayRef(arguments, count))
    arrays.push_back(convert(view));
  Results *results = takeOrReport(
      executable->call(arrays, {threads, stream, resultsOnDevice}));
  return describe(results, views);
}

/// As `Array::transfer`, with the result as from `driverCall`.
Results *driverTransfer(const DriverView *from, runtime::Device *device,
                        void *stream, DriverView *to) {
  llvm::Expected<Array> copy = Array::transfer(convert(*from), device, stream);
  if (!copy) {
    message = toString(copy.takeError());
    return nullptr;
  }
  auto *results = new Results;
  results->push_back(std::move(*copy));
  return describe(results, to);
}

/// Runs one kernel of `image`, which is PTX or for the emulator bitcode.
bool driverLaunch(const Target *target, const char *image, size_t imageBytes,
                  const char *kernel, int64_t blocks, int64_t threads,
                  int64_t sharedBytes, void **arguments) {
  std::string bytes(image, imageBytes);
  if (target->kind == Target::Kind::CUDAEmulated)
    bytes = emulator::makeImage(bytes);
  runtime::DeviceProgram program(bytes.c_str(), target->capability);
  runtime::LoadedProgram *loaded = nullptr;
  runtime::Failure failure = program.getOn(*target->device, loaded);
  auto launch = [&](runtime::DeviceStream &on) {
    return loaded->launch(on, kernel, blocks, threads, sharedBytes, arguments);
  };
  if (!failure)
    failure = runtime::DeviceStream::with(*target->device, nullptr, launch);
  message = failure.value_or("");
  return !failure;
}

void driverFreeResults(Results *results) { delete results; }

void *driverAllocateArgument(size_t bytes) {
  return runtime::allocateArgument(bytes);
}

void driverRelease(void *buffer) { runtime::release(buffer); }

size_t driverCountLiveBuffers() { return runtime::countLiveBuffers(); }

size_t driverCountForgottenBuffers() {
  return runtime::countForgottenBuffers();
}
}
