// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// C functions over the JIT for driver.py, so that benchmarks and tests can call
// compiled code and NumPy in one process. Not installed, and not a stable API.

#include "Compiler/Executable.h"
#include "Runtime/Memory.h"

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
};

static thread_local std::string message;

template <typename T>
static T *takeOrReport(llvm::Expected<T> value) {
  if (value)
    return new T(std::move(*value));
  message = toString(value.takeError());
  return nullptr;
}

extern "C" {

/// Why this thread's last function returned null.
const char *driverGetMessage() { return message.c_str(); }

Executable *driverCompile(const char *text, const char *entry, bool optimize,
                          const int64_t *target, bool remarks) {
  llvm::Expected<Source> source =
      checkSource(llvm::MemoryBuffer::getMemBufferCopy(text, "<text>"),
                  getCompilerRegistry());
  message = toString(source.takeError());
  if (!source)
    return nullptr;
  llvm::raw_string_ostream diagnostics(message);
  CompileOptions options;
  options.optimize = optimize;
  options.target = {target[0], target[1], target[2], target[3]};
  options.remarks = remarks;
  FailureOr<Executable> executable =
      Executable::compile(std::move(*source), entry, options, diagnostics);
  return failed(executable) ? nullptr : new Executable(std::move(*executable));
}

void driverFreeExecutable(Executable *executable) { delete executable; }

size_t driverCountResults(const Executable *executable) {
  return executable->getInfo().results.size();
}

/// Fills `views` with the results, which live until `driverFreeResults`.
Results *driverCall(const Executable *executable, const DriverView *arguments,
                    size_t count, DriverView *views, unsigned threads) {
  SmallVector<ArrayView, 8> arrays;
  for (const DriverView &view : ArrayRef(arguments, count))
    arrays.push_back({{static_cast<DType::Kind>(view.kind),
                       static_cast<unsigned>(view.elementBytes)},
                      ArrayRef(view.sizes, view.rank),
                      view.data});
  Results *results = takeOrReport(executable->call(arrays, threads));
  if (!results)
    return nullptr;
  for (const Array &result : *results)
    *views++ = {static_cast<int64_t>(result.getDType().kind),
                result.getDType().bytes,
                static_cast<int64_t>(result.getSizes().size()),
                result.getSizes().data(), result.getData()};
  return results;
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
