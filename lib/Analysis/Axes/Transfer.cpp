// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Transfer.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

constexpr int64_t kDynamic = ShapedType::kDynamic;
constexpr unsigned kNoLoop = Operand::kNoLoop;

Transfer::Transfer(AxisInference &inference, const Step &step,
                   const AppliedRule *applied)
    : inference(inference), graph(inference.graph), op(step.op),
      typed(applied ? &*applied->signature : nullptr),
      signature(step.rule->loops ? nullptr : typed),
      loops(step.rule->loops ? *step.rule->loops : *applied->loops),
      computation(loops.computation),
      slots(ArrayRef(inference.site.expansion->instance->body->slots)
                .slice(step.index, loops.getNumPlaced())),
      firstAxis(graph.size()), infos(loops.getNumLoops()),
      onLoop(loops.getNumLoops()) {}

void Transfer::readOperands() {
  common.isConstant = common.isAnonymous = true;
  unsigned count = loops.getNumPlaced() - op->getNumResults();
  operands.reserve(count);
  for (unsigned index : llvm::seq(count)) {
    unsigned tensor = getTensor(index);
    ArrayRef<LoopSignature::Place> places = loops.getPlaces(tensor);
    bool isRead = !loops.isIgnored(tensor) && computation != Computation::Size;
    bool isPlaced =
        isRead && ((index == 0 && isMove()) || llvm::any_of(places, [](auto p) {
                     return p.use != LoopSignature::Apart;
                   }));
    const TensorState &state =
        isPlaced ? inference.use(slots[tensor]) : inference.get(slots[tensor]);
    Operand &operand = operands.emplace_back();
    operand.state = &state;
    operand.value = slots[tensor].value;
    operand.dims.assign(state.dims.begin(), state.dims.end());
    for (LoopSignature::Place place : places)
      operand.loops.push_back(
          isRead && place.use != LoopSignature::Apart ? place.loop : kNoLoop);
    if (!isRead)
      continue;
    // A contraction may have a bias or a weight first.
    if (!input || (computation == Computation::Contract &&
                   input->state->weight && !state.weight))
      input = &operand;
    common.isConstant &= state.isConstant;
    common.isAnonymous &=
        state.isAnonymous ||
        llvm::all_of(state.dims, std::mem_fn(&Factors::empty));
    common.mixing = inference.independence.merge(common.mixing, state.mixing);
    if (state.nearest &&
        (!common.nearest || state.distance < common.distance - 1)) {
      common.nearest = state.nearest;
      common.distance = state.distance + 1;
    }
  }
  if (input && isMove())
    common.weight = input->state->weight;
  for (const LoopSignature::Product &product : loops.getProducts())
    if (product.tensor < op->getNumOperands())
      operands[product.tensor].loops[product.dim] = kNoLoop;
}

void Transfer::measureLoops() {
  for (auto [index, operand] : llvm::enumerate(operands)) {
    unsigned tensor = getTensor(index);
    for (auto [position, place] : llvm::enumerate(loops.getPlaces(tensor))) {
      if (operand.loops[position] == kNoLoop)
        continue;
      Loop &loop = infos[place.loop];
      // The destination of a scatter comes first, and lacks its loops.
      loop.isReduced |=
          loops.getKind(place.loop) == AxisKind::Reduced &&
          (&operand == input || computation == Computation::Contract);
      if (operand.dims[position].empty() ||
          (place.use != LoopSignature::Exact &&
           place.use != LoopSignature::Broadcast))
        continue;
      loop.hasExactOperand = true;
      loop.size = loops.getShape(tensor)[position];
    }
  }
  for (unsigned tensor : llvm::seq(loops.result(), loops.getNumTensors())) {
    for (auto [place, size] :
         llvm::zip_equal(loops.getPlaces(tensor), loops.getShape(tensor))) {
      if (place.use == LoopSignature::Apart)
        continue;
      infos[place.loop].isInResult |= size != 1;
      if (!infos[place.loop].hasExactOperand)
        infos[place.loop].size = size;
    }
  }
}

/// Whether no other operand is on a loop, as the indices of a gather are.
bool Transfer::isOnlyPlaced(const Operand &operand) const {
  return llvm::all_of(operands, [&](const Operand &other) {
    return &other == &operand ||
           llvm::all_of(other.loops, [](unsigned on) { return on == kNoLoop; });
  });
}

/// Turns a dimension that the op slices or slides over into its loop's.
void Transfer::adaptDim(unsigned index, unsigned position, Use use) {
  Operand &operand = operands[index];
  Factors &dim = operand.dims[position];
  const Loop &loop = infos[operand.loops[position]];
  if (loop.isReduced && use == LoopSignature::Part && !loop.isInResult)
    return;
  if (use == LoopSignature::Sliding && !isMove())
    inference.independence.addMeeting(inference.site, Independence::Slides,
                                      dim);
  if (isMove() && index == 0)
    recordSlice(position, loop.size);

  int64_t size = graph.getSize(getAxes(dim));
  if (use == LoopSignature::Part) {
    // A relative shift reshapes, drops a few points, and reshapes again.
    const Event *last = dim.front().trail;
    bool shifts = isMove() && size != kDynamic && loop.size < size &&
                  loop.size > size / 2 && last &&
                  (last->kind == Event::Merged || last->kind == Event::Split);
    if (shifts)
      inference.shortened.insert(dim.front().axis);
    dim = inference.resize(dim, loop.size);
    if (shifts && !dim.empty())
      graph[dim.front().axis].flags |= AxisInfo::Padded;
    if (!isMove() && !dim.empty() && dim.front().axis >= firstAxis &&
        (size == kDynamic ? isOnlyPlaced(operand) : loop.size > size)) {
      graph[dim.front().axis].flags |= AxisInfo::Padded;
      dim = inference.setFlags(dim, 0, Factor::Uniform | Factor::Flat);
    }
    return;
  }

  // A window along the very dimension that it slides over gives offsets, as in
  // the gradient of a filter. And a destination may rename the windows.
  StringAttr label = graph.getLabel(dim.front().axis);
  bool isOffset = false, isRenamed = false;
  for (const Operand &other : operands) {
    for (auto [theirs, on] : llvm::zip_equal(other.dims, other.loops)) {
      if (&other == &operand || theirs.empty())
        continue;
      StringAttr name = graph.getLabel(theirs.front().axis);
      if (on == operand.loops[position])
        isRenamed |= name && name != label;
      else if (on == kNoLoop ||
               (infos[on].isReduced && !llvm::is_contained(operand.loops, on)))
        isOffset |=
            label && name == label && computation == Computation::Contract;
    }
  }
  if (isOffset && !isRenamed)
    dim = inference.makeDim(loop.size);
  else
    dim = isRenamed ? inference.derive(dim, loop.size)
                    : inference.resize(dim, loop.size);
  if (!isMove())
    dim = inference.setFlags(dim, 0, Factor::Uniform | Factor::Flat);
}

/// Dimensions that are written whole unify, and one that is written into keeps
/// its own name. If all are whole, any may be that one.
void Transfer::adaptUpdate(Operand &update) {
  keepsUniform = false;
  common.isUpdated = true;
  auto isWhole = [&](unsigned position) {
    int64_t size = graph.getSize(getAxes(update.dims[position]));
    return size != kDynamic && size == infos[update.loops[position]].size;
  };
  auto isUpdate = [&](unsigned position) {
    return update.loops[position] != kNoLoop &&
           loops.getPlaces(&update - operands.begin())[position].use ==
               LoopSignature::Update;
  };
  auto positions = llvm::seq<unsigned>(update.dims.size());
  bool isPartial = false;
  for (auto [loop, info] : llvm::enumerate(infos))
    isPartial |= info.hasExactOperand && info.size != kDynamic &&
                 llvm::none_of(positions, [&, loop = loop](unsigned position) {
                   return update.loops[position] == loop &&
                          (!isUpdate(position) || isWhole(position));
                 });

  for (unsigned position : llvm::make_filter_range(positions, isUpdate)) {
    Factors &dim = update.dims[position];
    int64_t size = infos[update.loops[position]].size;
    // A loop writes what it makes of each point of one dimension along another.
    if (const Pick *step = update.state->nearest;
        dim.empty() && step && !step->source &&
        llvm::count_if(update.dims, std::mem_fn(&Factors::empty)) == 1 &&
        graph.getSize(getAxes(step->dim)) == size)
      dim = inference.derive(step->dim, size);
    if (dim.empty() || (isPartial && isWhole(position) &&
                        !update.state->dims[position].empty()))
      continue;
    // A buffer that has no name yet takes the update's, weakly.
    bool isBlank = llvm::all_of(operands, [&](const Operand &other) {
      const unsigned *on = llvm::find(other.loops, update.loops[position]);
      return &other == &update || on == other.loops.end() ||
             inference.getNames(other.dims[on - other.loops.begin()]).empty();
    });
    if (isWhole(position) || isBlank || size == kDynamic)
      dim = inference.derive(dim, size);
    else
      update.loops[position] = kNoLoop;
  }
}

/// A concatenation holds the name of its pieces weakly, if they agree on one.
void Transfer::joinPieces(unsigned loop) {
  if (inference.independence.isActive())
    recordRoll(loop);
  Factors parent;
  SmallVector<StringAttr, 4> names;
  bool agree = true, isPadded = false;
  for (Operand &operand : operands) {
    unsigned *on = llvm::find(operand.loops, loop);
    if (on == operand.loops.end())
      continue;
    *on = kNoLoop;
    Factors dim = operand.dims[on - operand.loops.begin()];
    isPadded |= operand.state->isConstant;
    SmallVector<StringAttr, 4> own = inference.getNames(dim);
    agree &= names.empty() || own.empty() || own == names;
    if (names.empty() && (parent.empty() || !own.empty())) {
      parent = dim;
      names = own;
    }
  }
  int64_t size = infos[loop].size;
  if (parent.empty())
    parent = findStackedDim(size);
  else if (Factors steps = findStackedDim(int64_t(operands.size()));
           agree && !steps.empty() && !names.empty() &&
           multiplyOrDynamic(graph.getSize(getAxes(parent)), operands.size()) ==
               size)
    parent = mergeDims(inference, {steps, parent});
  Factors joined = agree ? inference.resize(parent, size)
                         : inference.makeDim(size, 0, AxisInfo::Feature);
  if (isPadded && !joined.empty() && joined.front().axis >= firstAxis)
    graph[joined.front().axis].flags |= AxisInfo::Padded;
  onLoop[loop] = inference.setFlags(joined, 0, Factor::Uniform | Factor::Flat);
}

/// A constant index that runs along one loop of the table's size passes the
/// table's name on, weakly, as in `mask[arange(batch), arange(keys)]`.
void Transfer::addLookup(const LoopSignature::Lookup &lookup) {
  auto get = [&](unsigned tensor) -> Operand & {
    return operands[tensor < op->getNumOperands()
                        ? tensor
                        : tensor - op->getNumResults()];
  };
  llvm::SmallSetVector<unsigned, 2> varying(lookup.counters.begin(),
                                            lookup.counters.end());
  for (unsigned tensor : lookup.indices) {
    const TensorState *index = get(tensor).state;
    if (lookup.coordinate && *lookup.coordinate >= index->coordinates.size())
      return;
    if (lookup.coordinate)
      index = index->coordinates[*lookup.coordinate];
    if (!index->isConstant)
      return recordLookup(get(lookup.table).dims[lookup.dim], *index);
    for (auto [dim, loop] : llvm::zip(index->dims, get(tensor).loops))
      if (varies(dim))
        varying.insert(loop);
  }
  Operand &table = get(lookup.table);
  if (varying.size() != 1 || varying[0] >= infos.size() ||
      infos[varying[0]].size != graph.getSize(getAxes(table.dims[lookup.dim])))
    return;
  FactorList weak;
  for (const Factor &factor : table.dims[lookup.dim])
    weak.push_back(inference.derive(factor, graph[factor.axis].size).front());
  table.dims[lookup.dim] = inference.keep(weak);
  table.loops[lookup.dim] = varying[0];
}

/// A diagonal runs along several dimensions, so none of their names fits.
void Transfer::dropDiagonals(Operand &operand) {
  for (auto [position, loop] : llvm::enumerate(operand.loops)) {
    auto later = MutableArrayRef(operand.loops).drop_front(position + 1);
    if (loop == kNoLoop || !llvm::is_contained(later, loop))
      continue;
    std::replace(later.begin(), later.end(), unsigned(loop), kNoLoop);
    Factors &dim = operand.dims[position];
    dim = inference.makeDim(graph.getSize(getAxes(dim)), Factor::Loose);
  }
}

TargetSize Transfer::getTargetSize(unsigned position) const {
  ArrayRef<int64_t> shape = loops.getShape(loops.result());
  if (shape[position] != kDynamic)
    return SymbolicSize{shape[position]};
  std::optional<unsigned> source = loops.sizeSource;
  unsigned element = 0;
  if (signature) {
    const Index &index = signature->results.front()[position].index;
    if (int64_t size = signature->getSize(index); size != kDynamic)
      return SymbolicSize{size};
    source = signature->axes[index.axis].size.operand;
  } else if (computation == Computation::Reshape) {
    element = position;
  } else if (source) {
    *source += llvm::count(shape.take_front(position), kDynamic);
  }
  if (!source || *source >= op->getNumOperands())
    return std::nullopt;
  return evaluateSize(inference, op->getOperand(*source), element);
}

void Transfer::splitProducts() {
  for (const LoopSignature::Product &product : loops.getProducts()) {
    if (product.tensor >= op->getNumOperands() || !op->getNumResults())
      continue;
    SmallVector<TargetSize, 4> targets(product.count);
    for (auto [position, place] :
         llvm::enumerate(loops.getPlaces(loops.result())))
      if (place.use == LoopSignature::Exact &&
          place.loop - product.firstLoop < product.count)
        targets[place.loop - product.firstLoop] = getTargetSize(position);
    const Operand &operand = operands[product.tensor];
    llvm::copy(regroup(inference, operand, operand.dims[product.dim], targets),
               &onLoop[product.firstLoop]);
  }
}

/// A factor of a result's `product` that no operand has counts copies.
void Transfer::addCopies(const LoopSignature::Product &product) {
  if (!signature || !input)
    return;
  for (unsigned loop :
       llvm::seq(product.firstLoop, product.firstLoop + product.count))
    if (!llvm::is_contained(input->loops, loop) && onLoop[loop].empty())
      onLoop[loop] = inference.addEvent(
          Event::Broadcast,
          inference.makeDim(signature->axes[loop].size.value, Factor::Copy));
}

Factors Transfer::getResultDim(unsigned tensor, unsigned position) {
  int64_t size = loops.getShape(tensor)[position];
  if (size == 0 || size == 1)
    return {};
  for (const LoopSignature::Product &product : loops.getProducts()) {
    if (product.tensor != tensor || product.dim != position)
      continue;
    addCopies(product);
    Factors merged = mergeDims(
        inference, ArrayRef(onLoop).slice(product.firstLoop, product.count));
    return merged.empty() ? inference.makeDim(size) : merged;
  }

  LoopSignature::Place place = loops.getPlaces(tensor)[position];
  if (place.use == LoopSignature::Apart) {
    bool isWeight = (loops.constant || op->hasTrait<OpTrait::ConstantLike>()) &&
                    isa<FloatType>(getElementTypeOrSelf(slots[tensor].value));
    if (Factors stacked = findStackedDim(size); !stacked.empty())
      return stacked;
    bool isCounted =
        signature && llvm::any_of(signature->axes, [](const Axis &axis) {
          return axis.kind == AxisKind::Counted;
        });
    return inference.makeDim(size, isCounted ? Factor::Loose : 0,
                             isWeight ? AxisInfo::Feature : 0);
  }
  Factors &dim = onLoop[place.loop];
  if (dim.empty()) {
    if (place.use != LoopSignature::Exact ||
        loops.getKind(place.loop) != AxisKind::Parallel)
      return dim = inference.makeDim(size);
    dim = inference.makeDim(size, Factor::Copy);
    return common.isConstant ? dim
                             : dim = inference.addEvent(Event::Broadcast, dim);
  }
  int64_t have = graph.getSize(getAxes(dim));
  bool isResized =
      place.use == LoopSignature::Part && infos[place.loop].hasExactOperand;
  if (!isResized && (have == size || have == kDynamic || size == kDynamic))
    return computation == Computation::Contract && input &&
                   !llvm::is_contained(input->loops, place.loop)
               ? inference.addEvent(Event::Introduced, dim)
               : dim;
  Factors resized = inference.resize(dim, size);
  if (isMove() || resized.data() == dim.data())
    return resized;
  if (size > have)
    graph[resized.front().axis].flags |= AxisInfo::Padded;
  return inference.setFlags(resized, 0, Factor::Uniform | Factor::Flat);
}

/// Marks the dimensions that change their order, that new ones push away from
/// the end, where broadcasting lines them up, and those that a reshape
/// leaves in place although it changes later ones.
void Transfer::recordMoves(MutableArrayRef<Factors> dims) {
  SmallVector<std::pair<unsigned, unsigned>, 4> kept;
  for (auto [position, dim] : llvm::enumerate(dims)) {
    const Factors *from = llvm::find_if(input->dims, [dim = dim](Factors own) {
      return !dim.empty() && own.data() == dim.data();
    });
    if (from != input->dims.end())
      kept.emplace_back(from - input->dims.begin(), position);
  }
  bool isRegrouped =
      (computation == Computation::Reshape || !loops.getProducts().empty()) &&
      kept.size() + llvm::count_if(dims, std::mem_fn(&Factors::empty)) <
          dims.size();
  auto sorted = kept;
  llvm::sort(sorted);
  for (auto [move, inOrder] : llvm::zip_equal(kept, sorted)) {
    auto [from, to] = move;
    bool isShifted = dims.size() - to != input->dims.size() - from;
    bool isPushed =
        dims.size() > input->dims.size() && to + 1 < dims.size() &&
        (dims[to + 1].empty() || dims[to + 1].front().has(Factor::Uniform));
    if (move != inOrder || (isShifted && isPushed))
      dims[to] = inference.addEvent(Event::Moved, dims[to]);
    else if (isShifted && isRegrouped)
      dims[to] = inference.addEvent(Event::Kept, dims[to]);
  }
}

Factors Transfer::findReduced(ArrayRef<Factors> dims) const {
  if (!input || computation == Computation::Contract)
    return {};
  for (auto [info, dim] : llvm::zip_equal(infos, onLoop))
    if (info.isReduced && !dim.empty())
      return dim;
  if (common.nearest && common.distance == 0)
    return common.nearest->dim;
  auto count = [](ArrayRef<Factors> all) {
    return all.size() - llvm::count_if(all, std::mem_fn(&Factors::empty));
  };
  return count(dims) > count(input->dims) ? Factors() : input->state->reduced;
}

void Transfer::run() {
  readOperands();
  if (signature)
    meetExpectations();
  measureLoops();
  markOperands();
  SmallVector<unsigned, 1> joined;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    bool isUpdate = false;
    for (auto [position, place] :
         llvm::enumerate(loops.getPlaces(getTensor(index)))) {
      if (operand.loops[position] == kNoLoop)
        continue;
      isUpdate |= place.use == LoopSignature::Update;
      if (place.use == LoopSignature::Piece && joined.empty())
        joined.push_back(place.loop);
      if (!operand.dims[position].empty() &&
          (place.use == LoopSignature::Part ||
           place.use == LoopSignature::Sliding))
        adaptDim(index, position, place.use);
    }
    if (isUpdate && index < op->getNumOperands())
      adaptUpdate(operand);
  }
  for (unsigned loop : joined)
    joinPieces(loop);
  for (const LoopSignature::Lookup &lookup : loops.getLookups())
    addLookup(lookup);

  for (Operand &operand : operands)
    dropDiagonals(operand);

  inference.meet(operands, onLoop, &loops);
  splitProducts();
  if (computation == Computation::Contract)
    markSpatialAxes();
  if (inference.independence.isActive())
    recordMixing();
  if (typed && op->hasTrait<SumLike>())
    checkInsertions();

  for (unsigned index : llvm::seq(op->getNumResults())) {
    Slot slot = getResult(index);
    if (!slot.isTensor())
      continue;
    unsigned tensor = loops.result(index);
    auto positions = llvm::seq(loops.getRank(tensor));
    SmallVector<Factors, 4> dims;
    if (computation == Computation::Reshape && input && index == 0)
      dims = regroup(inference, *input, input->dims,
                     llvm::map_to_vector<4>(positions, [&](unsigned position) {
                       return getTargetSize(position);
                     }));
    else
      for (unsigned position : positions)
        dims.push_back(getResultDim(tensor, position));

    TensorState *state = inference.make(common);
    state->reduced = findReduced(dims);
    if (isMove() && input)
      recordMoves(dims);
    if (index == 0)
      checkReduction(*state);
    keepTrueFacts(dims, tensor);
    addFacts(*state, dims);
    if (signature)
      replaceNames(dims, index);
    if (typed)
      followInsertions(*state, index);
    auto isSame = [](Factors a, Factors b) {
      return a.data() == b.data() && a.size() == b.size();
    };
    state->dims = input && llvm::equal(dims, input->state->dims, isSame)
                      ? input->state->dims
                      : inference.keep(dims);
    inference.independence.addResult(inference.site, *state,
                                     computation != Computation::Contract);
    inference.define(slot, inference.meetGivenNames(*state, slot));
  }
}
