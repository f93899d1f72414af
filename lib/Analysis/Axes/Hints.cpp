// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Hints.h"

#include "Declarations.h"
#include "named/Dialect/Named/IR/Hints.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

DictionaryAttr named::detail::getHints(Value value) {
  if (Operation *op = value.getDefiningOp())
    return op->getRawDictionaryAttrs();
  auto argument = cast<BlockArgument>(value);
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function && argument.getOwner()->isEntryBlock()
             ? function.getArgAttrDict(argument.getArgNumber())
             : nullptr;
}

static bool hasName(const SpecDim &dim) {
  return llvm::any_of(dim, [](SpecFactor own) { return !own.name.empty(); });
}

Factors Hints::makeDim(const SpecDim &dim, Value origin) {
  FactorList factors;
  for (auto [name, size] : dim)
    llvm::append_range(
        factors,
        name.empty()
            ? inference.makeDim(size, 0, AxisInfo::Feature)
            : inference.makeNamedDim(
                  size, StringAttr::get(inference.site.op->getContext(), name),
                  origin));
  return inference.keep(factors);
}

/// After a finding the value has the given names, so that it draws no other.
const TensorState *Hints::meet(const TensorState *state, Value value,
                               ArrayRef<Factors> given, Flow flow) {
  // Names say nothing of the values.
  MutableArrayRef<Factors> dims = inference.keep(given);
  for (Factors &dim : dims)
    dim = inference.setFlags(dim, Factor::Copy);
  TensorState *expected = inference.make(TensorState{dims});
  expected->isAnonymous = state->weight || state->isConstant;
  if (const TensorState *met = inference.meet(*state, value, *expected, flow);
      met != expected)
    return met;
  TensorState *fresh = inference.makeState(value.getType());
  dims = inference.keep(fresh->dims);
  for (auto [dim, own] : llvm::zip_equal(dims, given))
    dim = own.empty() ? dim : own;
  fresh->dims = dims;
  fresh->mixing = state->mixing;
  return fresh;
}

const TensorState *Hints::expect(const TensorState *state, Value value,
                                 const Spec &spec, Flow flow) {
  bool isArgument = isa<BlockArgument>(value) && flow.kind != Flow::Returned;
  auto given = llvm::map_to_vector<4>(spec, [&](const SpecDim &dim) {
    return hasName(dim) ? makeDim(dim, isArgument ? value : Value())
                        : Factors();
  });
  return meet(state, value, given, flow);
}

const TensorState *Hints::relabel(const TensorState *state, Value value,
                                  const Spec &spec) {
  MutableArrayRef<Factors> dims = inference.keep(state->dims);
  inference.forget(*state);
  for (auto [dim, given] : llvm::zip_equal(dims, spec))
    if (!given.empty())
      dim = makeDim(given, isa<BlockArgument>(value) ? value : Value());
  TensorState *fresh = inference.make(TensorState{dims});
  fresh->mixing = state->mixing;
  return fresh;
}

/// An annotation's names are a function's own words for its caller's axes. So
/// each stands for one axis in its scope. It promises only equal sizes, and so
/// holds weakly.
const TensorState *Hints::annotate(const TensorState *state, Value value,
                                   const Spec &spec, Attribute scope,
                                   Flow flow) {
  auto getName = [](const SpecDim &dim) {
    return dim.size() == 1 ? dim.front().name : "";
  };
  auto getKey = [&](const SpecDim &dim) {
    return std::tuple(inference.site.expansion, scope, getName(dim));
  };
  // A name that is there twice speaks of sizes.
  auto isVariable = [&](const SpecDim &dim) {
    return !getName(dim).empty() &&
           llvm::count(llvm::map_range(spec, getName), getName(dim)) == 1;
  };
  // A caller that has merged a dimension away uses the function along another.
  auto isMerged = [&](StringRef name) {
    return llvm::any_of(state->dims, [&](Factors own) {
      return own.size() > 1 &&
             llvm::is_contained(inference.getNames(own), name);
    });
  };
  const AxisGraph &graph = inference.graph;
  SmallVector<Factors, 4> given(spec.size());
  for (auto [dim, own, wanted] : llvm::zip_equal(spec, state->dims, given)) {
    if (!isVariable(dim) || own.empty())
      continue;
    int64_t size = dim.front().size;
    if (Factors known = bound.lookup(getKey(dim));
        !known.empty() && graph.getSize(getAxes(known)) == size)
      wanted = inference.derive(known, size);
    else if (!isMerged(getName(dim)) &&
             (!inference.getNames(own).empty() ||
              !inference.program.givenSpecNames.contains(getName(dim))))
      wanted = inference.derive(makeDim(dim, Value()), size);
  }
  state = meet(state, value, given, flow);
  for (auto [dim, own] : llvm::zip_equal(spec, state->dims)) {
    if (!isVariable(dim) || own.empty())
      continue;
    // What a softmax or a mask did to this value does not hold of the next.
    bound.try_emplace(
        getKey(dim),
        inference.keep(llvm::map_to_vector<4>(own, [](const Factor &factor) {
          return Factor{factor.axis, 0, factor.trail};
        })));
  }
  return state;
}

const TensorState *Hints::apply(const TensorState *state, Value value,
                                DictionaryAttr attrs, Flow flow) {
  for (StringRef kind : hint::kSpecs) {
    Spec spec = readSpec(attrs, kind, value.getType());
    if (spec.empty() || spec.size() != state->dims.size())
      continue;
    if (kind == hint::kExpect)
      state = expect(state, value, spec, flow);
    else if (kind == hint::kRelabel)
      state = relabel(state, value, spec);
    else
      state = annotate(state, value, spec, attrs.get(hint::kScope), flow);
  }
  return state;
}
