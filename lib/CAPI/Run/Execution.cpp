// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for compiling, loading and calling functions.

#include "named-c/Execution.h"

#include "Errors.h"
#include "named/Execution/Cache.h"
#include "named/Execution/ForkGuard.h"
#include "named/Runtime/Arguments.h"
#include "named/Runtime/Environment.h"

using namespace mlir::named;
using Handle = std::shared_ptr<const Callable>;

static_assert(NAMED_MAX_THREADS == runtime::kMaxThreads);

static const Callable &unwrap(NamedExecutable executable) {
  return **static_cast<Handle *>(executable.ptr);
}

static NamedExecutable wrap(llvm::Expected<Handle> function,
                            MlirStringCallback onError, void *userData) {
  if (function)
    return {new Handle(std::move(*function))};
  report(function.takeError(), onError, userData);
  return {nullptr};
}

static llvm::Error checkFlags(uint32_t flags, uint32_t known) {
  if ((flags & ~known) == 0)
    return llvm::Error::success();
  return llvm::createStringError("the flags 0x%x are unknown to this release",
                                 flags & ~known);
}

NamedExecutable namedExecutableCompile(MlirStringRef program,
                                       MlirStringRef entry, NamedDevice device,
                                       uint32_t flags,
                                       MlirStringCallback onError,
                                       void *userData) {
  return namedExecutableCompileUntil(program, entry, device, flags, nullptr,
                                     nullptr, onError, userData);
}

NamedExecutable
namedExecutableCompileUntil(MlirStringRef program, MlirStringRef entry,
                            NamedDevice device, uint32_t flags,
                            bool (*shouldStop)(void *), void *stopData,
                            MlirStringCallback onError, void *userData) {
  return namedExecutableCompileWithOptions(program, entry, device, flags,
                                           /*options=*/{}, shouldStop, stopData,
                                           onError, userData);
}

NamedExecutable namedExecutableCompileWithOptions(
    MlirStringRef program, MlirStringRef entry, NamedDevice device,
    uint32_t flags, MlirStringRef options, bool (*shouldStop)(void *),
    void *stopData, MlirStringCallback onError, void *userData) {
  if (llvm::Error error =
          checkFlags(flags, NAMED_COMPILE_PLAIN_LOOPS | NAMED_COMPILE_STRICT |
                                NAMED_COMPILE_TRUSTED | NAMED_COMPILE_UNCACHED))
    return wrap(std::move(error), onError, userData);
  auto isStopped = [&] { return shouldStop && shouldStop(stopData); };
  Request request{unwrap(program),
                  unwrap(entry),
                  device,
                  /*optimize=*/!(flags & NAMED_COMPILE_PLAIN_LOOPS),
                  /*strict=*/(flags & NAMED_COMPILE_STRICT) != 0,
                  unwrap(options),
                  /*usesCache=*/!(flags & NAMED_COMPILE_UNCACHED),
                  /*isTrusted=*/(flags & NAMED_COMPILE_TRUSTED) != 0,
                  isStopped};
  return wrap(compileWithCache(request), onError, userData);
}

NamedExecutable namedExecutableLoad(MlirStringRef path,
                                    MlirStringCallback onError,
                                    void *userData) {
  return wrap(Callable::load(unwrap(path)), onError, userData);
}

void namedExecutableDestroy(NamedExecutable executable) {
  ForkGuard guard;
  delete static_cast<Handle *>(executable.ptr);
}

MlirStringRef namedExecutableGetName(NamedExecutable executable) {
  return wrap(llvm::StringRef(unwrap(executable).getSignature().name));
}

MlirStringRef namedExecutableGetWarnings(NamedExecutable executable) {
  return wrap(llvm::StringRef(unwrap(executable).getWarnings()));
}

bool namedExecutableIsSharded(NamedExecutable executable) {
  return unwrap(executable).isSharded();
}

const NamedValue *namedExecutableGetArguments(NamedExecutable executable,
                                              size_t *count) {
  *count = unwrap(executable).getSignature().num_arguments;
  return unwrap(executable).getSignature().arguments;
}

const NamedValue *namedExecutableGetResults(NamedExecutable executable,
                                            size_t *count) {
  *count = unwrap(executable).getSignature().num_results;
  return unwrap(executable).getSignature().results;
}

const int32_t *namedExecutableGetWrites(NamedExecutable executable) {
  return runtime::getWrites(unwrap(executable).getSignature());
}

static llvm::Expected<unsigned> chooseThreads(int32_t requested) {
  unsigned threads = requested;
  if (threads > runtime::kMaxThreads)
    return llvm::createStringError(
        "the number of threads must be from 0 to %u, not %d",
        runtime::kMaxThreads, requested);
  if (threads == 0)
    if (runtime::Failure failure = runtime::readDefaultThreadCount(threads))
      return llvm::createStringError(llvm::Twine(*failure));
  return threads;
}

MlirLogicalResult
namedExecutableCall(NamedExecutable executable, size_t numArguments,
                    const NamedTensor *arguments, size_t numResults,
                    NamedManagedTensor **results, int32_t threads,
                    uint32_t flags, MlirStringCallback onError,
                    void *userData) {
  std::fill_n(results, numResults, nullptr);
  CallOptions options;
  options.resultsOnDevice = flags & NAMED_CALL_RESULTS_ON_DEVICE;
  llvm::Error error = checkFlags(flags, NAMED_CALL_RESULTS_ON_DEVICE);
  if (!error)
    error = chooseThreads(threads).moveInto(options.threads);
  if (!error)
    error =
        unwrap(executable)
            .call({arguments, numArguments}, {results, numResults}, options);
  return report(std::move(error), onError, userData);
}

void namedCallInterrupt(void *context) { runtime::interruptCall(context); }

int32_t namedGetDefaultThreadCount(MlirStringCallback onError, void *userData) {
  unsigned threads = 0;
  report(chooseThreads(0).moveInto(threads), onError, userData);
  return threads;
}

uint64_t namedCacheGetCount(NamedCacheCounter counter) {
  CacheCounts counts = getCacheCounts();
  switch (counter) {
  case NAMED_CACHE_COMPILED:
    return counts.compiled;
  case NAMED_CACHE_MEMORY_HITS:
    return counts.memoryHits;
  case NAMED_CACHE_DISK_HITS:
    return counts.diskHits;
  case NAMED_CACHE_ENTRIES:
    return counts.entries;
  }
  return 0;
}

void namedPrepareForExit() { ForkGuard::stopOtherThreads(); }
