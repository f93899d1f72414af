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
  Copies numbers;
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

AxisId CallSummaries::clone(AxisId axis, Copies &copies, unsigned depth) {
  AxisGraph &graph = inference.graph;
  if (AxisId known = copies.lookup(graph.find(axis)))
    return known;
  AxisId made = copies[graph.find(axis)] = graph.add(0);
  graph[made] = graph[axis];
  graph[made].whole = graph[made].original = 0;
  AxisList parts;
  if (depth < kMaxFactors)
    for (AxisId part : graph[axis].parts)
      parts.push_back(clone(part, copies, depth + 1));
  graph[made].parts = {};
  graph.link(made, parts);
  return made;
}

CallSummaries::States
CallSummaries::clone(ArrayRef<const TensorState *> states) {
  Copies copies;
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
  summaries.try_emplace(std::move(key), clone(all));
}

std::optional<CallSummaries::States>
CallSummaries::replay(const Key &key, ArrayRef<const TensorState *> arguments) {
  auto found = summaries.find(key);
  if (found == summaries.end())
    return std::nullopt;
  States states = clone(found->second);
  unsigned mixing = 0;
  for (auto [actual, recorded] : llvm::zip(arguments, states)) {
    if (!actual)
      continue;
    for (auto [own, theirs] : llvm::zip_equal(actual->dims, recorded->dims))
      (void)inference.graph.unify(getAxes(own), getAxes(theirs));
    inference.forget(*actual);
    mixing = inference.independence.merge(mixing, actual->mixing);
  }
  states.erase(states.begin(), states.begin() + arguments.size());
  for (const TensorState *&state : states) {
    if (!state)
      continue;
    TensorState *result = inference.make(*state);
    result->mixing = mixing;
    inference.independence.addResult(inference.site, *result);
    state = result;
  }
  return states;
}
