// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tensors as DLPack describes them: with any strides, on any device.

#ifndef NAMED_EXECUTION_TENSORS_H
#define NAMED_EXECUTION_TENSORS_H

#include "named/Execution/Target.h"
#include "named/Runtime/DLPack.h"

#include "llvm/ADT/ArrayRef.h"

inline bool operator==(NamedDevice lhs, NamedDevice rhs) {
  return lhs.device_type == rhs.device_type && lhs.device_id == rhs.device_id;
}

namespace mlir::named {

// All work on a device is queued on its legacy default stream.

using runtime::Extent;
using runtime::isHost;
using runtime::kHost;
using runtime::OwnedTensor;

inline llvm::Error toError(const runtime::Failure &failure) {
  return failure ? llvm::createStringError(llvm::Twine(*failure))
                 : llvm::Error::success();
}

/// Maps pinned memory to the host, and managed memory to its device.
NamedDevice normalize(NamedDevice device);

/// `cuda:N`, or what `Target::parseKind` takes.
llvm::Expected<NamedDevice> parseDevice(llvm::StringRef name);

/// Takes a normalised device. `chip` is as for `Target::open`.
llvm::Expected<Target> openTarget(NamedDevice device,
                                  llvm::StringRef chip = {});

/// Waits for the default stream of `device`, or for all of its streams.
llvm::Error waitFor(NamedDevice device, bool everyStream);

inline llvm::ArrayRef<int64_t> getSizes(const NamedTensor &tensor) {
  return {tensor.shape, static_cast<size_t>(tensor.ndim)};
}

/// Fails unless the device, dtype, rank, sizes and strides are valid.
llvm::Expected<Extent> measure(const NamedTensor &tensor);

/// A contiguous copy of `from` on `device`.
llvm::Expected<OwnedTensor> clone(const NamedTensor &from, NamedDevice device);

/// Writes what `from` holds now into `to`, even if they overlap. Fails if two
/// elements of `to` lie at one address.
llvm::Error assign(const NamedTensor &to, const NamedTensor &from);

} // namespace mlir::named

#endif // NAMED_EXECUTION_TENSORS_H
