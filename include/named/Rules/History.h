// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The history of a dimension: the merges and alignments that made it, and the
// mistakes that they reveal later.

#ifndef NAMED_RULES_HISTORY_H
#define NAMED_RULES_HISTORY_H

#include "named/Rules/Wording.h"

namespace mlir::named {

/// A merge or an insertion in the history of a dimension.
struct Event {
  /// The dimensions that were merged into it, the slowest first. Without any,
  /// it is a placeholder that alignment inserted.
  Dims parts;

  bool isPlaceholder() const { return parts.empty(); }
  bool operator==(const Event &other) const;
};

/// An event of an operand dimension, by its place in that dimension's list.
struct EventRef {
  OperandDim dim;
  unsigned index;
};

/// What an op does with the events of its operands.
struct HistoryStep {
  struct Passed {
    unsigned result, dim;
    Event event;
    /// What it follows from, unless the op starts it.
    std::optional<EventRef> source = std::nullopt;
    /// Whether it is the source's event, rather than one that the op causes.
    bool isUnchanged = false;
  };
  SmallVector<Passed, 2> passed;

  /// The first mistake, with an event for each of its culprits.
  std::optional<Explanation> mistake;
  SmallVector<EventRef, 2> evidence;
};

/// Whether an op may give its results an event although its operands have none.
bool startsHistory(const Signature &signature);

/// `results` are the dimensions of the op's results, with all their names. An
/// op `accumulates` if its result grows with the number of elements it reduces.
HistoryStep followHistory(const Signature &signature, ArrayRef<Dims> operands,
                          ArrayRef<Dims> results, bool accumulates,
                          function_ref<ArrayRef<Event>(OperandDim)> getEvents,
                          const Wording &wording);

} // namespace mlir::named

#endif // NAMED_RULES_HISTORY_H
