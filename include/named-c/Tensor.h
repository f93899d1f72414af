// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tensors with any strides, on any device, as DLPack describes them.
//
// Any thread may call these functions. One that fails gives its message to
// `onError`, which may be null. Work on a device is queued on its legacy
// default stream, and is waited for only where the host needs its outcome.

#ifndef NAMED_C_TENSOR_H
#define NAMED_C_TENSOR_H

#include "named/Runtime/Library.h"

#include "mlir-c/Support.h"

// NOLINTBEGIN
#ifdef __cplusplus
extern "C" {
#endif

/// The device type of the target `cuda-emulated`: DLPack's kDLExtDev. The id 0
/// is an sm_90, and any other id a compute capability: 80 for sm_80. Its
/// addresses mean nothing outside this API.
enum { NAMED_DEVICE_CUDA_EMULATED = 12 };

/// Reads "cpu", "cuda", "cuda:N" or "cuda-emulated". An empty name stands for
/// NAMED_TARGET, or if that is empty too, for "cpu". Opens no device.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedDeviceParse(MlirStringRef name, NamedDevice *device,
                 MlirStringCallback onError, void *userData);

/// Waits for the work on the device's default stream, or on all its streams.
MLIR_CAPI_EXPORTED MlirLogicalResult namedDeviceWait(NamedDevice device,
                                                     bool everyStream,
                                                     MlirStringCallback onError,
                                                     void *userData);

/// Checks the device, dtype, rank, sizes and strides. Gives the address of the
/// lowest byte and that past the highest, or 0 twice if there is no element.
MLIR_CAPI_EXPORTED MlirLogicalResult namedTensorGetExtent(
    const NamedTensor *tensor, uintptr_t *begin, uintptr_t *end,
    MlirStringCallback onError, void *userData);

/// Whether the elements of a valid tensor lie in row-major order with no gaps.
MLIR_CAPI_EXPORTED bool namedTensorIsContiguous(const NamedTensor *tensor);

/// Returns a contiguous copy on `device` for the caller to delete, or null.
MLIR_CAPI_EXPORTED NamedManagedTensor *
namedTensorClone(const NamedTensor *tensor, NamedDevice device,
                 MlirStringCallback onError, void *userData);

/// Writes what `source` holds now into `target`, which has its shape and dtype.
/// The two may overlap, or be on different devices. Fails if two elements of
/// `target` lie at one address.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedTensorAssign(const NamedTensor *target, const NamedTensor *source,
                  MlirStringCallback onError, void *userData);

/// Writes `value` to `element`, rounded to a float `dtype`. Returns false if it
/// is finite and would round to an infinity, or `dtype` is no float type.
MLIR_CAPI_EXPORTED bool namedStoreFloat(double value, NamedDataType dtype,
                                        void *element);

/// Stores a hash of the sizes of `tensor` and the bits of its elements, which
/// does not depend on its strides or its device.
MLIR_CAPI_EXPORTED MlirLogicalResult namedTensorHash(const NamedTensor *tensor,
                                                     int64_t *hash,
                                                     MlirStringCallback onError,
                                                     void *userData);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_TENSOR_H
