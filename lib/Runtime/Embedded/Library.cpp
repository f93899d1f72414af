// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C interface of a compiled library: its options, devices and statuses.

#include "named/Runtime/Library.h"

#include "named/Runtime/BFloat16.h"
#include "named/Runtime/CUDA/DeviceCall.h"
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
  FunctionDescription function;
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

} // namespace

static Failure readOptions(const NamedOptions *given, NamedOptions &options) {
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

/// Why a library cannot use `tensor` where it is, as a clause that follows
/// "argument #N". Keeps the first CUDA device of the arguments in `ordinal`.
static Failure checkDevice(const NamedTensor &tensor, const NamedValue &value,
                           std::optional<int32_t> &ordinal) {
  if (isHost(tensor.device))
    return std::nullopt;
  auto [type, id] = tensor.device;
  if (type != NAMED_DEVICE_CUDA && type != NAMED_DEVICE_CUDA_MANAGED)
    return "has the DLPack device type " + to_string(type) +
           ", which is neither the CPU (1) nor CUDA (2)";
  auto refuse = [id = id](const std::string &reason) {
    return "is on CUDA device " + to_string(id) + reason;
  };
  if (!kLibrary.kernels)
    return refuse(", but the library was compiled for the CPU; copy it to the "
                  "host, or compile with --target cuda");
  if (value.is_scalar)
    return refuse(", but a scalar must be in host memory");
  if (ordinal && id != *ordinal)
    return refuse(", but an earlier one is on device " + to_string(*ordinal));
  if (!isEmpty(tensor) && !isContiguous(tensor))
    return refuse(" and is not contiguous in row-major order; make a "
                  "contiguous copy of it first");
  ordinal = id;
  return std::nullopt;
}

static Outcome runOnHost(LibraryCall &call, unsigned threads) {
  if (threads == 0)
    if (Failure failure = readDefaultThreadCount(threads))
      return {NAMED_BAD_ARGUMENT, *failure};
  Failure failure = call.runOnHost(threads);
  return failure ? Outcome{NAMED_FAILED, *failure} : Outcome{};
}

static Outcome runOnDevice(LibraryCall &call, int32_t ordinal,
                           cuda::Stream stream, bool resultsOnDevice) {
  DeviceState &state = getDeviceState();
  Device *device = nullptr;
  LoadedProgram *loaded = nullptr;
  Failure failure = Device::open(ordinal, device);
  if (!failure)
    failure = state.program.getOn(*device, loaded);
  if (failure)
    return {NAMED_UNAVAILABLE, *failure};
  {
    std::scoped_lock<std::mutex> lock(state.mutex);
    state.used.insert(device);
  }
  failure = callOnDevice(call, state.program, *device, stream, resultsOnDevice);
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

static Outcome run(LibraryCall &call, const NamedOptions *given) {
  static const Failure &unavailable = *new Failure(checkProcessor());
  if (unavailable)
    return {NAMED_UNAVAILABLE, *unavailable};
  NamedOptions options = {};
  if (Failure failure = call.check())
    return {NAMED_BAD_ARGUMENT, *failure};
  if (Failure failure = readOptions(given, options))
    return {NAMED_BAD_ARGUMENT, *failure};
  std::optional<int32_t> ordinal;
  for (size_t i = 0; i < call.numArguments; ++i)
    if (Failure failure = checkDevice(
            call.arguments[i], call.function.signature->arguments[i], ordinal))
      return {NAMED_BAD_ARGUMENT, call.describeArgument(i) + " " + *failure};
  if (!kLibrary.kernels)
    return runOnHost(call, options.threads);
  return runOnDevice(call, ordinal.value_or(options.device_id), options.stream,
                     /*resultsOnDevice=*/ordinal.has_value());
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
  LibraryCall call(kLibrary.function, arguments, numArguments, results,
                   numResults);
  Outcome outcome = run(call, options);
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
extern "C" BF16Bits __truncsfbf2(float value) {
  return roundFloatToBF16(value);
}
extern "C" BF16Bits __truncdfbf2(double value) {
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
