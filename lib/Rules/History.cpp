// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/History.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using llvm::formatv;

bool Event::operator==(const Event &other) const {
  return llvm::equal(parts, other.parts, [](Dim a, Dim b) {
    return a.name == b.name && a.size == b.size;
  });
}

static bool isWhole(const Index &index) {
  return index.kind == Index::Plain ||
         (index.kind == Index::Product && index.count == 1);
}

static bool isComposite(const Index &index) {
  return index.kind == Index::Product && index.count > 1;
}

bool named::startsHistory(const Signature &signature) {
  return llvm::any_of(signature.results, [](ArrayRef<ResultDim> dims) {
    return llvm::any_of(dims, [](const ResultDim &dim) {
      return dim.isPlaceholder || isComposite(dim.index);
    });
  });
}

/// How far apart the points of `parts[position]` lie, or `kDynamic`.
static int64_t getStride(const Dims &parts, unsigned position) {
  auto sizes =
      llvm::map_to_vector(ArrayRef<Dim>(parts).drop_front(position + 1),
                          [](Dim dim) { return dim.size; });
  return multiplySizes(sizes).value_or(ShapedType::kDynamic);
}

/// Whether two lists of the parts of one dimension disagree on where a name
/// is. A part of size 1 may be anywhere.
static bool disagree(const Dims &first, const Dims &second) {
  std::optional<unsigned> previous;
  for (auto [position, part] : llvm::enumerate(first)) {
    std::optional<unsigned> other = second.find(part.name);
    if (!other || part.size == 1 || second[*other].size == 1)
      continue;
    if (std::exchange(previous, other) > other)
      return true;
    int64_t was = getStride(first, position), is = getStride(second, *other);
    if (part.size == second[*other].size && was != is &&
        ShapedType::isStatic(was) && ShapedType::isStatic(is))
      return true;
  }
  return false;
}

namespace {
class Follower {
public:
  Follower(const Signature &signature, ArrayRef<Dims> operands,
           ArrayRef<Dims> results,
           function_ref<ArrayRef<Event>(OperandDim)> getEvents,
           const Wording &wording);

  void checkMeeting(unsigned axis);
  void checkTotal(unsigned axis);
  void split(OperandDim dim, const Index &index);
  void pass(unsigned result, unsigned dim, const ResultDim &flow);

  HistoryStep step;

private:
  SmallVector<EventRef> getMerges(ArrayRef<OperandDim> dims) const;
  std::optional<EventRef> findPlaceholder(unsigned axis) const;
  void merge(unsigned result, unsigned dim, const Index &index);
  void passRemainder(EventRef whole, const Dims &parts, unsigned firstAxis);
  void report(std::string message, std::string hint,
              ArrayRef<EventRef> evidence);

  const Event &get(EventRef ref) const { return getEvents(ref.dim)[ref.index]; }
  std::string describe(OperandDim dim) const {
    return wording.dim(dim, operands, signature.roles.get());
  }

  const Signature &signature;
  ArrayRef<Dims> operands, results;
  function_ref<ArrayRef<Event>(OperandDim)> getEvents;
  const Wording &wording;
  /// By axis: the operand dimensions that are just that axis, and the one of
  /// the first result.
  SmallVector<SmallVector<OperandDim, 2>> sources;
  SmallVector<std::optional<unsigned>> targets;
};
} // namespace

Follower::Follower(const Signature &signature, ArrayRef<Dims> operands,
                   ArrayRef<Dims> results,
                   function_ref<ArrayRef<Event>(OperandDim)> getEvents,
                   const Wording &wording)
    : signature(signature), operands(operands), results(results),
      getEvents(getEvents), wording(wording), sources(signature.axes.size()),
      targets(signature.axes.size()) {
  for (auto [operand, indices] : llvm::enumerate(signature.operands))
    for (auto [dim, index] : llvm::enumerate(indices))
      if (isWhole(index))
        sources[index.axis].push_back({unsigned(operand), unsigned(dim)});
  if (!results.empty())
    for (auto [dim, flow] : llvm::enumerate(signature.results.front()))
      if (isWhole(flow.index))
        targets[flow.index.axis] = dim;
}

void Follower::report(std::string message, std::string hint,
                      ArrayRef<EventRef> evidence) {
  if (step.mistake)
    return;
  step.mistake = {
      std::move(message),
      llvm::map_to_vector<2>(evidence, [](EventRef ref) { return ref.dim; }),
      std::nullopt,
      {std::move(hint)}};
  step.evidence.assign(evidence.begin(), evidence.end());
}

SmallVector<EventRef> Follower::getMerges(ArrayRef<OperandDim> dims) const {
  SmallVector<EventRef> merges;
  for (OperandDim dim : dims)
    for (auto [index, event] : llvm::enumerate(getEvents(dim)))
      if (!event.isPlaceholder())
        merges.push_back({dim, unsigned(index)});
  return merges;
}

/// A placeholder stays one until it meets a dimension that is really there. An
/// unnamed one of size 1 is only padding.
std::optional<EventRef> Follower::findPlaceholder(unsigned axis) const {
  std::optional<EventRef> found;
  for (OperandDim dim : sources[axis]) {
    ArrayRef<Event> events = getEvents(dim);
    const Event *event = llvm::find(events, Event());
    if (dim.in(operands).size != 1 ||
        (event == events.end() && dim.in(operands).name))
      return std::nullopt;
    if (event != events.end() && !found)
      found = {dim, unsigned(event - events.begin())};
  }
  return found;
}

void Follower::checkMeeting(unsigned axis) {
  SmallVector<EventRef> merges = getMerges(sources[axis]);
  auto leading = ArrayRef(merges).take_while(
      [&](EventRef ref) { return ref.dim == merges.front().dim; });
  for (EventRef first : leading)
    for (EventRef second : ArrayRef(merges).drop_front(leading.size()))
      if (disagree(get(first).parts, get(second).parts)) {
        report(formatv("matches {0}, which merges {1}, with {2}, which merges "
                       "{3}",
                       describe(first.dim), wording.names(get(first).parts),
                       describe(second.dim), wording.names(get(second).parts)),
               wording.op("align_to") +
                   " can put both in one order before they are "
                   "flattened",
               {first, second});
        // Passing on both orders would make a mistake of every later split.
        return sources[axis].assign(1, first.dim);
      }
}

void Follower::checkTotal(unsigned axis) {
  // Placeholders in two factors make an outer product, and an axis that needs
  // an element has one picked, as in the infinity norm.
  if (sources[axis].size() != 1 || signature.axes[axis].needsElement)
    return;
  if (std::optional<EventRef> ref = findPlaceholder(axis))
    report(formatv("reduces {0}, which alignment inserted with size 1, so that "
                   "each element counts only once",
                   describe(ref->dim)),
           wording.op("expand_as") +
               " can broadcast it first; if once is right, leave it out of the "
               "dimensions to reduce",
           *ref);
}

void Follower::split(OperandDim dim, const Index &index) {
  Dims parts;
  for (unsigned axis : llvm::seq(index.axis, index.axis + index.count)) {
    std::optional<unsigned> target = targets[axis];
    parts.push_back({target ? results.front()[*target].name : StringAttr(),
                     signature.axes[axis].size.value});
  }
  for (EventRef ref : getMerges(dim)) {
    const Dims &merged = get(ref).parts;
    if (disagree(merged, parts))
      return report(formatv("splits {0} into {1}, but it merges {2}",
                            describe(dim), wording.names(parts),
                            wording.names(merged)),
                    formatv("split it into {0}; {1} can then change the order",
                            wording.names(merged), wording.op("align_to")),
                    ref);
    passRemainder(ref, parts, index.axis);
  }
}

/// If all of `parts` but one were parts of `whole`, that one holds the rest.
void Follower::passRemainder(EventRef whole, const Dims &parts,
                             unsigned firstAxis) {
  ArrayRef<Dim> was = get(whole).parts, is = parts;
  auto isSame = [](Dim a, Dim b) { return a.name && a.name == b.name; };
  auto hasMore = [&] { return is.size() > 1 && was.size() > 1; };
  while (hasMore() && isSame(was.back(), is.back()))
    was = was.drop_back(), is = is.drop_back();
  while (hasMore() && isSame(was.front(), is.front()))
    was = was.drop_front(), is = is.drop_front();
  std::optional<unsigned> target =
      targets[firstAxis + (is.begin() - parts.begin())];
  if (is.size() == 1 && was.size() > 1 && target)
    step.passed.push_back({0, *target, {Dims(was)}, whole});
}

void Follower::merge(unsigned result, unsigned dim, const Index &index) {
  auto merged = ArrayRef(sources).slice(index.axis, index.count);
  Dims parts;
  for (auto [column, axis] :
       llvm::zip_first(merged, ArrayRef(signature.axes).drop_front(index.axis)))
    parts.push_back(
        {column.empty() ? StringAttr() : column.front().in(operands).name,
         axis.size.value});
  if (parts.hasNames())
    step.passed.push_back({result, dim, {parts}});

  // A part that is itself merged can be split directly into its own parts.
  for (auto [position, column] : llvm::enumerate(merged)) {
    for (EventRef ref : getMerges(column)) {
      Dims finer = parts;
      finer.insert(finer.erase(finer.begin() + position),
                   get(ref).parts.begin(), get(ref).parts.end());
      auto isRepeated = [&](const Dim &part) {
        return part.name && &finer[finer.find(part.name).value_or(0)] != &part;
      };
      if (finer.size() <= kMaxRank && llvm::none_of(finer, isRepeated))
        step.passed.push_back({result, dim, {finer}, ref});
    }
  }
}

void Follower::pass(unsigned result, unsigned dim, const ResultDim &flow) {
  if (flow.isPlaceholder)
    step.passed.push_back({result, dim, {}});
  if (isComposite(flow.index))
    merge(result, dim, flow.index);
  if (!isWhole(flow.index))
    return;
  SmallVector<EventRef> kept = getMerges(sources[flow.index.axis]);
  if (std::optional<EventRef> ref = findPlaceholder(flow.index.axis))
    kept.push_back(*ref);
  for (EventRef ref : kept)
    step.passed.push_back({result, dim, get(ref), ref, /*isUnchanged=*/true});
}

HistoryStep
named::followHistory(const Signature &signature, ArrayRef<Dims> operands,
                     ArrayRef<Dims> results, bool accumulates,
                     function_ref<ArrayRef<Event>(OperandDim)> getEvents,
                     const Wording &wording) {
  Follower follower(signature, operands, results, getEvents, wording);
  for (auto [axis, described] : llvm::enumerate(signature.axes)) {
    follower.checkMeeting(axis);
    if (accumulates && described.kind == AxisKind::Reduced)
      follower.checkTotal(axis);
  }
  for (auto [operand, indices] : llvm::enumerate(signature.operands))
    for (auto [dim, index] : llvm::enumerate(indices))
      if (isComposite(index))
        follower.split({unsigned(operand), unsigned(dim)}, index);
  for (unsigned result : llvm::seq(results.size()))
    for (auto [dim, flow] : llvm::enumerate(signature.results[result]))
      follower.pass(result, dim, flow);
  return std::move(follower.step);
}
