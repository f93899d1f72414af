// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What the analysis tells of the names that axis inference has found.

#include "Axes/AxisInference.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// The states of `value` in each expansion of `instance`; at least one, which
/// may be null.
static SmallVector<const TensorState *, 2> getStates(const Instance &instance,
                                                     Value value) {
  SmallVector<const TensorState *, 2> states;
  Slot slot = instance.program->getSlot(value);
  if (const AxisInference *axes = instance.program->axes.get();
      axes && slot.isTensor())
    for (const Expansion *expansion : axes->getExpansions(instance))
      states.push_back(expansion->states[slot.number]);
  if (states.empty())
    states.push_back(nullptr);
  return states;
}

static SmallVector<std::string, 4>
describeState(const Instance &instance, Value value, const TensorState *state) {
  SmallVector<std::string, 4> dims;
  for (auto [position, label] : llvm::enumerate(instance.get(value))) {
    std::string &text = dims.emplace_back();
    bool isWritten = label.name && !label.isUnsure && !label.passedAs;
    if (state && !isWritten)
      text = instance.program->axes->display.describe(state->dims[position]);
    if (text.empty() && label.name)
      text = label.name.str();
  }
  return dims;
}

SmallVector<std::string, 1> BodyNames::describe(Value value) const {
  SmallVector<std::string, 1> texts;
  for (const TensorState *state : getStates(*instance, value)) {
    SmallVector<std::string, 4> dims = describeState(*instance, value, state);
    std::replace(dims.begin(), dims.end(), std::string(), kWildcard.str());
    std::string text = "[" + llvm::join(dims, ", ") + "]";
    if (!llvm::is_contained(texts, text))
      texts.push_back(std::move(text));
  }
  return texts;
}

SmallVector<std::string, 4> BodyNames::describeDims(Value value) const {
  return describeState(*instance, value, getStates(*instance, value).front());
}

bool BodyNames::dependsOnData(Value value) const {
  const TensorState *state = getStates(*instance, value).front();
  return state && !state->isAnonymous;
}

/// The name that every use of `dim` has for it, if a type can say that.
static StringAttr getCertainName(const AxisInference &axes, Factors dim) {
  if (dim.size() != 1)
    return nullptr;
  AxisId axis = dim.front().axis;
  return axes.graph[axis].name || !axes.display.getVote(axis).hasAbstention
             ? axes.display.getAgreedName(axis)
             : nullptr;
}

/// Whether some use takes `dim` for something else than `name`.
static bool isDisputed(const AxisInference &axes, Factors dim,
                       StringAttr name) {
  if (dim.size() != 1)
    return false;
  StringAttr agreed = axes.display.getAgreedName(dim.front().axis);
  return agreed ? agreed != name
                : bool(axes.display.getVote(dim.front().axis).dissent);
}

Dims BodyNames::getInferredDims(Value value) const {
  Dims dims = getDims(value);
  SmallVector<const TensorState *, 2> states = getStates(*instance, value);
  if (llvm::is_contained(states, nullptr))
    return dims;
  const AxisInference &axes = *instance->program->axes;
  Dims inferred = dims;
  for (auto [position, label] : llvm::enumerate(instance->get(value))) {
    StringAttr &name = inferred[position].name;
    if (!name)
      name = getCertainName(axes, states.front()->dims[position]);
    for (const TensorState *state : states) {
      Factors dim = state->dims[position];
      if (label.name ? (label.isUnsure || label.passedAs) &&
                           isDisputed(axes, dim, label.name)
                     : getCertainName(axes, dim) != name)
        name = nullptr;
    }
  }
  // A type cannot have a name twice.
  Dims all = inferred;
  for (auto [dim, typed] : llvm::zip_equal(inferred, dims)) {
    auto isSame = [name = dim.name](Dim other) { return other.name == name; };
    if (!typed.name &&
        (llvm::count_if(all, isSame) > 1 || llvm::any_of(dims, isSame)))
      dim.name = nullptr;
  }
  return inferred;
}

SmallVector<Coverage, 0> NameAnalysis::getCoverage() const {
  SmallVector<Coverage, 0> all;
  DenseMap<const Expansion *, size_t> places;
  const AxisInference *axes = program->axes.get();
  for (const Body &body : llvm::drop_begin(program->bodies)) {
    if (body.op->getRegion(0).empty() ||
        SymbolTable::getSymbolVisibility(body.op) !=
            SymbolTable::Visibility::Public)
      continue;
    all.push_back({body.op});
    if (axes && !body.live.empty())
      for (const Expansion *first :
           axes->getExpansions(*body.live.front()).take_front())
        places[first] = all.size() - 1;
  }
  if (!axes)
    return all;

  // A callee's expansion comes after its caller's, and counts for that too.
  DenseMap<const Expansion *, std::pair<size_t, size_t>> counts;
  for (const Expansion &expansion : llvm::reverse(axes->expansions)) {
    auto [numNamed, numDims] = counts.lookup(&expansion);
    for (const TensorState *state : expansion.states) {
      if (!state || state->isAnonymous)
        continue;
      for (Factors dim : state->dims) {
        numDims += !dim.empty();
        numNamed += !axes->display.describe(dim).empty();
      }
    }
    counts[expansion.caller].first += numNamed;
    counts[expansion.caller].second += numDims;
    if (auto place = places.find(&expansion); place != places.end()) {
      all[place->second].numNamed = numNamed;
      all[place->second].numDims = numDims;
    }
  }
  // A loss counts for the innermost public function around it.
  for (const Expansion &expansion : axes->expansions)
    if (auto outer = places.find(expansion.caller); outer != places.end())
      places.try_emplace(&expansion, size_t(outer->second));
  DenseSet<std::pair<size_t, Operation *>> seen;
  for (const AxisInference::Loss &loss : axes->losses) {
    auto place = places.find(loss.site.expansion);
    if (place != places.end() &&
        llvm::any_of(loss.state->dims,
                     [&](Factors dim) {
                       return !axes->display.describe(dim).empty();
                     }) &&
        seen.insert({place->second, loss.site.op}).second)
      all[place->second].losses.emplace_back(loss.site.op,
                                             getUserLocation(loss.site));
  }
  return all;
}
