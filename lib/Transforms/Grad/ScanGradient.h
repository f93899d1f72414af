// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The gradient of a scan is a scan in the other direction.

#ifndef NAMED_LIB_TRANSFORMS_GRAD_SCANGRADIENT_H
#define NAMED_LIB_TRANSFORMS_GRAD_SCANGRADIENT_H

#include "Differentiation.h"
#include "named/Builder/ScanBuilder.h"

#include <deque>

namespace mlir::named {

/// The backward body starts as a copy of the forward one, followed by its
/// gradient. The forward scan then stacks those values of the copy that the
/// gradient reads, its *residuals*, and the rest of the copy is dead.
class ScanGradient {
public:
  ScanGradient(Differentiation &outer, ScanOp scan);

  LogicalResult run();

  /// Finds sizes ahead of the loop for the results of `op`, which is in the
  /// backward body.
  void noteSizes(Operation *op);

  /// Whether the gradient of `operand` is left until after the loop. For a
  /// weight, one contraction over all steps is faster than one in each.
  bool defer(const VJPContext &context, unsigned operand);

private:
  /// The gradient of a factor of a contraction.
  struct Deferred {
    VJPContext context;
    unsigned operand;
    /// For each factor that changes from step to step, with the gradient in
    /// place of `operand`: its value in the backward body.
    SmallVector<Value, 2> factors;
  };

  void copyForwardBody();
  void copyOp(Operation *op);
  bool hasFixedSizes(Value value);
  bool isViewOfCapture(Value value) const;
  bool isWorthSaving(Value value);
  SetVector<Value> findResiduals(ValueRange roots);
  SmallVector<Value> extendForward(ArrayRef<Value> outputs);
  void loadResiduals(ValueRange roots);
  Value hoistView(Value value, IRMapping &hoisted);
  LogicalResult finishDeferred(Deferred &deferred);

  Differentiation &outer;
  Emitter &e;
  ScanOp scan;
  Size length;
  std::optional<ScanBuilder> backward;

  /// From the forward body to its copy, and back.
  IRMapping copies;
  DenseMap<Value, Value> originals;
  SmallVector<Operation *> copiedOps;
  /// The copies that are the same in all steps.
  DenseSet<Value> invariant;
  /// For the copies that are read from a stack: that, and the position of its
  /// scanned dimension.
  DenseMap<Value, std::pair<TensorExpr, int64_t>> stacks;
  /// The values of the backward body that others have replaced.
  IRMapping loaded;
  std::deque<Deferred> deferrals;
};

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_GRAD_SCANGRADIENT_H
