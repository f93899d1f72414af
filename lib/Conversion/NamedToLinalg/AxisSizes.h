// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The run-time meaning of a signature: sizes, offsets and checks.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_AXISSIZES_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_AXISSIZES_H

#include "SizeTracker.h"
#include "named/Dialect/Named/Transforms/Transforms.h"
#include "named/Rules/Signature.h"
#include "named/Rules/Wording.h"

namespace mlir::named {

/// Finds the size of each axis of an op, and emits every check that its
/// signature and its result types call for.
class AxisSizes {
public:
  /// `original` gives the names for the messages.
  AxisSizes(Operation *op, const Signature &signature, const ErasedOp &original,
            SizeTracker &tracker);

  /// An attribute exactly where the signature's size is static, and null for a
  /// counted axis.
  OpFoldResult operator[](unsigned axis) const { return axes[axis]; }

  Value getAsValue(unsigned axis) const { return toValue(axes[axis]); }

  /// A constant is built at the start of the op's block.
  Value toValue(OpFoldResult size) const { return tracker.toValue(size); }

  OpFoldResult getSize(OperandDim dim) const;

  /// Where `Signature::windows[window]` starts, from the front.
  OpFoldResult getOffset(unsigned window) const { return offsets[window]; }

  ArrayRef<OpFoldResult> getResultSizes(unsigned result) const {
    return results[result];
  }

  Wording getWording() const;
  /// The start of a message about the op.
  std::string getPrefix() const;
  /// How a message refers to `dim`.
  std::string describe(OperandDim dim) const;
  std::string describeResult(unsigned dim) const;

private:
  void takeGivenSizes();
  void matchPlainDims();
  void split(OperandDim dim, const Index &index);
  void cut(OperandDim dim, const Index &index);
  void pick(OperandDim dim, const Index &index);
  void slide(OperandDim dim, const Index &index);
  void finishResult(OpResult result);

  OpFoldResult getValue(const Extent &extent);
  OpFoldResult getSize(const Index &index);
  OpFoldResult multiplySaturating(ArrayRef<OpFoldResult> factors);
  void forEachDim(Index::Kind kind,
                  function_ref<void(OperandDim, const Index &)> visit);

  Operation *op;
  const Signature &signature;
  const ErasedOp &original;
  SizeTracker &tracker;
  Builder builder;
  SmallVector<OpFoldResult> axes, offsets;
  SmallVector<SmallVector<OpFoldResult>, 1> results;
};

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_AXISSIZES_H
