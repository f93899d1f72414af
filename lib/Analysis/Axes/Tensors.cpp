// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Makes and looks up the states of tensors.

#include "Axes/Hints.h"
#include "named/Dialect/Named/IR/Hints.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

static bool hasFactors(int64_t size) {
  return size > 1 || ShapedType::isDynamic(size);
}

Factors AxisInference::addEvent(Event::Kind kind, Factors dim) {
  MutableArrayRef<Factor> changed = keep(dim);
  for (Factor &factor : changed)
    factor.trail = addEvent(kind, factor.trail);
  return changed;
}

Factors AxisInference::setFlags(Factors dim, uint8_t set, uint8_t clear) {
  auto getFlags = [&](const Factor &factor) -> uint8_t {
    return (factor.flags & ~clear) | set;
  };
  if (llvm::all_of(dim,
                   [&](const Factor &f) { return getFlags(f) == f.flags; }))
    return dim;
  MutableArrayRef<Factor> changed = keep(dim);
  for (Factor &factor : changed)
    factor.flags = getFlags(factor);
  return changed;
}

Factors AxisInference::makeDim(int64_t size, uint8_t flags, uint8_t axisFlags) {
  if (!hasFactors(size))
    return {};
  return *make(Factor{graph.add(size, axisFlags), flags});
}

Factor AxisInference::addName(AxisId axis, StringAttr name, Value value,
                              const Event *trail) {
  graph[axis].name = name;
  graph[axis].naming = make(Event{Event::Named, site, trail, name, value});
  return {axis, 0, graph[axis].naming};
}

Factors AxisInference::makeNamedDim(int64_t size, StringAttr name,
                                    Value value) {
  if (!hasFactors(size))
    return {};
  return *make(addName(graph.add(size, AxisInfo::Feature), name, value));
}

Factors AxisInference::derive(Factors dim, int64_t size) {
  if (dim.empty() || !hasFactors(size))
    return makeDim(size);
  Factor derived{graph.derive(getAxes(dim), size), Factor::Copy,
                 dim.front().trail};
  for (const Factor &factor : dim)
    derived.flags &= factor.flags;
  return *make(derived);
}

Factors AxisInference::resize(Factors dim, int64_t size) {
  if (ShapedType::isStatic(size) && graph.getSize(getAxes(dim)) == size)
    return dim;
  return addEvent(Event::Resized, derive(dim, size));
}

TensorState *AxisInference::makeState(Type type, ArrayRef<Label> labels,
                                      Value value) {
  SmallVector<Factors, 4> dims;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    for (auto [position, size] : llvm::enumerate(tensor.getShape()))
      dims.push_back(position < labels.size() && labels[position].name
                         ? makeNamedDim(size, labels[position].name, value)
                         : makeDim(size));
  return make(TensorState{keep(dims)});
}

static StringRef getRole(Value value) {
  DictionaryAttr attrs = getHints(value);
  auto role = attrs ? attrs.getAs<StringAttr>(hint::kRole) : nullptr;
  return role ? role.getValue() : "";
}

const TensorState *AxisInference::makeUnknown(Slot slot) {
  Value value = slot.value;
  auto type = cast<RankedTensorType>(value.getType());
  Operation *op = value.getDefiningOp();
  bool isFill = isUniform(value);
  StringRef role = getRole(value);
  bool isConstant = isFill || role == "constant" ||
                    (op && op->hasTrait<OpTrait::ConstantLike>());
  // Whatever has no operands is a weight, or an argument.
  bool isLeaf = !op || (!op->getNumOperands() && !op->getNumRegions());
  bool isInput = !op && value.getParentBlock()->getParentOp() ==
                            site.expansion->instance->body->op;
  uint8_t axisFlags =
      isInput && !isConstant ? AxisInfo::Feature | AxisInfo::Weight : 0;
  if (op && isLeaf && !isFill && isa<FloatType>(type.getElementType()))
    axisFlags = AxisInfo::Feature;

  bool hasName = false;
  SmallVector<Factors, 4> dims;
  for (auto [size, label] :
       llvm::zip_equal(type.getShape(), site.expansion->instance->get(slot))) {
    uint8_t flags = isFill ? Factor::Copy : 0;
    // Typing may know more, as where a recursion is cut off.
    if (label.name && !label.isUnsure) {
      hasName = true;
      dims.push_back(setFlags(makeNamedDim(size, label.name, value), flags));
    } else {
      dims.push_back(makeDim(
          size, flags | (isLeaf ? Factor::Unbound : Factor::Loose), axisFlags));
    }
  }
  TensorState *state = make(TensorState{keep(dims)});
  state->isConstant = isConstant;
  state->isAnonymous = !hasName && (isConstant || isLeaf);
  state->isMaskValue = isConstant && isMaskValue(value);
  state->weight = role == "weight" ? value : Value();
  return state;
}

const TensorState &AxisInference::get(Slot slot) {
  if (!slot.isTensor()) {
    static const TensorState variable{{}, /*isConstant=*/false, true},
        constant{{}, /*isConstant=*/true, true},
        mask{{}, /*isConstant=*/true, true, /*isMaskValue=*/true};
    if (!matchPattern(slot.value, m_Constant()))
      return variable;
    return isMaskValue(slot.value) ? mask : constant;
  }
  const TensorState *&state = site.expansion->states[slot.number];
  if (!state)
    state = makeUnknown(slot);
  return *state;
}

const TensorState &AxisInference::use(Slot slot) {
  const TensorState &state = get(slot);
  if (state.dims.empty())
    return state;
  auto isShared = [&](const Factor &factor) {
    const AxisInfo &info = graph[factor.axis];
    return !info.name && (state.isAnonymous || factor.has(Factor::Loose) ||
                          factor.has(Factor::Unbound) || !info.parents.empty());
  };
  // The only use needs no copy.
  bool hasOthers = !slot.value.hasOneUse();
  auto changes = [&](Factors dim) {
    return llvm::any_of(dim, [&](const Factor &factor) {
      return factor.has(Factor::Unbound) || (hasOthers && isShared(factor));
    });
  };
  if (llvm::none_of(state.dims, changes))
    return state;

  MutableArrayRef<Factors> dims = keep(state.dims);
  for (Factors &dim : dims) {
    if (!changes(dim))
      continue;
    MutableArrayRef<Factor> renewed = keep(dim);
    for (Factor &factor : renewed) {
      if (hasOthers && isShared(factor)) {
        display.uses.push_back({factor.axis, graph.copy(factor.axis), site});
        factor.axis = display.uses.back().copy;
      }
      factor.flags &= ~Factor::Unbound;
    }
    dim = renewed;
  }
  TensorState *copy = make(state);
  copy->dims = dims;
  return *copy;
}

void AxisInference::forget(const TensorState &state) {
  for (Factors dim : state.dims)
    for (const Factor &factor : dim)
      if (factor.softmax)
        summed.insert(factor.softmax);
}

MutableArrayRef<const TensorState *> AxisInference::makeStates(size_t count) {
  MutableArrayRef states(allocator.Allocate<const TensorState *>(count), count);
  std::fill(states.begin(), states.end(), nullptr);
  return states;
}

void AxisInference::define(Slot slot, const TensorState *state) {
  if (slot.isTensor())
    site.expansion->states[slot.number] = state;
}
