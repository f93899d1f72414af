// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Independence.h"

#include "Axes/AxisInference.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

/// A weight's gradient sums the examples, and any other mixing shows forward.
bool Independence::isChecked(Factors dim) const {
  return isActive() && !dim.empty() && !inference.isInBackwardPass();
}

unsigned Independence::addMeeting(Site site, How how, Factors dim,
                                  unsigned node) {
  if (!isChecked(dim))
    return node;
  if (how == Mixes || how == Slides || how == Scans) {
    meetings.push_back({site, how, dim, 0});
    return node;
  }
  meetings.push_back({site, how, dim, unsigned(nodes.size())});
  nodes.emplace_back();
  return merge(node, nodes.size() - 1);
}

unsigned Independence::addPick(Site site, Factors dim, const void *source,
                               unsigned node) {
  if (!isChecked(dim))
    return node;
  node = addMeeting(site, Picks, dim, node);
  meetings.back().source = source;
  return node;
}

unsigned Independence::merge(unsigned first, unsigned second) {
  if (!first || !second || first == second)
    return std::max(first, second);
  nodes.push_back({{first, second}});
  return nodes.size() - 1;
}

static bool isScalar(const TensorState &state) {
  return llvm::all_of(state.dims, std::mem_fn(&Factors::empty));
}

void Independence::addResult(Site site, TensorState &state, bool broadcasts) {
  if (!isActive())
    return;
  if (inference.isInBackwardPass()) {
    state.mixing = 0;
  } else if (!isScalar(state)) {
    results.emplace_back(site, &state, broadcasts);
  } else if (state.mixing && !nodes[state.mixing].isScalar) {
    nodes[state.mixing].reachesScalar = true;
    // A test or a count, as of the longest example, steers the program.
    bool isNumber = llvm::any_of(site.op->getResultTypes(), [](Type type) {
      return isa<FloatType>(getElementTypeOrSelf(type));
    });
    nodes.push_back({{state.mixing}, /*isScalar=*/true});
    state.mixing = isNumber ? nodes.size() - 1 : 0;
  }
}

void Independence::addOutput(const TensorState &state) {
  if (!isActive())
    return;
  rootsWithOutput.insert(inference.site.expansion->root);
  nodes[state.mixing].leaks |= !isScalar(state);
}

/// The independent name that `factor` has. Equal points may meet freely.
StringAttr Independence::findName(const Factor &factor, bool inWholes) const {
  if (factor.has(Factor::Uniform))
    return nullptr;
  const AxisGraph &graph = inference.graph;
  StringAttr found;
  auto look = [&](StringAttr label) {
    if (llvm::is_contained(names, label))
      found = label;
    return !found;
  };
  graph.forEachPart(factor.axis,
                    [&](AxisId part) { return look(graph.getLabel(part)); });
  if (inWholes)
    look(graph.getWholeLabel(factor.axis));
  return found;
}

void Independence::checkResult(Site site, const TensorState &state,
                               bool broadcasts) {
  SmallVector<std::pair<StringAttr, Factor>, 2> seen;
  for (Factors dim : state.dims) {
    for (const Factor &factor : dim) {
      StringAttr name = findName(factor, /*inWholes=*/false);
      if (!name)
        continue;
      // What was reduced has come back to the examples.
      nodes[state.mixing].returns = true;
      auto *twin = llvm::find_if(
          seen, [&](const auto &entry) { return entry.first == name; });
      if (twin == seen.end()) {
        seen.emplace_back(name, factor);
        continue;
      }
      std::array<Factor, 2> both{twin->second, factor};
      inference.warn(
          Warning::Independent, site, {name},
          [this, &state, site, name, both, broadcasts](Report &report) {
            report.explanation.message = formatv(
                "pairs up the points of '{0}', which is independent: its "
                "result is {1}",
                name.getValue(), inference.display.describe(state.dims));
            report.addOrigin(inference.graph, both, name);
            for (const Factor &each : both)
              report.addTrail(each.trail, "the result");
            if (broadcasts &&
                Wording(site.op).getFramework() != Wording::Framework::None)
              report.explanation.hints.push_back(
                  "if broadcasting paired them, give both operands the same "
                  "rank, as `x[:, None]` does");
          });
      inference.findings.back().spreads = true;
      return;
    }
  }
}

static StringRef describe(Independence::How how) {
  switch (how) {
  case Independence::Reduces:
    return "reduces";
  case Independence::Picks:
    return "picks one point of";
  case Independence::LooksUp:
    return "looks up, by data, points of";
  case Independence::Mixes:
    return "mixes the points of";
  case Independence::Slides:
    return "slides a window along";
  case Independence::Scans:
    return "steps, in a loop with a state, along";
  case Independence::Chains:
    return "picks a point, which later meets another, of";
  }
  llvm_unreachable("all kinds are handled");
}

static std::string findRepair(Independence::How how, const Wording &wording) {
  if (how == Independence::Scans || how == Independence::Chains)
    return wording.choose(
        "",
        "a recurrent layer steps along dim 0, unless it has `batch_first=True`",
        "`lax.scan` steps along axis 0; use `jnp.swapaxes` first, or `vmap`");
  if (how == Independence::Reduces || how == Independence::Mixes)
    return wording.choose(
        "",
        "check the op's `dim` and the operand's layout; batch "
        "norm mixes examples until `.eval()`",
        "check the op's `axis` and the operand's layout; batch "
        "norm mixes examples in training");
  return "";
}

void Independence::check(const Meeting &meeting) {
  const Node &node = nodes[meeting.node];
  // What leads to no output at all is dead, as in `zeros_like(x[0])`.
  if (meeting.node && !node.returns && !node.leaks &&
      (node.reachesScalar ||
       rootsWithOutput.contains(meeting.site.expansion->root)))
    return;
  // A loop over the examples, unrolled, takes them all.
  int64_t size = inference.graph.getSize(getAxes(meeting.dim));
  if (meeting.source && size > 0 &&
      numSliced.lookup(meeting.source) >= uint64_t(size))
    return;
  for (const Factor &factor : meeting.dim) {
    // A loop may take a batch in several parts.
    StringAttr name =
        findName(factor, meeting.how == Reduces || meeting.how == Mixes ||
                             meeting.how == Slides);
    if (!name)
      continue;
    return inference.warn(
        Warning::Independent, meeting.site, {name},
        [this, meeting, name, factor](Report &report) {
          std::string dim = inference.display.describe(meeting.dim);
          report.explanation.message =
              formatv("{0} '{1}', {2} is independent", describe(meeting.how),
                      dim, dim == name ? "which" : "and '" + name.str() + "'");
          report.addOrigin(inference.graph, factor, name);
          report.addTrail(factor.trail, "the operand");
          if (std::string repair =
                  findRepair(meeting.how, Wording(meeting.site.op));
              !repair.empty())
            report.explanation.hints.push_back(repair);
        });
  }
}

void Independence::check(const WeightUse &use) {
  for (const Factor &factor : use.dim) {
    StringAttr name = findName(factor, /*inWholes=*/false);
    if (!name)
      continue;
    return inference.warn(
        Warning::Independent, use.site, {name},
        [this, use, name, factor](Report &report) {
          report.explanation.message = formatv(
              "lines up '{0}', which is independent, with a dimension of a "
              "weight, so that each of its points gets other weights",
              name.getValue());
          report.notes.push_back(
              {{}, use.weight, "the weight is " + describeValue(use.weight)});
          report.addOrigin(inference.graph, factor, name);
          report.addTrail(factor.trail, "the weight");
        });
  }
}

void Independence::finish() {
  for (auto [site, state, broadcasts] : results)
    checkResult(site, *state, broadcasts);
  for (const Node &node : llvm::reverse(llvm::drop_begin(nodes))) {
    for (unsigned parent : node.parents) {
      nodes[parent].reachesScalar |= node.reachesScalar;
      // A loss may be normalised by a sum over the examples.
      nodes[parent].returns |= node.returns && !node.isScalar;
      // Several losses may be stacked.
      nodes[parent].leaks |= node.leaks && (node.returns || !node.isScalar);
    }
  }
  for (const Meeting &meeting : meetings)
    check(meeting);
  for (const WeightUse &use : weights)
    check(use);
}
