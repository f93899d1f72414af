// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A libcuda.so.1 for tests, over the emulator, so that compiled libraries run
// as they would on a GPU. Device 0 is an sm_90 and device 1 an sm_86.
//
// The emulator cannot read PTX, so for the PTX of `x.so` this compiles the
// function `main` of the `x.mlir` beside it. PTX that is in no such
// file stands for the program at the path in NAMED_MOCK_PROGRAM.

#include "named/Emulator/Emulator.h"
#include "named/Execution/Executable.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::runtime::cuda;

/// CUDA_ERROR_UNKNOWN
constexpr auto kInjected = static_cast<Result>(999);

namespace {

struct Mock {
  Mock();

  const Driver *emulated;
  Driver driver;

  std::mutex mutex;
  /// A line for each call, with its arguments in hexadecimal.
  std::string log;
  /// The call that brings it to 0 fails.
  int64_t countdown = -1;
  /// By PTX.
  std::map<std::string, std::string> images;
};

Mock &getMock() {
  static Mock &mock = *new Mock;
  return mock;
}

template <auto Member>
struct Forwarder {
  static inline const char *name = nullptr;

  template <typename... Arguments>
  static Result call(Arguments... arguments) {
    Mock &mock = getMock();
    {
      std::scoped_lock<std::mutex> lock(mock.mutex);
      mock.log += name;
      // NOLINTNEXTLINE(bugprone-casting-through-void): of any scalar type.
      ((mock.log += " " + llvm::utohexstr((uint64_t)arguments)), ...);
      mock.log += '\n';
      if (--mock.countdown == 0)
        return kInjected;
    }
    return (mock.driver.*Member)(arguments...);
  }
};

} // namespace

/// Empty on failure.
static std::string compileImage(const char *ptx) {
  Dl_info library;
  SmallString<128> path(dladdr(ptx, &library) ? library.dli_fname : "");
  llvm::sys::path::replace_extension(path, "mlir");
  if (!llvm::sys::fs::exists(path))
    path = StringRef(std::getenv("NAMED_MOCK_PROGRAM"));
  CompileOptions options;
  options.gpu.format = NVPTXPipelineOptions::Format::Bitcode;
  options.gpu.chip =
      StringRef(ptx).split("\n.target ").second.take_until([](char c) {
        return !llvm::isAlnum(c) && c != '_';
      });
  options.gpu.tf32 = StringRef(ptx).contains(".tf32");
  std::string image;
  withParsedSource(llvm::ExitOnError()(readSource(path, getCompilerRegistry())),
                   llvm::errs(), [&](ModuleOp module) {
                     PassManager pm(module->getName());
                     buildNamedToNVPTXPipeline(pm, options);
                     if (succeeded(isolateEntry(module, "main")) &&
                         succeeded(pm.run(module)))
                       image = emulator::makeImage(takeKernels(module));
                   });
  return image;
}

static Result loadModule(Module *module, const void *ptx, unsigned count,
                         JITOption *options, void **values) {
  Mock &mock = getMock();
  std::scoped_lock<std::mutex> lock(mock.mutex);
  std::string &image = mock.images[static_cast<const char *>(ptx)];
  if (image.empty())
    image = compileImage(static_cast<const char *>(ptx));
  if (image.empty())
    return Result::InvalidImage;
  return mock.emulated->moduleLoadDataEx(module, image.data(), count, options,
                                         values);
}

static const runtime::Device &openEmulated(StringRef chip) {
  return *llvm::ExitOnError()(Target::open(emulator::kDefaultDevice, chip))
              .device;
}

Mock::Mock() : emulated(&openEmulated("sm_90").getDriver()) {
  driver = *emulated;
  driver.moduleLoadDataEx = loadModule;
  driver.init = [](unsigned) {
    const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible && !*visible ? Result::NoDevice : Result::Success;
  };
  driver.deviceGetCount = [](int *count) {
    *count = 2;
    return Result::Success;
  };
  driver.deviceGet = [](int *device, int ordinal) {
    *device = openEmulated(ordinal == 0 ? "sm_90" : "sm_86").getOrdinal();
    return Result::Success;
  };
  driver.getErrorString = [](Result result, const char **text) {
    *text = "injected fault";
    return result == kInjected
               ? Result::Success
               : getMock().emulated->getErrorString(result, text);
  };
}

// An indirect function needs no names for its parameters.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define NAMED_EXPORT(member, symbol, parameters)                               \
  extern "C" decltype(Driver::member) member##Resolver() {                     \
    Forwarder<&Driver::member>::name = #symbol;                                \
    return Forwarder<&Driver::member>::call;                                   \
  }                                                                            \
  extern "C" [[gnu::ifunc(#member "Resolver")]] Result symbol parameters;
NAMED_CUDA_FUNCTIONS(NAMED_EXPORT)
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

/// Makes a later call fail: the next for 1, and none for 0.
extern "C" void mockFail(int64_t countdown) {
  std::scoped_lock<std::mutex> lock(getMock().mutex);
  getMock().countdown = countdown;
}

/// The calls since the last time.
extern "C" const char *mockTakeLog() {
  static std::string taken;
  std::scoped_lock<std::mutex> lock(getMock().mutex);
  taken = std::exchange(getMock().log, "");
  return taken.c_str();
}
