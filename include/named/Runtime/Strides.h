// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Copies between tensors with any strides, and whether they overlap.

#ifndef NAMED_RUNTIME_STRIDES_H
#define NAMED_RUNTIME_STRIDES_H

#include "named/Runtime/Library.h"

#include <vector>

namespace mlir::named::runtime {

/// A copy as few nested loops as the strides allow, in the target's order.
struct CopyPlan {
  /// The steps are in bytes.
  struct Loop {
    int64_t size;
    int64_t toStep;
    int64_t fromStep;
  };

  /// Takes valid tensors of one shape and dtype that are not empty.
  CopyPlan(const NamedTensor &to, const NamedTensor &from);

  /// Whether one `memcpy` of `loops[0].size` elements does it all.
  bool isOneRun() const;

  /// The tensors are in host memory and do not overlap.
  void runOnHost() const;

  char *to;
  const char *from;
  int64_t elementBytes;
  /// At least one, from the outermost. No `toStep` is negative.
  std::vector<Loop> loops;
};

// These take valid tensors that are not empty, and read no element.

/// Whether two elements of `tensor` lie at one address.
bool overlapsItself(const NamedTensor &tensor);

/// Whether two tensors in one address space share a byte.
bool overlap(const NamedTensor &first, const NamedTensor &second);

/// Why a tensor that overlaps itself cannot be written.
constexpr const char *kOverlapsItself =
    "cannot write into a tensor in which several elements overlap at one "
    "address, as in an expanded one; copy it first";

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_STRIDES_H
