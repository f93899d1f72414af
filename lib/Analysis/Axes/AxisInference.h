// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Axis inference: follows dimensions, as ordered factors, forward and backward
// through every op with a rule. It only reports, and runs after typing.
//
// One walk unifies all axes. Checks that read names wait until it has ended,
// since a name may arrive from a later op.

#ifndef NAMED_LIB_ANALYSIS_AXES_AXISINFERENCE_H
#define NAMED_LIB_ANALYSIS_AXES_AXISINFERENCE_H

#include "Axes/Collisions.h"
#include "Axes/Display.h"
#include "Axes/Findings.h"
#include "Axes/Independence.h"

#include "named/Rules/Wording.h"

#include <deque>

namespace mlir::named::detail {

/// Where two tensors meet without an op that has both as operands.
struct Flow {
  enum Kind : uint8_t {
    Argument,
    Result,
    Merge,
    Carry,
    Store,
    Written,
    Expected,
    /// A spec on a value, and on a result of the function.
    Specified,
    Returned
  };
  Kind kind;
  /// Of the argument, result or operand.
  unsigned index = 0;
  Operation *callee = nullptr;
};

/// The state that the walk and the rules of ops share.
class AxisInference {
public:
  explicit AxisInference(const Program &program);
  AxisInference(const AxisInference &) = delete;

  /// Walks the program, and returns one finding for each mistake.
  std::vector<Finding> run();

  //===--------------------------------------------------------------------===//
  // States (Tensors.cpp)
  //===--------------------------------------------------------------------===//

  template <typename T>
  T *make(T value) {
    return new (allocator) T(std::move(value));
  }
  template <typename Range>
  auto keep(const Range &values) {
    return ArrayRef(values).copy(allocator);
  }
  const Event *addEvent(Event::Kind kind, const Event *previous = nullptr) {
    return make(Event{kind, site, previous});
  }
  /// `dim`, with the event added to each factor.
  Factors addEvent(Event::Kind kind, Factors dim);
  /// `dim`, with flags cleared and then set.
  Factors setFlags(Factors dim, uint8_t set, uint8_t clear = 0);

  Factors makeDim(int64_t size, uint8_t flags = 0, uint8_t axisFlags = 0);
  /// Gives `axis` a name, which `value` has or else `site` writes.
  Factor addName(AxisId axis, StringAttr name, Value value,
                 const Event *trail = nullptr);
  Factors makeNamedDim(int64_t size, StringAttr name, Value value);
  /// `dim` at `size`: itself if that is its static size, and else derived.
  Factors resize(Factors dim, int64_t size);
  Factors derive(Factors dim, int64_t size);
  /// New axes for a value of `type`, named as `labels`, which may be empty.
  TensorState *makeState(Type type, ArrayRef<Label> labels = {},
                         Value value = {});
  /// The state of a value that no rule gives one.
  const TensorState *makeUnknown(Slot slot);

  /// The state of `slot`, which need not have been defined yet.
  const TensorState &get(Slot slot);
  /// The same for one use. Axes that unrelated places may share are renewed.
  const TensorState &use(Slot slot);
  void define(Slot slot, const TensorState *state);
  /// Says that some op may sum what softmax has normalised in `state`.
  void forget(const TensorState &state);
  MutableArrayRef<const TensorState *> makeStates(size_t count);

  //===--------------------------------------------------------------------===//
  // Meeting (Meeting.cpp)
  //===--------------------------------------------------------------------===//

  /// Unifies the dimensions of `operands` on each loop into `onLoop`. Without a
  /// `flow`, `loops` are the op's. Returns false after a finding.
  bool meet(ArrayRef<Operand> operands, MutableArrayRef<Factors> onLoop,
            const LoopSignature *loops, std::optional<Flow> flow = {});
  /// Unifies two tensors by position. After a finding, `expected` wins.
  const TensorState *meet(const TensorState &actual, Value value,
                          const TensorState &expected, Flow flow);
  /// Meets the names that `slot` is the first to have.
  const TensorState *meetGivenNames(const TensorState &state, Slot slot);
  /// Meets those of `labels` that come from `origin`. `value` has `state`.
  const TensorState *meetNames(const TensorState &state, Value value,
                               ArrayRef<Label> labels, Value origin, Flow flow);

  void warn(Warning rule, Site where, ArrayRef<StringAttr> names,
            std::function<void(Report &)> explain, bool isError = false);
  SmallVector<StringAttr, 4> getNames(Factors dim) const;
  /// The dimensions of `operand` as messages show them.
  Dims show(const Operand &operand, Site where) const;
  /// Whether the current op computes a gradient, in a program with specs.
  bool isInBackwardPass() const {
    return program.hasSpecs && (site.expansion->isBackward ||
                                named::isInBackwardPass(site.op->getLoc()));
  }

  ArrayRef<const Expansion *> getExpansions(const Instance &instance) const {
    auto found = expansionsOf.find(&instance);
    if (found == expansionsOf.end())
      return {};
    return found->second;
  }

  const Program &program;
  AxisGraph graph;
  Display display{graph};
  Collisions collisions{*this};
  Independence independence;

  /// The op that the walk is at.
  Site site;
  std::deque<Expansion> expansions;
  DenseMap<const Instance *, SmallVector<const Expansion *, 1>> expansionsOf;
  /// The checks that wait for the end of the walk.
  std::vector<std::function<void()>> deferred;
  std::vector<Finding> findings;
  /// The softmaxes, or their exponentials, whose normalised dimension some op
  /// sums or may sum.
  DenseSet<const Event *> summed;
  /// The axes, and not their classes, of which a slice has taken most.
  DenseSet<AxisId> shortened;
  /// The dimensions that the current loops pick at a computed position.
  std::vector<std::pair<Site, Factors>> picks;

  /// An op that passes on none of an operand's axes.
  struct Loss {
    Site site;
    unsigned operand;
    const TensorState *state;
    /// Otherwise its sizes are not understood.
    bool lacksRule;
  };
  std::vector<Loss> losses;

private:
  void checkStrictly();

  llvm::BumpPtrAllocator allocator;
};

/// Takes all steps of the program (Walk.cpp).
void walkProgram(AxisInference &inference);

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_AXISINFERENCE_H
