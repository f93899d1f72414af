// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The warnings about what is computed along a dimension: `softmax`, `mask` and
// `one-sided-sum`. A fact lives only through the ops that keep it true.

#include "Axes/Transfer.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

constexpr unsigned kNoLoop = Operand::kNoLoop;

static uint64_t getBit(size_t position) {
  return position < 64 ? uint64_t(1) << position : 0;
}

static bool has(Factors dim, Factor::Flag flag) {
  return llvm::any_of(dim, [&](const Factor &f) { return f.has(flag); });
}

/// Whether some op may sum `factor`, which a softmax has normalised.
static bool isSummed(const AxisInference &inference, const Factor &factor) {
  return inference.summed.contains(factor.softmax) ||
         inference.summed.contains(factor.softmax->previous);
}

static bool isPredicate(const Operand &operand) {
  return getElementTypeOrSelf(operand.value).isInteger(1);
}

uint64_t Transfer::getDimsOn(const Operand &operand, AxisKind kind) const {
  uint64_t bits = 0;
  for (auto [position, loop] : llvm::enumerate(operand.loops))
    if (loop != kNoLoop && loops.getKind(loop) == kind &&
        !operand.dims[position].empty())
      bits |= getBit(position);
  return bits;
}

void Transfer::markOperands() {
  bool hasMaskValue = false;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (loops.isIgnored(getTensor(index)))
      continue;
    hasMaskValue |= operand.state->isMaskValue;
    common.mask = common.mask ? common.mask : operand.state->mask;
    uint8_t flags = 0;
    if (isMove() && &operand != input)
      flags = Factor::Copy;
    else if (operand.state->isConstant && !common.isConstant &&
             computation != Computation::Contract)
      flags =
          Factor::Loose | (computation == Computation::And ? Factor::Flat : 0);
    for (auto [dim, loop] : llvm::zip_equal(operand.dims, operand.loops)) {
      if (flags)
        dim = inference.setFlags(dim, flags);
      // An index, as of a scatter, decides which elements change.
      if (computation == Computation::Other && loops.getLookups().empty() &&
          (loop == kNoLoop ? &operand != input && !operand.state->isConstant
                           : !dim.empty() && !infos[loop].isInResult &&
                                 !infos[loop].isReduced))
        keepsUniform = false;
    }
  }
  if (!hasMaskValue)
    return;

  Operand *mask = llvm::find_if(operands, [&](const Operand &operand) {
    return !operand.state->isMaskValue && !operand.dims.empty() &&
           !loops.isIgnored(getTensor(&operand - operands.begin())) &&
           (computation == Computation::Select
                ? isPredicate(operand)
                : computation == Computation::Multiply);
  });
  if (mask == operands.end()) {
    common.isMaskValue = isMove() ? input->state->isMaskValue
                                  : computation == Computation::Multiply;
    return;
  }
  // Through `and`, only the part that depends on arguments counts.
  Factor::Flag flat = mask->state->isConstant ? Factor::Uniform : Factor::Flat;
  const Event *trail = nullptr;
  for (Factors &dim : mask->dims) {
    if (!varies(dim, flat))
      continue;
    MutableArrayRef<Factor> marked = inference.keep(dim);
    for (Factor &factor : marked) {
      if (factor.has(flat))
        continue;
      factor.flags |= Factor::Masked;
      trail = factor.trail ? factor.trail : trail;
    }
    dim = marked;
  }
  common.mask = inference.addEvent(Event::Masked, trail);
}

void Transfer::keepTrueFacts(MutableArrayRef<Factors> dims, unsigned tensor) {
  using C = Computation;
  bool reduces = llvm::any_of(infos, std::mem_fn(&Loop::isReduced));
  bool keepsSoftmax =
      isMove() ||
      llvm::is_contained({C::Multiply, C::Divide, C::Select}, computation);
  // Weights that have scaled something are no longer a distribution. A gate
  // on attention's output says nothing of them.
  bool scales =
      keepsSoftmax && !isMove() && computation != C::Select &&
      llvm::count_if(operands, [&](const Operand &operand) {
        return !operand.state->isConstant &&
               !loops.isIgnored(getTensor(&operand - operands.begin())) &&
               llvm::any_of(operand.dims,
                            [](Factors dim) { return varies(dim); });
      }) > 1;
  bool keepsMask = !reduces && (keepsSoftmax || computation == C::Add ||
                                computation == C::Exp);
  for (auto [dim, place] : llvm::zip_equal(dims, loops.getPlaces(tensor))) {
    bool isVaried =
        !isMove() && place.use != LoopSignature::Apart &&
        (!keepsUniform || loops.getKind(place.loop) == AxisKind::Whole);
    auto filter = [&](Factor factor) {
      if (scales && factor.has(Factor::Applied))
        factor.softmax = nullptr;
      else if (scales && factor.softmax)
        inference.summed.insert(factor.softmax);
      if (isVaried)
        factor.flags &= ~(Factor::Uniform | Factor::Flat);
      if (!isMove() && computation != C::And && !factor.has(Factor::Uniform))
        factor.flags &= ~Factor::Flat;
      if (!keepsMask)
        factor.flags &= ~Factor::Masked;
      if (!keepsSoftmax && computation != C::Contract)
        factor.softmax = nullptr;
      if (!factor.softmax)
        factor.flags &= ~Factor::Applied;
      else if (computation == C::Contract)
        factor.flags |= Factor::Applied;
      return factor;
    };
    if (llvm::any_of(dim, [&](const Factor &factor) {
          Factor kept = filter(factor);
          return kept.flags != factor.flags || kept.softmax != factor.softmax;
        }))
      dim = inference.keep(llvm::map_to_vector<4>(dim, filter));
  }
  if (!keepsMask)
    common.mask = nullptr;
}

/// Marks the dimensions `over` as those that a softmax has normalised.
void Transfer::normalize(MutableArrayRef<Factors> dims, uint64_t over,
                         const Event *exp) {
  const Event *softmax = inference.addEvent(Event::Normalized, exp);
  for (auto [position, dim] : llvm::enumerate(dims)) {
    MutableArrayRef<Factor> changed = inference.keep(dim);
    for (Factor &factor : changed) {
      factor.flags &= ~(Factor::Masked | Factor::Applied);
      factor.softmax = over & getBit(position) ? softmax : nullptr;
    }
    dim = changed;
  }
}

void Transfer::addProductFacts(TensorState &result) {
  auto factors = llvm::make_filter_range(operands, [&](const Operand &operand) {
    return !operand.state->isConstant &&
           llvm::any_of(operand.loops,
                        [](unsigned on) { return on != kNoLoop; });
  });
  if (!llvm::hasNItems(factors, 2))
    return;
  std::array<uint64_t, 2> present{};
  for (auto [bits, operand] : llvm::zip_equal(present, factors))
    for (auto [position, place] :
         llvm::enumerate(loops.getPlaces(loops.result())))
      for (auto [dim, loop] : llvm::zip_equal(operand.dims, operand.loops))
        if (place.use != LoopSignature::Apart && loop == place.loop &&
            varies(dim))
          bits |= getBit(position);
  ValueFacts facts{nullptr, nullptr, present[0] & ~present[1],
                   present[1] & ~present[0], /*isProduct=*/true};
  if (facts.dims && facts.otherDims)
    result.facts = inference.make(facts);
}

/// Written out, softmax is `exp`, a sum of that value, and a division.
void Transfer::addFacts(TensorState &result, MutableArrayRef<Factors> dims) {
  result.mask = common.mask;
  result.isMaskValue |=
      isMaskValue(loops.constant) ||
      (op->hasTrait<HasUniformResult>() && isMaskValue(op->getResult(0)));
  if (!input)
    return;
  const ValueFacts *known = input->state->facts;
  bool keepsPlaces =
      computation != Computation::Reshape &&
      llvm::equal(input->loops, loops.getPlaces(loops.result()),
                  [](unsigned loop, auto place) { return loop == place.loop; });
  if (known &&
      (known->total ? isMove() || computation == Computation::Reciprocal
                    : isMove() && keepsPlaces))
    result.facts = known;
  result.isUpdated |= isMove() && input->state->isUpdated;

  if (isMove() && keepsPlaces) {
    result.coordinates = input->state->coordinates;
  } else if (!input->loops.empty() &&
             loops.getPlaces(0).size() == dims.size() && !dims.empty() &&
             loops.getPlaces(0).back().use == LoopSignature::Piece &&
             loops.getShape(loops.result()).back() ==
                 int64_t(operands.size())) {
    result.coordinates = inference.keep(
        llvm::map_to_vector(operands, std::mem_fn(&Operand::state)));
  } else if (computation == Computation::Exp) {
    result.facts =
        inference.make(ValueFacts{inference.addEvent(Event::Normalized)});
  } else if (computation == Computation::Softmax) {
    normalize(dims, getDimsOn(*input, AxisKind::Whole), nullptr);
  } else if (computation == Computation::Select) {
    // A softmax with a mask of its own sums only some exponentials.
    for (const Operand &operand : operands)
      if (const ValueFacts *facts = operand.state->facts;
          facts && facts->exp && operand.dims.size() == dims.size())
        result.facts = facts;
  } else if (computation == Computation::Multiply) {
    addProductFacts(result);
  }
  if (computation != Computation::Multiply &&
      computation != Computation::Divide)
    return;
  for (const Operand &top : operands)
    for (const Operand &bottom : operands)
      if (const ValueFacts *exp = top.state->facts, *sum = bottom.state->facts;
          exp && sum && sum->total && sum->total == exp->exp &&
          top.dims.size() == dims.size()) {
        checkMask(top, sum->dims);
        return normalize(dims, sum->dims, exp->exp);
      }
  // Another use of the exponential, as in the gradient of a softmax that was
  // computed again, may do the sum.
  for (const Operand &operand : operands)
    if (const ValueFacts *facts = operand.state->facts; facts && facts->exp)
      inference.summed.insert(facts->exp);
}

void Transfer::checkMask(const Operand &scores, uint64_t over) {
  Factors along, masked;
  for (auto [position, dim] : llvm::enumerate(scores.dims)) {
    bool isOver = over & getBit(position);
    if (isOver && has(dim, Factor::Masked))
      return;
    if (isOver || has(dim, Factor::Masked))
      (isOver ? along : masked) = dim;
  }
  if (along.empty() || masked.empty())
    return;
  inference.deferred.emplace_back([&inference = inference,
                                   site = inference.site,
                                   dims = scores.state->dims, over, along,
                                   masked, mask = scores.state->mask] {
    SmallVector<StringAttr, 4> names = inference.getNames(along);
    llvm::append_range(names, inference.getNames(masked));
    inference.warn(Warning::Mask, site, names, [=, &inference](Report &report) {
      report.explanation.message =
          formatv("normalises position {0} of {1}, but a mask on it is the "
                  "same all along that dimension",
                  llvm::Log2_64(over), inference.display.describe(dims));
      if (mask) {
        report.notes.push_back({mask->site, {}, "the mask is applied here"});
        report.addTrail(mask->previous, "the mask");
      }
      report.explanation.hints.push_back(
          "either the mask's dimensions are in other places than meant, or the "
          "softmax runs over the wrong one");
    });
  });
}

void Transfer::checkAttentionMask() {
  constexpr unsigned kKey = 1, kMask = 3;
  if (operands.size() <= kMask || operands[kMask].state->isConstant ||
      operands[kMask].dims.size() < 2 || operands[kKey].dims.size() < 2 ||
      operands[kMask].loops.end()[-2] == kNoLoop)
    return;
  const Operand &mask = operands[kMask];
  Factors queries = mask.dims.end()[-2], keys = operands[kKey].dims.end()[-2];
  if (keys.empty() || varies(mask.dims.back(), Factor::Flat) ||
      !varies(queries, Factor::Flat))
    return;
  inference.warn(Warning::Mask, inference.site, inference.getNames(keys),
                 [queries](Report &report) {
                   report.explanation.message =
                       "has a mask that varies along the queries, but is the "
                       "same for all keys, and so hides no key";
                   report.addTrail(queries.front().trail, "the mask");
                 });
}

void Transfer::checkContraction() {
  Factors over;
  for (auto [info, dim] : llvm::zip_equal(infos, onLoop)) {
    if (info.isReduced && llvm::any_of(dim, std::mem_fn(&Factor::softmax)))
      return;
    if (info.isReduced && !dim.empty())
      over = dim;
  }
  // A layer may well mix the heads of the probabilities.
  if (llvm::any_of(operands, [](const Operand &x) { return x.state->weight; }))
    return;
  // As in attention, the other operand has a dimension of its own. Without one
  // this is a statistic of the probabilities, such as their mean.
  auto hasSoftmax = [](const Operand &operand) {
    return llvm::any_of(operand.dims, [](Factors dim) {
      return llvm::any_of(dim, std::mem_fn(&Factor::softmax));
    });
  };
  const Operand *weights = llvm::find_if(operands, hasSoftmax);
  if (weights == operands.end() ||
      llvm::none_of(llvm::seq<unsigned>(infos.size()), [&](unsigned loop) {
        return infos[loop].isInResult &&
               !llvm::is_contained(weights->loops, loop);
      }))
    return;
  for (Factors dim : onLoop) {
    const Factor *kept = llvm::find_if(dim, std::mem_fn(&Factor::softmax));
    if (kept == dim.end() || over.empty())
      continue;
    inference.deferred.emplace_back(
        [&inference = inference, site = inference.site, kept, over] {
          // The gradient of attention does this too, but it also sums it.
          if (isSummed(inference, *kept))
            return;
          // Points may be assigned to a layer's outputs, as to clusters.
          if (inference.graph[kept->axis].has(AxisInfo::Weight) &&
              !inference.graph.getWholeLabel(kept->axis))
            return;
          SmallVector<StringAttr, 4> names = inference.getNames(*kept);
          llvm::append_range(names, inference.getNames(over));
          inference.warn(
              Warning::Softmax, site, names, [=, &inference](Report &report) {
                auto quote = [&](Factors dim) {
                  std::string text = inference.display.describe(dim);
                  return text.empty() ? text : ", '" + text + "'";
                };
                report.explanation.message = formatv(
                    "keeps the dimension that softmax normalised{0}, and sums "
                    "another{1}",
                    quote(*kept), quote(over));
                report.notes.push_back(
                    {kept->softmax->site, {}, "the softmax is here"});
                report.addTrail(kept->trail, "the operand");
                if (std::string keyword =
                        Wording(site.op).choose("", "dim", "axis");
                    !keyword.empty())
                  report.explanation.hints.push_back(
                      "the softmax's `" + keyword +
                      "` should be the dimension that this product sums");
              });
        });
  }
}

void Transfer::markSpatialAxes() {
  SmallVector<Factors, 2> slid;
  for (LoopSignature::Place place : loops.getPlaces(0))
    if (place.use == LoopSignature::Sliding && onLoop[place.loop].size() == 1)
      slid.push_back(onLoop[place.loop]);
  if (slid.size() == 2)
    for (Factors dim : slid)
      graph[dim.front().axis].flags |= AxisInfo::Spatial;
}

/// A softmax that was meant for the channels of another layout. Attention and
/// soft coordinates also run along one side of an image, but they sum it.
void named::detail::checkOutput(AxisInference &inference,
                                const TensorState &state) {
  SmallVector<const Factor *, 2> sides, normalized;
  for (Factors dim : state.dims)
    for (const Factor &factor : dim) {
      if (inference.graph[factor.axis].has(AxisInfo::Spatial))
        sides.push_back(&factor);
      if (factor.softmax)
        normalized.push_back(&factor);
    }
  if (sides.size() != 2 || normalized.size() != 1 ||
      !llvm::is_contained(sides, normalized[0]) ||
      inference.graph.find(sides[0]->axis) ==
          inference.graph.find(sides[1]->axis) ||
      llvm::count_if(state.dims, [](Factors dim) { return !dim.empty(); }) < 4)
    return;
  inference.deferred.emplace_back([&inference, dims = state.dims,
                                   side = normalized[0]] {
    if (isSummed(inference, *side))
      return;
    inference.warn(Warning::Softmax, side->softmax->site,
                   inference.getNames(*side), [=, &inference](Report &report) {
                     report.explanation.message =
                         formatv("normalises {0} along one side of an image, "
                                 "and not along its channels",
                                 inference.display.describe(dims));
                     report.addOrigin(inference.graph, *side);
                   });
  });
}

/// A hand-written contraction of a table of pairs, over the wrong one of them.
void Transfer::checkOneSidedSum(const Operand &product, uint64_t over) {
  const ValueFacts &facts = *product.state->facts;
  uint64_t oneSided = facts.dims | facts.otherDims;
  if (!llvm::has_single_bit(over) || !(over & oneSided))
    return;
  unsigned position = llvm::Log2_64(over);
  for (unsigned other : {position - 1, position + 1}) {
    if (other >= product.dims.size() || (getBit(other) & oneSided) ||
        product.dims[other].size() != 1 || product.dims[position].size() != 1 ||
        !varies(product.dims[other]))
      continue;
    inference.deferred.emplace_back(
        [&inference = inference, site = inference.site,
         dims = product.state->dims, position, other] {
          if (!inference.graph.areRelated(dims[position].front().axis,
                                          dims[other].front().axis))
            return;
          inference.warn(
              Warning::OneSidedSum, site, inference.getNames(dims[position]),
              [=, &inference](Report &report) {
                report.explanation.message =
                    formatv("sums position {0} of {1}, which only one factor "
                            "of the product "
                            "has, and keeps position {2}, which both have",
                            position, inference.display.describe(dims), other);
                report.addTrail(dims[other].front().trail, "a factor");
                if (std::string keyword =
                        Wording(site.op).choose("", "dim", "axis");
                    !keyword.empty())
                  report.explanation.hints.push_back(
                      formatv("`sum({0}={1})` sums the one that both have",
                              keyword, other));
              });
        });
  }
}

void Transfer::checkReduction(TensorState &result) {
  if (!input)
    return;
  if (computation == Computation::Softmax ||
      computation == Computation::LogSoftmax)
    return checkMask(*input, getDimsOn(*input, AxisKind::Whole));
  if (computation == Computation::Attention)
    return checkAttentionMask();

  for (auto [info, dim] : llvm::zip_equal(infos, onLoop))
    for (const Factor &factor : dim)
      if (factor.softmax && !info.isInResult && !isMove())
        inference.summed.insert(factor.softmax);
  if (computation == Computation::Contract) {
    for (auto [info, dim] : llvm::zip_equal(infos, onLoop))
      if (info.isReduced && llvm::any_of(operands, [&](const Operand &operand) {
            return operand.state->weight ||
                   (operand.state->isAnonymous && inference.program.hasSpecs);
          }))
        inference.collisions.addProjection(dim);
    return checkContraction();
  }
  const ValueFacts *facts = input->state->facts;
  if (computation != Computation::Sum || !facts)
    return;
  uint64_t over = getDimsOn(*input, AxisKind::Reduced);
  if (facts->isProduct)
    return checkOneSidedSum(*input, over);
  if (!facts->exp)
    return;
  result.facts = inference.make(ValueFacts{nullptr, facts->exp, over});
}
