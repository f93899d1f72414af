// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The C API for tensors and devices.

#include "named-c/Tensor.h"

#include "Errors.h"
#include "named/Emulator/Emulator.h"
#include "named/Execution/Tensors.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/xxhash.h"

using namespace mlir::named;

static_assert(emulator::kDefaultDevice.device_type ==
              NAMED_DEVICE_CUDA_EMULATED);

MlirLogicalResult namedDeviceParse(MlirStringRef name, NamedDevice *device,
                                   MlirStringCallback onError, void *userData) {
  return report(parseDevice(unwrap(name)).moveInto(*device), onError, userData);
}

MlirLogicalResult namedDeviceWait(NamedDevice device, bool everyStream,
                                  MlirStringCallback onError, void *userData) {
  return report(waitFor(device, everyStream), onError, userData);
}

MlirLogicalResult namedTensorGetExtent(const NamedTensor *tensor,
                                       uintptr_t *begin, uintptr_t *end,
                                       MlirStringCallback onError,
                                       void *userData) {
  Extent extent;
  llvm::Error error = measure(*tensor).moveInto(extent);
  *begin = extent.begin;
  *end = extent.end;
  return report(std::move(error), onError, userData);
}

bool namedTensorIsContiguous(const NamedTensor *tensor) {
  return runtime::isEmpty(*tensor) || runtime::isContiguous(*tensor);
}

NamedManagedTensor *namedTensorClone(const NamedTensor *tensor,
                                     NamedDevice device,
                                     MlirStringCallback onError,
                                     void *userData) {
  OwnedTensor copy;
  report(clone(*tensor, device).moveInto(copy), onError, userData);
  return copy.release();
}

MlirLogicalResult namedTensorAssign(const NamedTensor *target,
                                    const NamedTensor *source,
                                    MlirStringCallback onError,
                                    void *userData) {
  return report(assign(*target, *source), onError, userData);
}

MlirLogicalResult namedTensorHash(const NamedTensor *tensor, int64_t *hash,
                                  MlirStringCallback onError, void *userData) {
  OwnedTensor copy;
  if (!isHost(tensor->device) || !namedTensorIsContiguous(tensor)) {
    if (llvm::Error error = clone(*tensor, kHost).moveInto(copy))
      return report(std::move(error), onError, userData);
    tensor = &copy->dl_tensor;
  }
  Extent extent;
  if (llvm::Error error = measure(*tensor).moveInto(extent))
    return report(std::move(error), onError, userData);
  auto hashBytes = [](const void *data, size_t bytes) {
    return llvm::xxh3_64bits({static_cast<const uint8_t *>(data), bytes});
  };
  *hash =
      int64_t(hashBytes(runtime::getData(*tensor), extent.end - extent.begin) ^
              hashBytes(tensor->shape, tensor->ndim * sizeof(int64_t)) * 3);
  return mlirLogicalResultSuccess();
}

bool namedStoreFloat(double value, NamedDataType dtype, void *element) {
  const llvm::fltSemantics *semantics = findSemantics(dtype);
  llvm::APFloat number(value);
  bool isInexact = false;
  if (!semantics ||
      (number.convert(*semantics, llvm::APFloat::rmNearestTiesToEven,
                      &isInexact) &
       llvm::APFloat::opOverflow))
    return false;
  llvm::StoreIntToMemory(number.bitcastToAPInt(),
                         static_cast<uint8_t *>(element), dtype.bits / 8);
  return true;
}
