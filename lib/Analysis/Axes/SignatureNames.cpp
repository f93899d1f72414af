// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What a signature says beyond its loops: the names that an op gives or
// expects, and the dimensions that alignment inserts.

#include "Axes/Clash.h"
#include "Axes/Transfer.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

void Transfer::meetExpectations() {
  for (auto [dim, name] : signature->expectations) {
    const Operand &operand = operands[dim.operand];
    SmallVector<Label, 4> labels(operand.dims.size());
    labels[dim.dim].name = name;
    inference.meetNames(*operand.state, operand.value, labels, Value(),
                        {Flow::Expected, dim.operand});
  }
}

static bool isPartOf(const Index &part, const Index &whole) {
  return whole.kind == Index::Product && part.kind == Index::Plain &&
         part.axis - whole.axis < whole.count;
}

/// New names may be anywhere, but old ones must be where they were.
void Transfer::checkSplitNames(ArrayRef<Factors> dims, ArrayRef<Label> labels) {
  for (auto [position, whole] : llvm::enumerate(signature->operands.front())) {
    Factors source = input->dims[position];
    AxisList axes;
    Dims given;
    for (auto [flow, dim, label] :
         llvm::zip_equal(signature->results.front(), dims, labels)) {
      if (!isPartOf(flow.index, whole))
        continue;
      given.push_back({label.name});
      if (dim.empty())
        continue;
      axes.push_back(graph.add(graph.getSize(getAxes(dim))));
      graph[axes.back()].name = label.name;
    }
    if (axes.size() < 2 || !graph.findReordering(getAxes(source), axes))
      continue;
    OperandDim dim{0, unsigned(position)};
    auto explain = [&inference = inference, site = inference.site, dim, source,
                    given, operand = *input](Report &report) {
      Wording wording(site.op);
      std::string merged = listParts(inference, source, site);
      report.explanation.message =
          formatv("splits {0} into {1}, but it merges {2}",
                  wording.dim(dim, inference.show(operand, site), nullptr),
                  wording.names(given), merged);
      report.addTrail(dim, source, wording.operand(0));
      report.explanation.hints.push_back(
          formatv("split it into {0}; {1} can then change the order", merged,
                  wording.op("align_to")));
    };
    // The op gives its own names, so the mistake sets off no other finding.
    inference.warn(Warning::Order, inference.site, {}, explain);
  }
}

/// An op that renames, merges or splits gives names that need not be the old
/// ones. Its result has new axes, which remember only their parts.
void Transfer::replaceNames(MutableArrayRef<Factors> dims, unsigned index) {
  Slot slot = getResult(index);
  ArrayRef<Label> labels = inference.site.expansion->instance->get(slot);
  bool isView = computation == Computation::Move && input && index == 0;
  if (isView && !loops.getProducts().empty())
    checkSplitNames(dims, labels);

  for (auto [flow, dim, label] :
       llvm::zip_equal(signature->results[index], dims, labels)) {
    if (dim.empty())
      continue;
    Factor factor = dim.front();
    bool isBlank = dim.size() == 1 && factor.axis >= firstAxis &&
                   !graph.getLabel(factor.axis) &&
                   graph[factor.axis].parts.empty();
    bool isPart = isView && llvm::any_of(signature->operands.front(),
                                         [&, &flow = flow](const Index &whole) {
                                           return isPartOf(flow.index, whole);
                                         });
    bool isRenamed = computation == Computation::Rename;
    bool isRegrouped =
        label.name && isView && (isPart || flow.index.kind == Index::Product);
    if (flow.source) {
      // A name may come from a dimension of size 1, which has no axis.
      Factors source = operands[flow.source->operand].dims[flow.source->dim];
      if (!isBlank || !source.empty() || !label.name || label.isUnsure)
        continue;
    } else if (!isRenamed && !isRegrouped) {
      continue;
    } else if (dim.size() > 1) {
      factor.axis = graph.wrap(getAxes(dim));
      for (const Factor &part : dim)
        factor.flags &= part.flags;
    } else if (!isBlank || isRenamed) {
      factor.axis = graph.copy(factor.axis);
      graph[factor.axis].parents = {};
      graph[factor.axis].whole = 0;
      graph[factor.axis].flags &= ~AxisInfo::Weight;
    }
    if (label.name)
      factor.trail =
          inference.addName(factor.axis, label.name, slot.value, factor.trail)
              .trail;
    else
      factor.flags |= Factor::Unbound;
    dim = *inference.make(factor);
  }
}

/// The alignment that inserted all of `axis`. An inserted dimension stays one
/// until it meets one that is really there; an unnamed size 1 is only padding.
static const Event *findInsertion(const AxisInference &inference,
                                  const Signature &signature,
                                  ArrayRef<Operand> operands, unsigned axis,
                                  SmallVectorImpl<OperandDim> &column) {
  const Event *found = nullptr;
  for (auto [index, indices] : llvm::enumerate(signature.operands)) {
    const Operand &operand = operands[index];
    for (auto [position, own] : llvm::enumerate(indices)) {
      if (own.kind != Index::Plain || own.axis != axis)
        continue;
      column.push_back({unsigned(index), unsigned(position)});
      ArrayRef<const Event *> insertions = operand.state->insertions;
      const Event *event = insertions.empty() ? nullptr : insertions[position];
      if (!operand.dims[position].empty() ||
          (!event &&
           inference.site.expansion->instance->get(operand.value)[position]
               .name))
        return nullptr;
      found = found ? found : event;
    }
  }
  return found;
}

void Transfer::followInsertions(TensorState &result, unsigned index) {
  ArrayRef<ResultDim> dims = typed->results[index];
  bool mayInherit = llvm::any_of(operands, [](const Operand &operand) {
    return !operand.state->insertions.empty();
  });
  if (!mayInherit &&
      llvm::none_of(dims, std::mem_fn(&ResultDim::isPlaceholder)))
    return;
  SmallVector<const Event *, 4> insertions;
  for (const ResultDim &dim : dims) {
    SmallVector<OperandDim, 2> column;
    insertions.push_back(
        dim.isPlaceholder ? inference.addEvent(Event::Inserted)
        : dim.index.kind == Index::Plain
            ? findInsertion(inference, *typed, operands, dim.index.axis, column)
            : nullptr);
  }
  if (llvm::any_of(insertions, [](const Event *event) { return event; }))
    result.insertions = inference.keep(insertions);
}

void Transfer::checkInsertions() {
  for (auto [axis, described] : llvm::enumerate(typed->axes)) {
    // Insertions in two factors make an outer product, and an axis that needs
    // an element has one picked, as in the infinity norm.
    if (described.kind != AxisKind::Reduced || described.needsElement)
      continue;
    SmallVector<OperandDim, 2> column;
    const Event *event =
        findInsertion(inference, *typed, operands, axis, column);
    if (!event || column.size() != 1)
      continue;
    OperandDim dim = column.front();
    Site site = inference.site;
    SmallVector<Dims, 2> names = site.expansion->instance->getOperandDims(op);
    auto explain = [site, dim, event, names](Report &report) {
      Wording wording(site.op);
      report.explanation.message =
          formatv("reduces {0}, which alignment inserted with size 1, so that "
                  "each element counts only once",
                  wording.dim(dim, names, nullptr));
      report.addTrail(dim, Factor{0, 0, event}, wording.operand(dim.operand));
      report.explanation.hints.push_back(
          wording.op("expand_as") +
          " can broadcast it first; if once is right, leave it out of the "
          "dimensions to reduce");
    };
    inference.warn(Warning::InsertedDim, site, {}, explain);
  }
}
