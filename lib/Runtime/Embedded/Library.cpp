// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One call of a compiled library: checks, copies of arguments, and results.

#include "named/Runtime/Library.h"

#include "named/Runtime/Arguments.h"
#include "named/Runtime/BFloat16.h"
#include "named/Runtime/CUDA/DeviceCall.h"
#include "named/Runtime/CallState.h"
#include "named/Runtime/DLPack.h"
#include "named/Runtime/Environment.h"
#include "named/Runtime/Instructions.h"
#include "named/Runtime/Memory.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <set>

namespace mlir::named::runtime {

/// A constant that AOT/CHeader.cpp lays out field by field. Each library
/// holds one, and a copy of the runtime that is private to it.
struct Library {
  const NamedFunction *function;
  EntryPoint entry;
  /// Starts a message: `FILE:LINE:COL: `, or nothing.
  const char *location;
  /// What the host code needs, as `findMissingFeatures` takes it.
  const char *features;
  /// PTX, or null in a library for the CPU.
  const char *kernels;
  /// `named_rt_end_sharded_call`, or null, which keeps MPI out of the library.
  void (*endShardedCall)(const char *failure);
  /// Of the chip: 90 for sm_90.
  int32_t capability;
};

} // namespace mlir::named::runtime

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
extern const mlir::named::runtime::Library named_rt_library;

/// `NamedFunction::call` and `NamedFunction::trim`.
NamedCall named_rt_library_call;
int32_t named_rt_library_trim();
}
// NOLINTEND(readability-identifier-naming)

using namespace mlir::named;
using namespace mlir::named::runtime;
using std::to_string;
using Place = DeviceValue::Place;

namespace {

constexpr const Library &kLibrary = named_rt_library;

/// What a library for CUDA keeps between calls.
struct DeviceState {
  DeviceProgram program{kLibrary.kernels, kLibrary.capability};
  std::mutex mutex;
  std::set<Device *> used;
};

/// Never destroyed: the driver may be gone by the time that would happen.
DeviceState &getDeviceState() {
  static DeviceState &state = *new DeviceState;
  return state;
}

struct Outcome {
  int32_t status = NAMED_OK;
  std::string message = {};
};

class LibraryCall {
public:
  ~LibraryCall() {
    for (void *copy : copies)
      release(copy);
  }

  Outcome run(const NamedTensor *arguments, size_t numArguments,
              NamedManagedTensor **results, size_t numResults,
              const NamedOptions *given);

private:
  Failure checkCounts(const NamedTensor *arguments, size_t numArguments,
                      NamedManagedTensor **results, size_t numResults) const;
  Failure readOptions(const NamedOptions *given);
  /// Appends to `values`, or returns a clause that follows "argument #N".
  Failure addArgument(const NamedTensor &tensor, const NamedValue &expected);
  Failure placeOnDevice(const NamedTensor &tensor, DeviceValue &value);
  /// Points `value` at aligned and contiguous elements.
  Failure makeUsable(const NamedTensor &tensor, DeviceValue &value);
  void addResults();
  Outcome runOnHost();
  Outcome runOnDevice();

  const NamedFunction &function = *kLibrary.function;
  NamedOptions options = {};
  /// Whether an argument is on a device, which `options` then names.
  bool isOnDevice = false;
  Device *device = nullptr;
  /// The arguments, then the results.
  std::vector<DeviceValue> values;
  std::vector<int64_t> resultSizes;
  std::vector<void *> copies;
};

} // namespace

static int64_t countBytes(const DeviceValue &value) {
  return *runtime::countBytes(value.elementBytes, value.sizes, value.rank);
}

Failure LibraryCall::checkCounts(const NamedTensor *arguments,
                                 size_t numArguments,
                                 NamedManagedTensor **results,
                                 size_t numResults) const {
  if (Failure failure = checkArgumentCount(
          function.name, function.num_arguments, arguments ? numArguments : 0))
    return failure;
  size_t room = results ? numResults : 0;
  if (room == function.num_results)
    return std::nullopt;
  return "'" + std::string(function.name) + "' has " +
         to_string(function.num_results) + " result(s), but got room for " +
         to_string(room);
}

Failure LibraryCall::readOptions(const NamedOptions *given) {
  if (!given)
    return std::nullopt;
  if (given->size < sizeof(options) || given->size > 4096)
    return "the field 'size' of the options must be sizeof(NamedOptions), "
           "not " +
           to_string(given->size);
  const char *bytes = reinterpret_cast<const char *>(given);
  if (std::any_of(bytes + sizeof(options), bytes + given->size,
                  [](char byte) { return byte != 0; }))
    return "an option is newer than this library; compile it again";
  options = *given;
  if (static_cast<unsigned>(options.threads) > kMaxThreads)
    return "the option 'threads' must be from 0 to " + to_string(kMaxThreads) +
           ", not " + to_string(options.threads);
  return std::nullopt;
}

Failure LibraryCall::placeOnDevice(const NamedTensor &tensor,
                                   DeviceValue &value) {
  int32_t id = tensor.device.device_id;
  std::string place = "is on CUDA device " + to_string(id);
  if (!kLibrary.kernels)
    return place + ", but the library was compiled for the CPU; copy it to "
                   "the host, or compile with --target cuda";
  if (value.place == Place::Scalar)
    return place + ", but a scalar must be in host memory";
  if (isOnDevice && id != options.device_id)
    return place + ", but an earlier one is on device " +
           to_string(options.device_id);
  if (countBytes(value) > 0 && !isContiguous(tensor))
    return place + " and is not contiguous in row-major order; make a "
                   "contiguous copy of it first";
  isOnDevice = true;
  options.device_id = id;
  value.place = Place::Device;
  return std::nullopt;
}

Failure LibraryCall::addArgument(const NamedTensor &tensor,
                                 const NamedValue &expected) {
  if (Failure failure =
          findMismatch(expected, tensor.dtype, tensor.ndim, tensor.shape))
    return failure;
  DeviceValue &value = values.emplace_back();
  value.place = expected.is_scalar ? Place::Scalar : Place::Host;
  value.sizes = tensor.shape;
  value.rank = tensor.ndim;
  value.elementBytes = tensor.dtype.bits / 8;
  if (countBytes(value) > 0) {
    if (!tensor.data)
      return "has elements, but its data is null";
    value.data = getData(tensor);
  }
  switch (tensor.device.device_type) {
  case NAMED_DEVICE_CPU:
  case NAMED_DEVICE_CUDA_HOST:
    return std::nullopt;
  case NAMED_DEVICE_CUDA:
  case NAMED_DEVICE_CUDA_MANAGED:
    return placeOnDevice(tensor, value);
  default:
    return "has the DLPack device type " +
           to_string(tensor.device.device_type) +
           ", which is neither the CPU (1) nor CUDA (2)";
  }
}

Failure LibraryCall::makeUsable(const NamedTensor &tensor, DeviceValue &value) {
  if (value.place == Place::Device || !value.data ||
      (isContiguous(tensor) && isAligned(tensor)))
    return std::nullopt;
  if (Failure failure = allocateOnHost(countBytes(value), value.data))
    return failure;
  copies.push_back(value.data);
  gather(tensor, value.data);
  return std::nullopt;
}

void LibraryCall::addResults() {
  const NamedValue *end = function.results + function.num_results;
  size_t dims = 0;
  for (const NamedValue *result = function.results; result != end; ++result)
    dims += result->ndim;
  resultSizes.resize(dims);
  int64_t *sizes = resultSizes.data();
  for (const NamedValue *result = function.results; result != end; ++result) {
    DeviceValue &value = values.emplace_back();
    value.place = result->is_scalar ? Place::Scalar
                  : isOnDevice      ? Place::Device
                                    : Place::Host;
    value.sizes = sizes;
    value.rank = result->ndim;
    value.elementBytes = result->dtype.bits / 8;
    sizes += result->ndim;
  }
}

Outcome LibraryCall::runOnHost() {
  unsigned threads = options.threads;
  if (threads == 0)
    if (Failure failure = readDefaultThreadCount(threads))
      return {NAMED_BAD_ARGUMENT, *failure};
  std::vector<Buffer> buffers;
  buffers.reserve(values.size());
  for (const DeviceValue &value : values)
    buffers.push_back({value.data, value.sizes});
  if (Failure failure = call(kLibrary.entry, buffers.data(),
                             buffers.data() + function.num_arguments, threads))
    return {NAMED_FAILED, *failure};
  for (size_t i = function.num_arguments; i < values.size(); ++i)
    values[i].data = buffers[i].data;
  return {};
}

Outcome LibraryCall::runOnDevice() {
  DeviceState &state = getDeviceState();
  LoadedProgram *loaded = nullptr;
  Failure failure = Device::open(options.device_id, device);
  if (!failure)
    failure = state.program.getOn(*device, loaded);
  if (failure)
    return {NAMED_UNAVAILABLE, *failure};
  {
    std::scoped_lock<std::mutex> lock(state.mutex);
    state.used.insert(device);
  }
  failure = callOnDevice(kLibrary.entry, state.program, *device, options.stream,
                         values.data(), function.num_arguments,
                         values.data() + function.num_arguments,
                         function.num_results);
  return failure ? Outcome{NAMED_FAILED, *failure} : Outcome{};
}

static Failure checkProcessor() {
  std::string missing = findMissingFeatures(kLibrary.features);
  if (missing.empty())
    return std::nullopt;
  return "this processor lacks instructions that the library was compiled for "
         "(" +
         missing + "); compile it with an older --cpu, such as x86-64";
}

Outcome LibraryCall::run(const NamedTensor *arguments, size_t numArguments,
                         NamedManagedTensor **results, size_t numResults,
                         const NamedOptions *given) {
  static const Failure &unavailable = *new Failure(checkProcessor());
  if (unavailable)
    return {NAMED_UNAVAILABLE, *unavailable};
  if (Failure failure =
          checkCounts(arguments, numArguments, results, numResults))
    return {NAMED_BAD_ARGUMENT, kLibrary.location + *failure};
  if (Failure failure = readOptions(given))
    return {NAMED_BAD_ARGUMENT, *failure};

  auto name = [](size_t index) {
    return kLibrary.location + ("argument #" + to_string(index));
  };
  values.reserve(function.num_arguments + function.num_results);
  for (size_t i = 0; i < function.num_arguments; ++i)
    if (Failure failure = addArgument(arguments[i], function.arguments[i]))
      return {NAMED_BAD_ARGUMENT, name(i) + " " + *failure};
  for (size_t i = 0; i < function.num_arguments; ++i)
    if (Failure failure = makeUsable(arguments[i], values[i]))
      return {NAMED_FAILED, name(i) + ": " + *failure};
  addResults();

  Outcome outcome = kLibrary.kernels ? runOnDevice() : runOnHost();
  if (outcome.status != NAMED_OK)
    return outcome;
  for (size_t i = 0; i < function.num_results; ++i) {
    const DeviceValue &value = values[function.num_arguments + i];
    results[i] =
        manage(value.data, value.place == Place::Device ? device : nullptr,
               function.results[i].dtype, value.sizes, value.rank);
  }
  return outcome;
}

/// Idle threads and the deleters of results run this library's code after a
/// call, so `dlclose` must leave it in place.
static void keepLoaded() {
  static std::atomic<bool> isKept = false;
  Dl_info info;
  if (isKept || isKept.exchange(true) || !dladdr(&kLibrary, &info))
    return;
  // This fails for an executable, which needs no keeping.
  if (!dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE))
    dlerror();
}

/// Does not cut a character of UTF-8 in two.
static void copyMessage(const std::string &text, char *to, size_t room) {
  size_t length = std::min(text.size(), room - 1);
  while (length > 0 && (text[length] & 0xc0) == 0x80)
    --length;
  std::memcpy(to, text.data(), length);
  to[length] = '\0';
}

int32_t named_rt_library_call(const NamedTensor *arguments, size_t numArguments,
                              NamedManagedTensor **results, size_t numResults,
                              const NamedOptions *options, char *message,
                              size_t messageSize) {
  keepLoaded();
  if (results)
    std::fill_n(results, numResults, nullptr);
  Outcome outcome =
      LibraryCall().run(arguments, numArguments, results, numResults, options);
  if (kLibrary.endShardedCall)
    kLibrary.endShardedCall(
        outcome.status == NAMED_OK ? nullptr : outcome.message.c_str());
  if (message && messageSize > 0)
    copyMessage(outcome.message, message, messageSize);
  return outcome.status;
}

int32_t named_rt_library_trim() {
  releaseCached();
  DeviceState &state = getDeviceState();
  std::scoped_lock<std::mutex> lock(state.mutex);
  int32_t status = NAMED_OK;
  for (Device *device : state.used)
    if (device->releaseCached())
      status = NAMED_FAILED;
  return status;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" __bf16 __truncsfbf2(float value) { return roundFloatToBF16(value); }
extern "C" __bf16 __truncdfbf2(double value) {
  return roundDoubleToBF16(value);
}

/// Only a failed `new` gets here. libstdc++'s own would bring its demangler.
namespace __gnu_cxx {
void __verbose_terminate_handler() {
  std::fputs("named: out of memory\n", stderr);
  std::abort();
}
} // namespace __gnu_cxx
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
