// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tensors as DLPack describes them: with any strides, on any device.

#ifndef NAMED_EXECUTION_TENSORS_H
#define NAMED_EXECUTION_TENSORS_H

#include "named/Execution/Target.h"
#include "named/Runtime/Library.h"

#include "llvm/ADT/ArrayRef.h"

inline bool operator==(NamedDevice lhs, NamedDevice rhs) {
  return lhs.device_type == rhs.device_type && lhs.device_id == rhs.device_id;
}

namespace mlir::named {

// All work on a device is queued on its legacy default stream.

constexpr NamedDevice kHost = {NAMED_DEVICE_CPU, 0};
/// The emulator's sm_90, under DLPack's `kDLExtDev`.
constexpr NamedDevice kEmulator = {12, 0};

/// Takes pinned memory as the host's, and managed memory as its device's.
NamedDevice normalize(NamedDevice device);

/// Takes a normalised device.
inline bool isHost(NamedDevice device) { return device == kHost; }

/// `cuda:N`, or what `Target::parseKind` takes.
llvm::Expected<NamedDevice> parseDevice(llvm::StringRef name);

/// Takes a normalised device.
llvm::Expected<Target> openTarget(NamedDevice device);

/// Waits for the default stream of `device`, or for all of its streams.
llvm::Error waitFor(NamedDevice device, bool everyStream);

struct DeleteTensor {
  void operator()(NamedManagedTensor *tensor) const { tensor->deleter(tensor); }
};
using OwnedTensor = std::unique_ptr<NamedManagedTensor, DeleteTensor>;

inline llvm::ArrayRef<int64_t> getSizes(const NamedTensor &tensor) {
  return {tensor.shape, static_cast<size_t>(tensor.ndim)};
}

/// The addresses from a tensor's lowest byte to past its highest.
struct Extent {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool isEmpty() const { return begin == end; }
};

/// Fails unless the device, dtype, rank, sizes and strides are ones to work
/// with.
llvm::Expected<Extent> measure(const NamedTensor &tensor);

/// A contiguous copy of `from` on `device`.
llvm::Expected<OwnedTensor> clone(const NamedTensor &from, NamedDevice device);

/// Writes what `from` holds now into `to`, even if they overlap. Fails if two
/// elements of `to` lie at one address.
llvm::Error assign(const NamedTensor &to, const NamedTensor &from);

} // namespace mlir::named

#endif // NAMED_EXECUTION_TENSORS_H
