// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Tells `Independence` where one op makes the points of a dimension meet.

#include "Axes/Transfer.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

void Transfer::recordSlice(unsigned position, int64_t size) {
  Factors dim = input->dims[position];
  const void *source = inference.get(slots[0]).dims[position].data();
  if (inference.independence.isActive() && size > 0 &&
      size < graph.getSize(getAxes(dim)))
    inference.independence.addSlice(source, size);
  if (size != 1)
    return;
  if (llvm::any_of(llvm::drop_begin(operands), [](const Operand &start) {
        return !start.state->isConstant;
      })) {
    inference.picks.emplace_back(inference.site, dim);
    common.nearest = inference.make(Pick{inference.site, dim, nullptr, 0});
    common.distance = 0;
    return;
  }
  common.mixing = inference.independence.addPick(inference.site, dim, source,
                                                 common.mixing);

  // If all else is whole, two picks differ only where their points do.
  ArrayRef<int64_t> shape = loops.getShape(0);
  for (auto [other, loop] : llvm::enumerate(input->loops))
    if (other != position && shape[other] != 1 &&
        (loop == Operand::kNoLoop || infos[loop].size != shape[other]))
      return;
  llvm::hash_code point =
      llvm::hash_combine(op->getRawDictionaryAttrs(), op->hashProperties());
  for (Value start : op->getOperands().drop_front()) {
    Attribute constant;
    if (Operation *producer = start.getDefiningOp();
        producer && !matchPattern(start, m_Constant(&constant)))
      if (auto described = inference.program.rules.describe(producer))
        constant = described->constant;
    if (!constant)
      return;
    point = llvm::hash_combine(point, constant);
  }
  common.pick = inference.make(Pick{inference.site, dim, source, point});
  if (common.isAnonymous)
    return;
  common.nearest = common.pick;
  common.distance = 0;
}

/// If the `size` operands come from all points of one named dimension, as the
/// steps of an unrolled loop do, returns that with its name held weakly.
Factors Transfer::findStackedDim(int64_t size) {
  const Pick *first = common.nearest;
  if (!first || !first->source || int64_t(operands.size()) != size ||
      graph.getSize(getAxes(first->dim)) != size ||
      inference.getNames(first->dim).empty())
    return {};
  DenseSet<llvm::hash_code> points;
  for (const Operand &operand : operands) {
    const Pick *own = operand.state->nearest;
    if (!own || own->source != first->source ||
        !points.insert(own->point).second)
      return {};
  }
  common.nearest = nullptr;
  return inference.setFlags(inference.derive(first->dim, size), 0,
                            Factor::Copy);
}

/// Exporters write a roll as a concatenation of slices of one tensor.
void Transfer::recordRoll(unsigned loop) {
  auto getSource = [](Value piece) {
    Operation *slice = piece.getDefiningOp();
    return slice && slice->getNumOperands() ? slice->getOperand(0) : Value();
  };
  Value source = getSource(op->getOperand(0));
  if (!source || op->getNumOperands() < 2 || op->getNumResults() != 1 ||
      source.getType() != op->getResult(0).getType() ||
      !llvm::all_of(op->getOperands(),
                    [&](Value piece) { return getSource(piece) == source; }))
    return;
  ArrayRef<Factors> dims =
      inference.get(inference.program.getSlot(source)).dims;
  for (auto [dim, on] : llvm::zip(dims, operands.front().loops))
    if (on == loop && ShapedType::isStatic(infos[loop].size))
      inference.independence.addMeeting(inference.site, Independence::Mixes,
                                        dim);
}

/// An index into a merged dimension may well hold each point's own offset, a
/// scalar may be a loop's counter, and an op without a rule may list them all.
void Transfer::recordLookup(Factors dim, const TensorState &index) {
  auto varies = [](Factors own) {
    return !own.empty() && !own.front().has(Factor::Uniform) &&
           !own.front().has(Factor::Loose);
  };
  if (dim.size() == 1 && graph[dim.front().axis].parts.empty() &&
      llvm::any_of(index.dims, varies))
    common.mixing = inference.independence.addMeeting(
        inference.site, Independence::LooksUp, dim, common.mixing);
}

/// A loop over a dimension may be unrolled. If it has a state, what comes from
/// two of its points meets in one op.
void Transfer::followPicks() {
  // Stacking the points again is no meeting.
  auto joins = [](LoopSignature::Place place) {
    return place.use == LoopSignature::Piece ||
           place.use == LoopSignature::Update;
  };
  auto isNew = [](LoopSignature::Place place) {
    return place.use == LoopSignature::Apart;
  };
  if (common.pick || operands.empty() ||
      llvm::any_of(loops.getPlaces(0), joins) || common.isUpdated ||
      (computation == Computation::Other &&
       llvm::any_of(loops.getPlaces(op->getNumResults() ? loops.result() : 0),
                    isNew)))
    return;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    const Pick *pick = operand.state->pick;
    if (!pick || loops.isIgnored(getTensor(index)) ||
        llvm::all_of(operand.state->dims, std::mem_fn(&Factors::empty)))
      continue;
    if (common.pick && common.pick->source == pick->source &&
        common.pick->point != pick->point)
      common.mixing = inference.independence.addMeeting(
          pick->site, Independence::Chains, pick->dim, common.mixing);
    if (!common.pick || common.pick->site.time < pick->site.time)
      common.pick = pick;
  }
}

void Transfer::recordMixing() {
  followPicks();
  if (!isMove())
    for (const Operand &operand : operands)
      for (auto [dim, loop] : llvm::zip_equal(operand.dims, operand.loops))
        if (operand.state->weight && loop != Operand::kNoLoop && varies(dim))
          inference.independence.addWeight(inference.site, dim,
                                           operand.state->weight);
  bool mixes =
      llvm::is_contained({Computation::Mix, Computation::Softmax,
                          Computation::LogSoftmax, Computation::Attention},
                         computation);
  // A mixture of experts sorts and counts the experts' numbers for all tokens,
  // as packing does a vector of lengths. That only chooses where each one goes.
  bool routes = input && isa<IntegerType>(getElementTypeOrSelf(input->value));
  for (auto [loop, dim] : llvm::enumerate(onLoop))
    if (routes && (dim.size() > 1 || (mixes && input->dims.size() == 1)) &&
        loops.getKind(loop) != AxisKind::Parallel)
      dim = mixes ? inference.setFlags(dim, Factor::Loose) : dim;
    else if (infos[loop].isReduced)
      common.mixing = inference.independence.addMeeting(
          inference.site, Independence::Reduces, dim, common.mixing);
    else if (mixes && loops.getKind(loop) == AxisKind::Whole)
      inference.independence.addMeeting(inference.site, Independence::Mixes,
                                        dim);
}
