// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sum of the gradients that the uses of one value give it.

#ifndef NAMED_LIB_TRANSFORMS_GRAD_TOTAL_H
#define NAMED_LIB_TRANSFORMS_GRAD_TOTAL_H

#include "named/Builder/Emitter.h"

namespace mlir::named {

/// The gradient of a slice is padded with zeros to the whole. Such gradients
/// are concatenated where they do not overlap, since adding them would take
/// time in the square of their number.
class Total {
public:
  explicit Total(Type type) : type(type) {}

  void add(TensorExpr gradient);
  /// As `add`. If `gradient` is a `named.pad`, that must pad with zeros.
  void addOfView(TensorExpr gradient);
  TensorExpr get();

private:
  struct Slice {
    int64_t dim, start, end;
    TensorExpr part;
  };

  void addSlices();

  Type type;
  TensorExpr sum;
  SmallVector<Slice, 0> slices;
  /// The size of `slices`, as a multiple of the whole.
  double covered = 0;
};

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_GRAD_TOTAL_H
