// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The functions of the emulated driver. Each does its work before it returns.

#include "named/Emulator/Emulator.h"

#include "KernelModule.h"
#include "named/Runtime/Memory.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir::named;
using namespace mlir::named::emulator;
namespace cuda = runtime::cuda;
using cuda::Address;
using cuda::Result;
using cuda::Stream;
using llvm::StringRef;
using llvm::Twine;

namespace {

/// A device, and also its primary context.
struct Chip {
  int capability;
  /// For one block, from the CUDA programming guide.
  int64_t sharedKiB;
};

constexpr Chip kChips[] = {{80, 163}, {86, 99},   {87, 163}, {89, 99},
                           {90, 227}, {100, 227}, {120, 99}};

/// All devices share the same memory.
std::atomic<size_t> totalBytes = 0, usedBytes = 0;
std::atomic<LinkFunction> linkKernel = nullptr;

thread_local llvm::SmallVector<const Chip *, 4> contexts;
thread_local std::string lastError;

} // namespace

static Result fail(Result result, const Twine &message) {
  lastError = message.str();
  return result;
}

static uint64_t toInteger(const void *address) {
  return reinterpret_cast<uint64_t>(address);
}

/// `Function`, refused unless the thread has a current context.
template <auto Function, typename... Arguments>
static Result inContext(Arguments... arguments) {
  if (contexts.empty())
    return fail(Result::InvalidContext, "no context is current");
  return Function(arguments...);
}

template <typename... Arguments>
static Result succeed(Arguments...) {
  return Result::Success;
}

/// Stores the answer to a query.
template <typename T, typename Value>
static Result answer(T *to, Value value) {
  *to = static_cast<T>(value);
  return Result::Success;
}

static Result allocate(Address *address, size_t bytes) {
  if (bytes == 0)
    return fail(Result::InvalidValue, "the size is 0");
  if (bytes <= totalBytes) {
    uint64_t start = usedBytes.fetch_add(bytes) + bytes <= totalBytes
                         ? GlobalMemory::get().allocate(bytes)
                         : 0;
    if (start)
      return answer(address, llvm::bit_cast<Address>(start));
    usedBytes -= bytes;
  }
  return fail(Result::OutOfMemory, "out of memory");
}

static Result release(Address address) {
  size_t bytes = GlobalMemory::get().free(toInteger(address));
  usedBytes -= bytes;
  return bytes ? Result::Success
               : fail(Result::InvalidValue, "no buffer starts there");
}

static Result measureMemory(size_t *free, size_t *total) {
  *total = totalBytes;
  return answer(free, *total - std::min<size_t>(*total, usedBytes));
}

/// Calls `body` with the host's address of these bytes, if they are in bounds.
template <typename Body>
static Result withBytes(Address address, size_t bytes, Body body) {
  GlobalMemory &memory = GlobalMemory::get();
  if (char *data = memory.find(toInteger(address), bytes))
    return body(data);
  return fail(Result::InvalidValue, Twine(bytes) + " byte(s) at " +
                                        memory.describe(toInteger(address)) +
                                        ": out of bounds");
}

static Result copyOnHost(void *to, const void *from, size_t bytes) {
  if (GlobalMemory::holds(toInteger(to)) ||
      GlobalMemory::holds(toInteger(from)))
    return fail(Result::InvalidValue, "the host's address is device memory");
  if (toInteger(to) - toInteger(from) < bytes ||
      toInteger(from) - toInteger(to) < bytes)
    if (to != from)
      return fail(Result::InvalidValue, "source and destination overlap");
  std::memmove(to, from, bytes);
  return Result::Success;
}

static Result copyToDevice(Address to, const void *from, size_t bytes, Stream) {
  return withBytes(to, bytes,
                   [&](char *data) { return copyOnHost(data, from, bytes); });
}

static Result copyToHost(void *to, Address from, size_t bytes, Stream) {
  return withBytes(from, bytes,
                   [&](char *data) { return copyOnHost(to, data, bytes); });
}

static Result copyOnDevice(Address to, Address from, size_t bytes,
                           Stream stream) {
  return withBytes(from, bytes, [&](char *data) {
    return copyToDevice(to, data, bytes, stream);
  });
}

template <typename T>
static Result fill(Address to, T value, size_t count, Stream) {
  if (toInteger(to) % sizeof(T) != 0)
    return fail(Result::InvalidValue, "the address is not aligned");
  return withBytes(to, count * sizeof(T), [&](char *data) {
    std::fill_n(reinterpret_cast<T *>(data), count, value);
    return Result::Success;
  });
}

std::string emulator::makeImage(std::string_view bitcode) {
  // The driver's interface passes no size.
  uint64_t size = bitcode.size();
  return std::string(reinterpret_cast<char *>(&size), sizeof(size))
      .append(bitcode);
}

static Result loadModule(cuda::Module *module, const void *image, unsigned,
                         cuda::JITOption *, void **) {
  uint64_t size = 0;
  std::memcpy(&size, image, sizeof(size));
  auto loaded = KernelModule::load(
      {static_cast<const char *>(image) + sizeof(size), size});
  if (!loaded)
    return fail(Result::InvalidImage, toString(loaded.takeError()));
  return answer(module, reinterpret_cast<cuda::Module>(loaded->release()));
}

static Result unloadModule(cuda::Module module) {
  delete reinterpret_cast<KernelModule *>(module);
  return Result::Success;
}

static Result getFunction(cuda::Function *function, cuda::Module module,
                          const char *name) {
  auto kernel =
      reinterpret_cast<KernelModule *>(module)->getKernel(name, linkKernel);
  if (!kernel)
    return fail(Result::InvalidImage, toString(kernel.takeError()));
  return answer(function, reinterpret_cast<cuda::Function>(*kernel));
}

static Result allowSharedBytes(cuda::Function function, cuda::FunctionAttribute,
                               int bytes) {
  const Chip &chip = *contexts.back();
  if (bytes > chip.sharedKiB << 10)
    return fail(Result::InvalidValue,
                llvm::formatv("sm_{0} has {1} KiB for a block", chip.capability,
                              chip.sharedKiB));
  reinterpret_cast<Kernel *>(function)->allowedSharedBytes = bytes;
  return Result::Success;
}

static Result launch(cuda::Function function, unsigned blocks, unsigned gridY,
                     unsigned gridZ, unsigned threads, unsigned blockY,
                     unsigned blockZ, unsigned sharedBytes, Stream,
                     void **arguments, void **) {
  const Kernel &kernel = *reinterpret_cast<Kernel *>(function);
  auto refuse = [](const Twine &message) {
    return fail(Result::InvalidValue, message);
  };
  if (gridY != 1 || gridZ != 1 || blockY != 1 || blockZ != 1)
    return refuse("the emulator knows only launches of one dimension");
  if (blocks == 0 || blocks > cuda::kMaxBlocks)
    return refuse("a grid has from 1 to 2^31 - 1 blocks");
  if (threads == 0 || threads > kernel.maxThreads)
    return refuse("a block of this kernel has from 1 to " +
                  Twine(kernel.maxThreads) + " threads");
  if (sharedBytes > kernel.allowedSharedBytes)
    return refuse("the kernel's attribute allows " +
                  Twine(kernel.allowedSharedBytes.load()) +
                  " bytes of shared memory, not " + Twine(sharedBytes));
  StringRef order = std::getenv("NAMED_EMULATOR_ORDER");
  if (!order.empty() && order != "forward" && order != "reverse")
    return refuse("NAMED_EMULATOR_ORDER must be 'forward' or 'reverse', not '" +
                  order + "'");
  if (auto fault = Grid::run({kernel.code, blocks, threads, sharedBytes,
                              arguments, order == "reverse"}))
    return fail(Result::LaunchFailed, *fault);
  return Result::Success;
}

static void addDevices(cuda::Driver &driver) {
  driver.driverGetVersion = [](int *version) { return answer(version, 12000); };
  driver.getErrorString = [](Result, const char **text) {
    return answer(text, lastError.c_str());
  };
  driver.init = succeed;
  driver.deviceGetCount = [](int *count) {
    return answer(count, std::size(kChips));
  };
  driver.deviceGet = [](int *device, int index) {
    return answer(device, index);
  };
  driver.deviceGetName = [](char *name, int room, int device) {
    std::snprintf(name, room, "emulated sm_%d", kChips[device].capability);
    return Result::Success;
  };
  driver.deviceGetAttribute = [](int *value, cuda::DeviceAttribute attribute,
                                 int device) {
    if (attribute == cuda::DeviceAttribute::MaxSharedBytes)
      return answer(value, kChips[device].sharedKiB << 10);
    int both = kChips[device].capability;
    bool major = attribute == cuda::DeviceAttribute::CapabilityMajor;
    return answer(value, major ? both / 10 : both % 10);
  };
  driver.deviceTotalMem = [](size_t *bytes, int) {
    return answer(bytes, totalBytes.load());
  };
  driver.primaryCtxRetain = [](cuda::Context *context, int device) {
    return answer(context, llvm::bit_cast<cuda::Context>(&kChips[device]));
  };
  driver.ctxPushCurrent = [](cuda::Context context) {
    contexts.push_back(llvm::bit_cast<const Chip *>(context));
    return Result::Success;
  };
  driver.ctxPopCurrent = [](cuda::Context *context) {
    return answer(context,
                  llvm::bit_cast<cuda::Context>(contexts.pop_back_val()));
  };
  driver.ctxSynchronize = inContext<succeed<>>;
  driver.streamSynchronize = inContext<succeed<Stream>>;
  driver.streamIsCapturing = [](Stream, int *status) {
    return answer(status, 0);
  };
  driver.streamGetId = [](Stream stream, unsigned long long *id) {
    return answer(id, toInteger(stream));
  };
}

static cuda::Driver makeDriver() {
  cuda::Driver driver;
  addDevices(driver);
  driver.memGetInfo = inContext<measureMemory>;
  driver.memAlloc = inContext<allocate>;
  driver.memFree = inContext<release>;
  driver.memcpyHtoDAsync = inContext<copyToDevice>;
  driver.memcpyDtoHAsync = inContext<copyToHost>;
  driver.memcpyDtoDAsync = inContext<copyOnDevice>;
  driver.memsetD8Async = inContext<fill<unsigned char>>;
  driver.memsetD32Async = inContext<fill<unsigned>>;
  driver.setUsableBytes = [](Address block, size_t bytes) {
    GlobalMemory::get().setUsableBytes(toInteger(block), bytes);
  };
  driver.moduleLoadDataEx = inContext<loadModule>;
  driver.moduleUnload = inContext<unloadModule>;
  driver.moduleGetFunction = inContext<getFunction>;
  driver.funcSetAttribute = inContext<allowSharedBytes>;
  driver.launchKernel = inContext<launch>;
  return driver;
}

runtime::Failure emulator::openDevice(int capability, LinkFunction link,
                                      runtime::Device *&device) {
  static const cuda::Driver driver = makeDriver();
  linkKernel = link;
  StringRef text = std::getenv("NAMED_EMULATOR_MEMORY");
  size_t bytes = runtime::getMemoryLimit() / 2;
  if (!text.empty() && text.trim().getAsInteger(10, bytes))
    return ("NAMED_EMULATOR_MEMORY must be a number of bytes, not '" + text +
            "'")
        .str();
  totalBytes = std::min(bytes, runtime::getMemoryLimit());
  NamedDevice location = kDefaultDevice;
  if (capability != kDefaultCapability)
    location.device_id = capability;
  for (auto [ordinal, chip] : llvm::enumerate(kChips))
    if (chip.capability == capability)
      return runtime::Device::open(driver, static_cast<int>(ordinal), location,
                                   device);
  return "the emulator has no chip sm_" + std::to_string(capability);
}
