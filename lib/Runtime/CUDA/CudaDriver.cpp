// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads libcuda.

#include "named/Runtime/CUDA/CudaDriver.h"

#include "named/Runtime/SymbolBinder.h"

#include <dlfcn.h>

using namespace mlir::named::runtime;
using namespace mlir::named::runtime::cuda;

/// The first with `cuStreamGetId`.
constexpr int kOldestVersion = 12000;

std::string cuda::formatVersion(int version) {
  return std::to_string(version / 1000) + "." +
         std::to_string(version % 1000 / 10);
}

std::string Driver::describe(Result result, const std::string &action) const {
  const char *text = nullptr;
  if (getErrorString(result, &text) != Result::Success || !text)
    text = "unknown error";
  return "cannot " + action + ": " + text + " (CUDA error " +
         std::to_string(static_cast<int>(result)) + ")";
}

static Failure fillTable(Driver &driver) {
  const std::string install =
      "; install NVIDIA's driver (in a container, pass the GPU through), or "
      "use the target 'cpu'";
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return "no NVIDIA driver was found (" + std::string(dlerror()) + ")" +
           install;

  SymbolBinder binder(library);
#define NAMED_BIND(member, symbol, parameters)                                 \
  binder.bind(driver.member, #symbol);
  NAMED_CUDA_FUNCTIONS(NAMED_BIND)
#undef NAMED_BIND

  int version = 0;
  Result result = driver.driverGetVersion ? driver.driverGetVersion(&version)
                                          : Result::NotFound;
  if (result == Result::StubLibrary)
    return "no NVIDIA driver was found: libcuda.so.1 is the CUDA toolkit's "
           "stub, so take its 'stubs' folder off LD_LIBRARY_PATH" +
           install;
  const std::string update = "; update it to one for CUDA " +
                             formatVersion(kOldestVersion) + " or later";
  if (result == Result::Success && version < kOldestVersion)
    return "the NVIDIA driver is for CUDA " + formatVersion(version) + update;
  if (const char *missing = binder.getMissing())
    return "the NVIDIA driver has no " + std::string(missing) + update;
  return driver.check(result, "read the NVIDIA driver's version");
}

Failure cuda::loadDriver(const Driver *&driver) {
  static Driver table;
  static const Failure &failure = *new Failure(fillTable(table));
  driver = failure ? nullptr : &table;
  return failure;
}
