// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Applies the specs that a program writes on its values.

#ifndef NAMED_LIB_ANALYSIS_AXES_HINTS_H
#define NAMED_LIB_ANALYSIS_AXES_HINTS_H

#include "Axes/AxisInference.h"
#include "named/Rules/Spec.h"

namespace mlir::named::detail {

/// The attributes of a function's argument, or of the op that gives `value`.
DictionaryAttr getHints(Value value);

class Hints {
public:
  explicit Hints(AxisInference &inference) : inference(inference) {}

  /// The state of `value` after the specs in `attrs`, which may be null.
  const TensorState *apply(const TensorState *state, Value value,
                           DictionaryAttr attrs, Flow flow);

private:
  Factors makeDim(const SpecDim &dim, Value origin);
  const TensorState *meet(const TensorState *state, Value value,
                          ArrayRef<Factors> given, Flow flow);
  const TensorState *expect(const TensorState *state, Value value,
                            const Spec &spec, Flow flow);
  const TensorState *relabel(const TensorState *state, Value value,
                             const Spec &spec);
  const TensorState *annotate(const TensorState *state, Value value,
                              const Spec &spec, Attribute scope, Flow flow);

  AxisInference &inference;
  /// The dimension that each name of an annotation stands for.
  DenseMap<std::tuple<const Expansion *, Attribute, StringRef>, Factors> bound;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_HINTS_H
