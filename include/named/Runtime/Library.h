// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Version 1 of the C interface of a function that named-compile has compiled.
// Later releases may add constants, and fields at the end of the structs that
// start with their size. All else stays as it is.

#ifndef NAMED_RUNTIME_LIBRARY_H
#define NAMED_RUNTIME_LIBRARY_H

// NOLINTBEGIN
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// DLPack 1, under names that leave room for any dlpack.h. The layouts and the
// values are the same, so pointers may be cast either way.

/// DLDeviceType
enum {
  NAMED_DEVICE_CPU = 1,
  NAMED_DEVICE_CUDA = 2,
  NAMED_DEVICE_CUDA_HOST = 3,
  NAMED_DEVICE_CUDA_MANAGED = 13
};

/// DLDataTypeCode
enum {
  NAMED_INT = 0,
  NAMED_UINT = 1,
  NAMED_FLOAT = 2,
  NAMED_BFLOAT = 4,
  NAMED_BOOL = 6
};

/// DLDevice
typedef struct NamedDevice {
  int32_t device_type;
  int32_t device_id;
} NamedDevice;

/// DLDataType
typedef struct NamedDataType {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
} NamedDataType;

/// DLTensor
typedef struct NamedTensor {
  void *data;
  NamedDevice device;
  int32_t ndim;
  NamedDataType dtype;
  int64_t *shape;
  /// In elements. Null stands for contiguous and row-major.
  int64_t *strides;
  uint64_t byte_offset;
} NamedTensor;

/// DLManagedTensorVersioned
typedef struct NamedManagedTensor {
  struct {
    uint32_t major;
    uint32_t minor;
  } version;
  void *manager_ctx;
  /// Frees the tensor and this struct. Any thread may call it.
  void (*deleter)(struct NamedManagedTensor *self);
  uint64_t flags;
  NamedTensor dl_tensor;
} NamedManagedTensor;

/// The status of a call.
enum {
  NAMED_OK = 0,
  /// A count, tensor or option does not fit the function. Nothing has run.
  NAMED_BAD_ARGUMENT = 1,
  /// This machine lacks the instructions, driver or device.
  NAMED_UNAVAILABLE = 2,
  /// Dynamic sizes disagree, memory is short, or the like.
  NAMED_FAILED = 3
};

/// Any field but the first may be left at 0.
typedef struct NamedOptions {
  /// sizeof(NamedOptions)
  size_t size;
  /// The most threads on the CPU; 0 for NAMED_NUM_THREADS, OMP_NUM_THREADS or
  /// this process's share of the processors.
  int32_t threads;
  /// The CUDA device of a call that has no argument on a device.
  int32_t device_id;
  /// The CUstream or cudaStream_t to queue the work on.
  void *stream;
} NamedOptions;

/// Calls the function, from any thread, and returns a status.
///
/// The arguments are only read, but for those that `NamedFunction::writes`
/// marks. Those may share no element with any other, and after NAMED_FAILED may
/// hold some of the writes. On success the caller owns each result, which is
/// contiguous and shares memory with nothing; on failure each is null.
/// `message` gets the reason for a failure or else "", cut to `message_size`
/// bytes with its terminator. `options` and `message` may be null.
typedef int32_t NamedCall(const NamedTensor *arguments, size_t num_arguments,
                          NamedManagedTensor **results, size_t num_results,
                          const NamedOptions *options, char *message,
                          size_t message_size);

/// What an argument or result must be.
typedef struct NamedValue {
  /// -1 for a size that is not known until a call.
  const int64_t *shape;
  /// The name of each dim; "" if it has none.
  const char *const *names;
  /// As the program spells it: "f32", "i1", "index".
  const char *element_type;
  NamedDataType dtype;
  int32_t ndim;
  /// A scalar travels as a tensor of rank 0, always in host memory.
  int32_t is_scalar;
} NamedValue;

typedef struct NamedFunction {
  /// sizeof(NamedFunction) in the release that compiled it.
  size_t size;
  const char *name;
  /// "cpu" or "cuda".
  const char *target;
  /// What it was compiled for: "x86-64-v3", "sm_90".
  const char *processor;
  const NamedValue *arguments;
  size_t num_arguments;
  const NamedValue *results;
  size_t num_results;
  NamedCall *call;
  /// Frees the host and device memory that the library keeps for later calls,
  /// and returns a status.
  int32_t (*trim)(void);
  /// Null if a call writes no argument. Otherwise, for each argument: -1, or
  /// the position in the program of the result that is stored in it. Such a
  /// result is not among `results`. Read it only if `size` reaches this far.
  const int32_t *writes;
} NamedFunction;

/// Every shared library has this symbol, for a host to find with dlsym.
const NamedFunction *named_function_v1(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_RUNTIME_LIBRARY_H
