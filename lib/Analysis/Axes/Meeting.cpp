// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Unifies the dimensions that meet on a loop.

#include "Axes/Clash.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// The flags that hold of a result only if they hold of all operands.
constexpr uint8_t kOfAll = Factor::Copy;

static StringAttr getOwnName(const AxisGraph &graph, Factors dim) {
  return dim.size() == 1 ? graph[dim.front().axis].name : nullptr;
}

static bool isWeak(const AxisGraph &graph, Factors dim) {
  return llvm::any_of(dim, [&](const Factor &factor) {
    return !graph[factor.axis].name && !graph[factor.axis].parents.empty();
  });
}

/// A weak name may meet any other: a third of `gate` is `hidden`. It is a
/// mistake only if the other side's name is on another dimension of this
/// operand, or one just reduced, and on no other dimension of that one.
static std::optional<std::array<StringAttr, 2>>
findWeakClash(const AxisInference &inference, ArrayRef<Operand> operands,
              std::array<OperandDim, 2> sides, bool isSummed) {
  auto get = [&](OperandDim dim) {
    return operands[dim.operand].dims[dim.dim];
  };
  std::array<bool, 2> weak{isWeak(inference.graph, get(sides[0])),
                           isWeak(inference.graph, get(sides[1]))};
  if (!weak[0] && !weak[1])
    return std::nullopt;
  std::array<SmallVector<StringAttr, 4>, 2> names{
      inference.getNames(get(sides[0])), inference.getNames(get(sides[1]))};
  if (names[0].empty() || names[1].empty() ||
      llvm::any_of(names[0], [&](StringAttr name) {
        return llvm::is_contained(names[1], name);
      }))
    return std::nullopt;

  auto isElsewhere = [&](StringAttr name, OperandDim side) {
    for (auto [position, dim] : llvm::enumerate(operands[side.operand].dims))
      if (position != side.dim &&
          llvm::is_contained(inference.getNames(dim), name))
        return true;
    // The gradient of a concatenation pads its pieces, and adds them.
    return !inference.graph[get(side).front().axis].has(AxisInfo::Padded) &&
           llvm::is_contained(
               inference.getNames(operands[side.operand].state->reduced), name);
  };
  for (unsigned side : {0, 1}) {
    // A weight may well map a slice of its output to that output.
    if (isSummed && !weak[side])
      continue;
    for (StringAttr name : names[1 - side]) {
      if (!isElsewhere(name, sides[side]) || isElsewhere(name, sides[1 - side]))
        continue;
      std::array<StringAttr, 2> clashing{name, name};
      clashing[side] = names[side].front();
      return clashing;
    }
  }
  return std::nullopt;
}

/// The name of the second side, if the first has only a part of that axis, and
/// another part in another dimension. So do windows that were put together
/// again without a transpose.
static StringAttr findSpreadAxis(const AxisGraph &graph,
                                 ArrayRef<Operand> operands,
                                 std::array<OperandDim, 2> sides) {
  ArrayRef<Factors> dims = operands[sides[0].operand].dims;
  ArrayRef<Factors> theirs = operands[sides[1].operand].dims;
  if (dims[sides[0].dim].size() < 2 || theirs[sides[1].dim].size() != 1)
    return nullptr;
  StringAttr name = graph.getLabel(theirs[sides[1].dim].front().axis);
  auto hasPart = [&](Factors dim) {
    return llvm::any_of(dim, [&](const Factor &factor) {
      return !graph.getLabel(factor.axis) &&
             graph.getWholeLabel(factor.axis) == name;
    });
  };
  auto hasName = [&](Factors dim) {
    return llvm::any_of(dim, [&](const Factor &factor) {
      return graph.getWholeLabel(factor.axis) == name;
    });
  };
  return name && hasPart(dims[sides[0].dim]) &&
                 llvm::count_if(dims, hasPart) > 1 &&
                 llvm::count_if(theirs, hasName) == 1
             ? name
             : nullptr;
}

/// The factors that the meeting of `x` and `y` is described by.
static bool prefersFirst(const AxisGraph &graph, Factors x, Factors y) {
  auto rank = [&](Factors dim) {
    auto isLabelled = [&](const Factor &f) { return graph.getLabel(f.axis); };
    // The side that changed last is the likelier cause of a later finding.
    return std::tuple(llvm::any_of(dim, isLabelled), dim.size(),
                      !dim.front().has(Factor::Uniform),
                      dim.front().getLastChange());
  };
  return rank(x) >= rank(y);
}

/// Calls `visit` for each pair of factors that may index the same points.
template <typename Visit>
static void forEachOverlap(const AxisGraph &graph, Factors x, Factors y,
                           Visit visit) {
  if (x.size() == y.size() &&
      (x.size() == 1 || llvm::equal(x, y, [&](Factor a, Factor b) {
         return graph[a.axis].size == graph[b.axis].size;
       }))) {
    for (auto [a, b] : llvm::zip_equal(x, y))
      visit(a, b, /*isCertain=*/true);
    return;
  }
  int64_t start = 1;
  for (const Factor &a : x) {
    int64_t end = multiplyOrDynamic(start, graph[a.axis].size), low = 1;
    for (const Factor &b : y) {
      int64_t high = multiplyOrDynamic(low, graph[b.axis].size);
      bool isKnown = ShapedType::isStatic(end) && ShapedType::isStatic(high);
      if (!isKnown || (low < end && start < high))
        visit(a, b, isKnown || x.size() == 1 || y.size() == 1);
      low = high;
    }
    start = end;
  }
}

/// `best`, with the facts of those factors of `other` that overlap each.
static Factors combine(AxisInference &inference, Factors best, Factors other) {
  MutableArrayRef<Factor> merged;
  forEachOverlap(
      inference.graph, best, other,
      [&](const Factor &own, const Factor &theirs, bool) {
        size_t position = &own - best.data();
        Factor factor = merged.empty() ? own : merged[position];
        factor.flags = (factor.flags & theirs.flags & kOfAll) |
                       ((factor.flags | theirs.flags) & ~kOfAll);
        factor.softmax = factor.softmax ? factor.softmax : theirs.softmax;
        if (factor.flags == own.flags && factor.softmax == own.softmax)
          return;
        if (merged.empty())
          merged = inference.keep(best);
        merged[position] = factor;
      });
  return merged.empty() ? best : merged;
}

bool AxisInference::meet(ArrayRef<Operand> operands,
                         MutableArrayRef<Factors> onLoop,
                         const LoopSignature *loops, std::optional<Flow> flow) {
  auto isSummed = [&](unsigned loop) {
    return loops && loops->getKind(loop) == AxisKind::Reduced;
  };
  bool isSound = true;
  auto report = [&](OperandDim first, OperandDim second, unsigned loop,
                    std::array<StringAttr, 2> names, bool isReordering,
                    bool isCertain) {
    isSound = false;
    reportClash(*this, {SmallVector<Operand, 2>(operands), first, second, names,
                        isReordering, isCertain, isSummed(loop), flow});
  };

  // Unifying replaces weak names, and would show a broadcast dimension under
  // the name that it meets by mistake. So names are compared first.
  SmallVector<OperandDim, 8> leaders(onLoop.size());
  SmallVector<std::pair<OperandDim, unsigned>, 8> followers;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    for (auto [position, loop] : llvm::enumerate(operand.loops)) {
      OperandDim dim{unsigned(index), unsigned(position)};
      if (loop == Operand::kNoLoop || operand.dims[position].empty())
        continue;
      if (onLoop[loop].empty()) {
        onLoop[loop] = operand.dims[position];
        leaders[loop] = dim;
        continue;
      }
      followers.emplace_back(dim, loop);
      std::array given{getOwnName(graph, onLoop[loop]),
                       getOwnName(graph, operand.dims[position])};
      if (isSound && given[0] && given[1] && given[0] != given[1])
        report(leaders[loop], dim, loop, given, false, true);
      if (auto names = isSound
                           ? findWeakClash(*this, operands,
                                           {leaders[loop], dim}, isSummed(loop))
                           : std::nullopt)
        report(leaders[loop], dim, loop, *names, false, false);
      for (auto sides :
           {std::array{leaders[loop], dim}, std::array{dim, leaders[loop]}})
        if (StringAttr name =
                isSound ? findSpreadAxis(graph, operands, sides) : nullptr)
          report(leaders[loop], dim, loop, {name, name}, true, false);
    }
  }

  for (auto [dim, loop] : followers) {
    Factors own = onLoop[loop], other = operands[dim.operand].dims[dim.dim];
    if (!isSound || own.data() == other.data())
      continue;
    forEachOverlap(graph, own, other,
                   [&](const Factor &a, const Factor &b, bool isCertain) {
                     if (!isCertain)
                       return;
                     collisions.addMeeting(own, a, b);
                     collisions.addMeeting(other, b, a);
                   });
    bool keepsOwn = prefersFirst(graph, own, other);
    if (auto mismatch = graph.unify(getAxes(own), getAxes(other))) {
      report(
          leaders[loop], dim, loop,
          {graph.getLabel(mismatch->first), graph.getLabel(mismatch->second)},
          mismatch->isReordering, mismatch->isCertain);
      continue;
    }
    onLoop[loop] =
        keepsOwn ? combine(*this, own, other) : combine(*this, other, own);
    if (!keepsOwn)
      leaders[loop] = dim;
  }
  return isSound;
}

const TensorState *AxisInference::meet(const TensorState &actual, Value value,
                                       const TensorState &expected, Flow flow) {
  size_t rank = expected.dims.size();
  if (actual.dims.size() != rank)
    return &expected;
  if (&actual == &expected)
    return &actual;
  auto loops = llvm::to_vector<4>(llvm::seq<unsigned>(rank));
  std::array<Operand, 2> sides{
      Operand{&actual, value, SmallVector<Factors, 4>(actual.dims), loops},
      Operand{&expected, {}, SmallVector<Factors, 4>(expected.dims), loops}};
  SmallVector<Factors, 4> dims(rank);
  if (!meet(sides, dims, nullptr, flow))
    return &expected;

  TensorState *met = make(actual);
  met->dims = keep(dims);
  met->isAnonymous &= expected.isAnonymous;
  met->mixing = independence.merge(actual.mixing, expected.mixing);
  if (flow.kind == Flow::Merge) {
    met->isConstant = met->isMaskValue = false;
    met->isUpdated |= expected.isUpdated;
    met->facts = nullptr;
    met->coordinates = {};
    if (met->insertions.empty())
      met->insertions = expected.insertions;
  }
  return met;
}

const TensorState *AxisInference::meetNames(const TensorState &state,
                                            Value value, ArrayRef<Label> labels,
                                            Value origin, Flow flow) {
  auto isGiven = [&](const Label &label) {
    return label.name && label.origin == origin;
  };
  if (llvm::none_of(labels, isGiven) || labels.size() != state.dims.size())
    return &state;
  // Names say nothing of the values.
  SmallVector<Factors, 4> dims;
  for (auto [label, size] : llvm::zip_equal(
           labels, cast<RankedTensorType>(value.getType()).getShape()))
    dims.push_back(
        isGiven(label)
            ? setFlags(makeNamedDim(size, label.name, origin), Factor::Copy)
            : Factors());
  const TensorState *given = make(TensorState{keep(dims)});
  const TensorState *met =
      meet(state, value == origin ? Value() : value, *given, flow);
  if (met != given)
    return met;
  TensorState *fresh = makeState(value.getType(), labels, origin);
  fresh->mixing = state.mixing;
  return fresh;
}

const TensorState *AxisInference::meetGivenNames(const TensorState &state,
                                                 Slot slot) {
  auto result = dyn_cast<OpResult>(slot.value);
  return meetNames(state, slot.value, site.expansion->instance->get(slot),
                   slot.value,
                   result ? Flow{Flow::Written, result.getResultNumber()}
                          : Flow{Flow::Merge});
}
