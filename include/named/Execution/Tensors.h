// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tensors as DLPack describes them: with any strides, on any device.

#ifndef NAMED_EXECUTION_TENSORS_H
#define NAMED_EXECUTION_TENSORS_H

#include "named/Execution/Target.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/ArrayRef.h"

namespace mlir::named {

// All work on a device is queued on its legacy default stream.

using runtime::Extent;
using runtime::OwnedTensor;

/// Waits for the default stream of `device`, or for all of its streams.
llvm::Error waitFor(NamedDevice device, bool everyStream);

inline llvm::ArrayRef<int64_t> getSizes(const NamedTensor &tensor) {
  return {tensor.shape, static_cast<size_t>(tensor.ndim)};
}

/// The format of a float type, or null for any other.
const llvm::fltSemantics *findSemantics(NamedDataType dtype);

/// Fails unless the device, dtype, rank, sizes and strides are valid.
llvm::Expected<Extent> measure(const NamedTensor &tensor);

/// A contiguous copy of `from` on `device`.
llvm::Expected<OwnedTensor> clone(const NamedTensor &from, NamedDevice device);

/// Writes what `from` holds now into `to`, even if they overlap. Fails if two
/// elements of `to` lie at one address.
llvm::Error assign(const NamedTensor &to, const NamedTensor &from);

} // namespace mlir::named

#endif // NAMED_EXECUTION_TENSORS_H
