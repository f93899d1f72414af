// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The backward pass over the ops of one block.

#ifndef NAMED_LIB_TRANSFORMS_GRAD_DIFFERENTIATION_H
#define NAMED_LIB_TRANSFORMS_GRAD_DIFFERENTIATION_H

#include "Derivatives.h"
#include "Total.h"
#include "named/Builder/ControlFlow.h"
#include "named/Builder/Functions.h"

namespace mlir::named {

class ScanGradient;

class Differentiation {
public:
  /// `loop` is the scan whose body is differentiated, if it is one's.
  Differentiation(Emitter &emitter, ValueRange inputs,
                  ScanGradient *loop = nullptr)
      : e(emitter), varied(inputs.begin(), inputs.end()), loop(loop) {}

  /// Propagates the gradients `seeds` of `outputs` to the values that `ops`
  /// use.
  LogicalResult run(ArrayRef<Operation *> ops, ValueRange outputs,
                    ArrayRef<TensorExpr> seeds);

  /// The gradient of `value`; nothing if no use has given it one.
  TensorExpr find(Value value) {
    return gradients.contains(value) ? getTotal(value).get() : TensorExpr();
  }

  /// The same in the type of `value`, and zeros in place of nothing.
  Value get(Value value);

  void add(Value value, TensorExpr gradient) {
    if (varied.contains(value))
      getTotal(value).add(gradient);
  }

  /// The values in and around the loop or branch `op` that lie on a way from an
  /// input to a result with a gradient. Fails if one of those that it captures
  /// or carries is a number.
  FailureOr<DenseSet<Value>> findActive(Operation *op) const;

  /// Notes that `results` do the work of `op`, which stays until `commit`.
  void replace(Operation *op, ValueRange results) {
    replacements.emplace_back(op, results);
  }

  /// Redirects the uses of the replaced ops, and returns those ops.
  SmallVector<Operation *> commit(OnReplace onReplace = {});

  Emitter &e;

private:
  bool usesVaried(Operation *op) const;
  Total &getTotal(Value value) {
    return gradients.try_emplace(value, value.getType()).first->second;
  }
  LogicalResult step(Operation *op);
  LogicalResult stepIntoRegions(Operation *op);
  LogicalResult stepThrough(Operation *op, ArrayRef<Operation *> parts,
                            ValueRange results);

  /// The values that may change smoothly with the inputs.
  DenseSet<Value> varied;
  DenseMap<Value, Total> gradients;
  ScanGradient *loop;
  SmallVector<std::pair<Operation *, SmallVector<Value>>, 0> replacements;
};

/// Starts the error that `op` has no derivative.
InFlightDiagnostic refuse(Operation *op);

} // namespace mlir::named

#endif // NAMED_LIB_TRANSFORMS_GRAD_DIFFERENTIATION_H
