// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/CallSummaries.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

CallSummaries::Key
CallSummaries::getKey(const Instance &callee,
                      ArrayRef<const TensorState *> arguments) {
  const AxisGraph &graph = inference.graph;
  Key key{uintptr_t(&callee)};
  auto add = [&](auto... words) { (key.push_back(uintptr_t(words)), ...); };
  AxisMap numbers;
  for (const TensorState *state : arguments) {
    add(state != nullptr);
    if (!state)
      continue;
    add(state->isConstant, state->isAnonymous, state->isMaskValue,
        state->insertions.size());
    for (const Event *insertion : state->insertions)
      add(insertion != nullptr);
    for (Factors dim : state->dims) {
      add(dim.size());
      for (const Factor &factor : dim) {
        add(factor.flags, factor.softmax != nullptr);
        graph.forEachPart(factor.axis, [&](AxisId axis) {
          const AxisInfo &info = graph[axis];
          add(numbers.try_emplace(graph.find(axis), numbers.size())
                  .first->second,
              info.size, bool(info.name),
              graph.getLabel(axis).getAsOpaquePointer(), info.parts.size());
          return true;
        });
      }
    }
  }
  return key;
}

/// Lets `recorded` stand for `actual`, if the call taught nothing about it.
bool CallSummaries::bind(AxisId recorded, AxisId actual, Copies &copies,
                         unsigned depth) {
  const AxisGraph &graph = inference.graph;
  const AxisInfo &old = graph[recorded], &info = graph[actual];
  if (old.name != info.name || old.size != info.size ||
      (old.flags & ~info.flags) || (!old.name && !old.parents.empty()) ||
      depth == kMaxFactors || copies.made.contains(graph.find(recorded)))
    return false;
  if (!old.parts.empty() &&
      !llvm::equal(old.parts, info.parts, [&](AxisId a, AxisId b) {
        return bind(a, b, copies, depth + 1);
      }))
    return false;
  return graph.find(copies.bound.try_emplace(graph.find(recorded), actual)
                        .first->second) == graph.find(actual);
}

AxisId CallSummaries::clone(AxisId axis, Copies &copies, unsigned depth) {
  AxisGraph &graph = inference.graph;
  // A part is linked to its new whole, which must not replace an argument's.
  AxisId actual = copies.bound.lookup(graph.find(axis));
  if (actual && depth == 0)
    return actual;
  if (AxisId known = copies.made.lookup(graph.find(axis)))
    return known;
  AxisId made = copies.made[graph.find(axis)] = graph.add(0);
  graph[made] = graph[axis];
  graph[made].whole = graph[made].original = 0;
  AxisList parts;
  if (depth < kMaxFactors)
    for (AxisId part : graph[axis].parts)
      parts.push_back(clone(part, copies, depth + 1));
  graph[made].parts = {};
  graph.link(made, parts);
  if (actual)
    copies.twins.emplace_back(actual, made);
  return made;
}

CallSummaries::States CallSummaries::clone(ArrayRef<const TensorState *> states,
                                           Copies &copies) {
  States cloned;
  for (const TensorState *state : states) {
    if (!state) {
      cloned.push_back(nullptr);
      continue;
    }
    MutableArrayRef<Factors> dims = inference.keep(state->dims);
    for (Factors &dim : dims) {
      MutableArrayRef<Factor> factors = inference.keep(dim);
      for (Factor &factor : factors)
        factor.axis = clone(factor.axis, copies, 0);
      dim = factors;
    }
    TensorState *copy = inference.make(*state);
    copy->dims = dims;
    copy->facts = nullptr;
    copy->coordinates = {};
    cloned.push_back(copy);
  }
  return cloned;
}

void CallSummaries::record(Key key, ArrayRef<const TensorState *> arguments,
                           ArrayRef<const TensorState *> results) {
  States all(arguments);
  llvm::append_range(all, results);
  Copies copies;
  summaries.try_emplace(std::move(key), clone(all, copies));
}

std::optional<CallSummaries::States>
CallSummaries::replay(const Key &key, ArrayRef<const TensorState *> arguments) {
  auto found = summaries.find(key);
  if (found == summaries.end())
    return std::nullopt;
  ArrayRef<const TensorState *> recorded = found->second;
  Copies copies;
  unsigned mixing = 0;
  for (auto [actual, old] : llvm::zip(arguments, recorded)) {
    if (!actual)
      continue;
    for (auto [own, theirs] : llvm::zip_equal(actual->dims, old->dims))
      for (auto [a, b] : llvm::zip_equal(own, theirs))
        if (!bind(b.axis, a.axis, copies, 0)) {
          AxisId made = clone(b.axis, copies, 0);
          copies.twins.emplace_back(a.axis, made);
        }
    inference.forget(*actual);
    mixing = inference.independence.merge(mixing, actual->mixing);
  }
  States states = clone(recorded.drop_front(arguments.size()), copies);
  for (auto [actual, made] : copies.twins)
    (void)inference.graph.unify(actual, made);
  for (const TensorState *&state : states) {
    if (!state)
      continue;
    TensorState *result = inference.make(*state);
    result->mixing = mixing;
    inference.independence.addResult(inference.site, *result,
                                     /*broadcasts=*/false);
    state = result;
  }
  return states;
}
