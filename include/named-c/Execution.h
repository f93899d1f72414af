// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles, loads and calls functions, with the conventions of Tensor.h.

#ifndef NAMED_C_EXECUTION_H
#define NAMED_C_EXECUTION_H

#include "named-c/Tensor.h"

// NOLINTBEGIN
#ifdef __cplusplus
extern "C" {
#endif

/// A function that any number of threads may call concurrently. It needs no
/// context, and its results outlive it.
typedef struct NamedExecutable {
  void *ptr;
} NamedExecutable;

static inline bool namedExecutableIsNull(NamedExecutable executable) {
  return !executable.ptr;
}

enum {
  /// Plain loops on one thread, which take the least time to compile.
  NAMED_COMPILE_PLAIN_LOOPS = 1,
  /// Checks names in strict mode.
  NAMED_COMPILE_STRICT = 2,
  /// The host wrote the bytecode itself. Any other is first read in a forked
  /// child, since MLIR's reader may crash on a damaged file.
  NAMED_COMPILE_TRUSTED = 4,
  /// Neither reads nor fills the cache, and is not counted by it.
  NAMED_COMPILE_UNCACHED = 8
};

/// Compiles the function `entry` of MLIR text or bytecode for `device`, unless
/// the cache has it. An empty `entry` stands for `main`, or without one for the
/// only public function. `flags` are any of NAMED_COMPILE_*. Null on failure.
MLIR_CAPI_EXPORTED NamedExecutable namedExecutableCompile(
    MlirStringRef program, MlirStringRef entry, NamedDevice device,
    uint32_t flags, MlirStringCallback onError, void *userData);

/// Likewise, but fails soon after `shouldStop(stopData)` is true. That is asked
/// between the steps of MLIR's passes, and not while LLVM works.
MLIR_CAPI_EXPORTED NamedExecutable namedExecutableCompileUntil(
    MlirStringRef program, MlirStringRef entry, NamedDevice device,
    uint32_t flags, bool (*shouldStop)(void *), void *stopData,
    MlirStringCallback onError, void *userData);

/// Likewise, with `options` as `--named-to-cpu` takes them, or for any other
/// device `--named-to-nvptx`: "chip=sm_80 tf32 remarks". Remarks are returned
/// with the warnings. `shouldStop` may be null.
MLIR_CAPI_EXPORTED NamedExecutable namedExecutableCompileWithOptions(
    MlirStringRef program, MlirStringRef entry, NamedDevice device,
    uint32_t flags, MlirStringRef options, bool (*shouldStop)(void *),
    void *stopData, MlirStringCallback onError, void *userData);

/// Loads a copy of a shared library from named-compile, which stays mapped
/// until the process ends. Null on failure.
MLIR_CAPI_EXPORTED NamedExecutable namedExecutableLoad(
    MlirStringRef path, MlirStringCallback onError, void *userData);

/// No call of it may be running. Ignores null.
MLIR_CAPI_EXPORTED void namedExecutableDestroy(NamedExecutable executable);

// What these return lives as long as the executable.

MLIR_CAPI_EXPORTED MlirStringRef
namedExecutableGetName(NamedExecutable executable);

/// The compiler's warnings, also if the code came from the cache.
MLIR_CAPI_EXPORTED MlirStringRef
namedExecutableGetWarnings(NamedExecutable executable);

/// Whether all ranks must call it together: see Job.h.
MLIR_CAPI_EXPORTED bool namedExecutableIsSharded(NamedExecutable executable);

/// Returns an array, and stores its length in `count`.
MLIR_CAPI_EXPORTED const NamedValue *
namedExecutableGetArguments(NamedExecutable executable, size_t *count);

/// Likewise, with the names that the compiler has inferred.
MLIR_CAPI_EXPORTED const NamedValue *
namedExecutableGetResults(NamedExecutable executable, size_t *count);

/// Which arguments a call writes: see `NamedFunction::writes`. Null if none.
MLIR_CAPI_EXPORTED const int32_t *
namedExecutableGetWrites(NamedExecutable executable);

enum {
  /// Tensor results stay on the device that the function runs on. Without this
  /// they are in host memory, as scalar results always are.
  NAMED_CALL_RESULTS_ON_DEVICE = 1
};

/// Calls the function on at most `threads` threads; 0 stands for the default.
/// `flags` are any of NAMED_CALL_*.
///
/// The arguments may have any strides and alignment, and be on any device. One
/// that is written may share no element with any other, and after a failure may
/// hold some of the writes. On success the caller owns each result, which is
/// contiguous and shares memory with nothing; on failure each is null.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedExecutableCall(NamedExecutable executable, size_t numArguments,
                    const NamedTensor *arguments, size_t numResults,
                    NamedManagedTensor **results, int32_t threads,
                    uint32_t flags, MlirStringCallback onError, void *userData);

/// Tries to end the call of compiled code that this thread is in, which then
/// fails. Call it from a handler of SIGURG that has SA_SIGINFO and SA_NODEFER,
/// with the handler's third argument; it may not return. It passes the signal
/// on to the call's other threads. Send the signal again until the call has
/// ended. It does not end a call on a GPU or in a loaded library, nor a wait
/// for ranks.
MLIR_CAPI_EXPORTED void namedCallInterrupt(void *context);

enum { NAMED_MAX_THREADS = 1024 };

/// NAMED_NUM_THREADS, OMP_NUM_THREADS, or else this process's share of the
/// processors; 0 on failure.
MLIR_CAPI_EXPORTED int32_t
namedGetDefaultThreadCount(MlirStringCallback onError, void *userData);

typedef enum NamedCacheCounter {
  /// The successes of `namedExecutableCompile`, by where the code came from.
  NAMED_CACHE_COMPILED,
  NAMED_CACHE_MEMORY_HITS,
  NAMED_CACHE_DISK_HITS,
  /// The functions that the cache now keeps in memory.
  NAMED_CACHE_ENTRIES
} NamedCacheCounter;

MLIR_CAPI_EXPORTED uint64_t namedCacheGetCount(NamedCacheCounter counter);

/// For a host that calls `exit` while other threads may be using this API.
/// Waits until none is in LLVM, and blocks any that would enter it later.
MLIR_CAPI_EXPORTED void namedPrepareForExit(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_EXECUTION_H
