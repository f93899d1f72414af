// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/Collisions.h"

#include "Axes/AxisInference.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

void Collisions::addSplit(ArrayRef<Factors> dims, const Factor *source,
                          ArrayRef<AxisId> parts) {
  AxisGraph &graph = inference.graph;
  if (!graph[source->axis].has(AxisInfo::Feature) ||
      source->has(Factor::Uniform))
    return;
  dims = inference.keep(dims);
  for (AxisId part : parts)
    graph[part].split =
        inference.make(Split{inference.site, dims, source, graph[part].size});
}

/// A part may join its neighbour, as in a pixel shuffle.
static bool isBeside(const AxisGraph &graph, Factors dim, const Factor &part,
                     StringAttr label) {
  return llvm::any_of(dim, [&](const Factor &factor) {
    return &factor != &part && graph.getWholeLabel(factor.axis) == label;
  });
}

void Collisions::addMeeting(Factors dim, const Factor &part,
                            const Factor &other) {
  const AxisGraph &graph = inference.graph;
  const AxisInfo &info = graph[part.axis];
  // A slice of a part is something else, unless it has been put together again.
  if (!info.split || graph.find(part.axis) == graph.find(other.axis) ||
      graph.getLabel(part.axis) ||
      (!info.parents.empty() && info.size != info.split->size))
    return;
  StringAttr label = graph.getWholeLabel(other.axis);
  // If both are parts, their class is recorded when it meets a name.
  if (label ? !isBeside(graph, dim, part, label) : !graph[other.axis].split)
    meetings.push_back({inference.site, info.split, dim, &part, &other, label});
}

void Collisions::addSizeCollision(SizeCollision collision, Factors awaited) {
  collision.shown = Display(inference.graph, /*countsUses=*/false)
                        .describe(collision.operand);
  if (awaited.empty())
    sizeCollisions.push_back(collision);
  else if (const Event *merge = awaited.front().trail)
    waiting.try_emplace(merge, collision);
}

void Collisions::addProjection(Factors dim) {
  for (const Factor &factor : dim)
    if (auto found = waiting.find(factor.trail); found != waiting.end()) {
      sizeCollisions.push_back(found->second);
      waiting.erase(found);
    }
}

void Collisions::check(const SizeCollision &collision) {
  const AxisGraph &graph = inference.graph;
  StringAttr name = graph.getLabel(collision.axis->axis);
  if (!name)
    return;
  inference.warn(
      Warning::Collision, collision.site, {name},
      [this, collision, name](Report &report) {
        report.explanation.message =
            formatv("regroups {0} so that position {1} has the size of '{2}', "
                    "but not its points",
                    collision.shown, collision.position, name.getValue());
        report.addOrigin(inference.graph, *collision.axis);
        if (collision.heads)
          report.addTrail(collision.heads->trail, "the operand",
                          /*inDetail=*/false);
        std::string transpose =
            Wording(collision.site.op)
                .choose("a transpose", "`.transpose()`", "`jnp.swapaxes`");
        report.explanation.hints.push_back(
            formatv(collision.heads
                        ? "a reshape moves no dimension; use {0} first, to put "
                          "'{1}' before the dimensions that are merged"
                        : "a reshape moves no dimension; split only the last "
                          "one, and then use {0} to put '{1}' in its place",
                    transpose, name.getValue()));
      });
}

const Factor *Collisions::findSibling(const Meeting &meeting) const {
  const AxisGraph &graph = inference.graph;
  AxisId other = meeting.other->axis;
  StringAttr label = meeting.label ? meeting.label : graph.getWholeLabel(other);
  if (!label || label == graph.getWholeLabel(meeting.split->source->axis) ||
      (!meeting.label && isBeside(graph, meeting.dim, *meeting.part, label)))
    return nullptr;
  for (Factors dim : meeting.split->dims)
    for (const Factor &sibling : dim)
      if (&sibling != meeting.split->source &&
          graph.getWholeLabel(sibling.axis) == label &&
          (graph.find(sibling.axis) == graph.find(other) ||
           (graph.getLabel(sibling.axis) == label &&
            graph.getLabel(other) == label &&
            graph[sibling.axis].size == graph[other].size)))
        return &sibling;
  return nullptr;
}

void Collisions::explain(ArrayRef<Meeting> found, Report &report) const {
  const Display &display = inference.display;
  const Meeting &first = found.front();
  StringAttr whole = inference.graph.getLabel(first.split->source->axis);
  report.explanation.message = formatv(
      "uses a factor of {0} as '{1}', but the two stood side by side in {2}",
      whole ? "'" + whole.str() + "'" : "an unnamed dimension",
      display.describe(*findSibling(first)),
      display.describe(first.split->dims));
  report.notes.push_back(
      {first.split->site, {}, "the factor is split off here"});
  report.addOrigin(inference.graph, *first.other);
  // Dimensions that have changed places collide twice.
  for (const Meeting &meeting : found.take_front(2)) {
    report.addTrail(meeting.part->trail, "an operand", /*inDetail=*/true);
    report.addTrail(meeting.other->trail, "an operand", /*inDetail=*/true);
  }
  report.explanation.hints.push_back(kReshapeHint.str());
}

void Collisions::finish() {
  for (const SizeCollision &collision : sizeCollisions)
    check(collision);
  // A name that arrives later may have come through the very mistake, at an op
  // that is not this one. So such a meeting counts only if no other does.
  DenseSet<std::pair<unsigned, StringAttr>> found;
  auto getKey = [&](const Meeting &meeting) {
    return std::pair(meeting.site.expansion->root,
                     inference.graph.getWholeLabel(meeting.other->axis));
  };
  llvm::erase_if(meetings,
                 [&](const Meeting &meeting) { return !findSibling(meeting); });
  for (const Meeting &meeting : meetings)
    if (meeting.label)
      found.insert(getKey(meeting));
  llvm::erase_if(meetings, [&](const Meeting &meeting) {
    return !meeting.label && found.contains(getKey(meeting));
  });

  for (ArrayRef<Meeting> rest = meetings; !rest.empty();) {
    Site site = rest.front().site;
    ArrayRef<Meeting> own = rest.take_while(
        [&](const Meeting &meeting) { return meeting.site.time == site.time; });
    rest = rest.drop_front(own.size());
    SmallVector<StringAttr> names;
    for (const Meeting &meeting : own) {
      names.push_back(
          inference.graph.getWholeLabel(findSibling(meeting)->axis));
      names.push_back(inference.graph.getLabel(meeting.split->source->axis));
    }
    inference.warn(Warning::Collision, site, names,
                   [this, own](Report &report) { explain(own, report); });
  }
}
