// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a call did, to be replayed for others with arguments that are alike.
//
// Walking a function again for each call could take exponential time. A replay
// finds no mistake inside the callee, but its first walk has.

#ifndef NAMED_LIB_ANALYSIS_AXES_CALLSUMMARIES_H
#define NAMED_LIB_ANALYSIS_AXES_CALLSUMMARIES_H

#include "Axes/AxisInference.h"

#include <map>

namespace mlir::named::detail {

class CallSummaries {
public:
  using Key = std::vector<uintptr_t>;
  using States = SmallVector<const TensorState *, 4>;

  explicit CallSummaries(AxisInference &inference) : inference(inference) {}

  /// Equal for calls whose arguments have the same names, factors and facts.
  Key getKey(const Instance &callee, ArrayRef<const TensorState *> arguments);

  /// Stores the states of a call that has just ended. Any may be null.
  void record(Key key, ArrayRef<const TensorState *> arguments,
              ArrayRef<const TensorState *> results);

  /// Unifies `arguments` as the recorded call did, and returns its results.
  std::optional<States> replay(const Key &key,
                               ArrayRef<const TensorState *> arguments);

private:
  using AxisMap = llvm::SmallDenseMap<AxisId, AxisId, 16>;
  /// What recorded classes stand for: axes of the arguments, or new ones.
  struct Copies {
    AxisMap bound, made;
    /// Pairs that are yet to be unified.
    SmallVector<std::pair<AxisId, AxisId>> twins;
  };

  bool bind(AxisId recorded, AxisId actual, Copies &copies, unsigned depth);
  AxisId clone(AxisId axis, Copies &copies, unsigned depth);
  States clone(ArrayRef<const TensorState *> states, Copies &copies);

  AxisInference &inference;
  /// The arguments and then the results, on axes that nothing else unifies.
  std::map<Key, States> summaries;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_CALLSUMMARIES_H
