// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Propagates events (merges and insertions of dimensions) along uses.
//
// A dimension has each event that it may have on some path. Only the steps that
// read such a dimension run, so a program without merges and placeholders costs
// nothing.

#include "named/Analysis/HistoryFlow.h"

#include "Program.h"
#include "named/Rules/History.h"

#include "mlir/Interfaces/CallInterfaces.h"

#include <set>
#include <unordered_map>

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// Bounds the work: a dimension forgets any further event.
constexpr size_t kMaxEvents = 8;

namespace {
/// Where an event comes from.
struct Source {
  Operation *cause;
  /// If it follows from an argument's event: the place of that among the
  /// argument labels, and in its list. It returns only to calls that pass it.
  std::optional<std::pair<unsigned, unsigned>> entry = std::nullopt;
};

struct History {
  SmallVector<Event, 1> events;
  SmallVector<Source, 1> sources;
};

/// The steps that read each value, and the one that applies each op's rule.
struct BodyIndex {
  DenseMap<Value, SmallVector<unsigned, 2>> readers;
  DenseMap<Operation *, unsigned> rules;
};

class HistoryFlow {
public:
  explicit HistoryFlow(const Program &program);

  SmallVector<HistoryMistake, 0> run();

private:
  /// An instance, by its number, and a step of it.
  using Site = std::pair<unsigned, unsigned>;

  const BodyIndex &getIndex(const Body &body);
  const History &get(const Label &label) const;
  bool add(const Label &label, const Event &event, Source source);
  bool copy(ArrayRef<Label> from, ArrayRef<Label> to);
  void wakeReaders(const Instance &instance, Value value);

  void runStep(const Instance &instance, const Step &step);
  void applyRule(const Instance &instance, Operation *op);
  void passArguments(const Instance &caller, ValueRange operands,
                     const Instance &callee);
  void takeResults(const Instance &caller, CallOpInterface call,
                   const Instance &callee);

  const Program &program;
  /// The instances that are reachable under the final names.
  SmallVector<const Instance *> instances;
  DenseMap<const Instance *, unsigned> numbers;
  DenseMap<const Instance *, SmallVector<Site, 1>> callers;
  DenseMap<const Body *, BodyIndex> indices;
  /// The address of each `History` is stable.
  std::unordered_map<const Label *, History> histories;
  /// In program order, so that code without cycles runs once.
  std::set<Site> pending;
  DenseSet<Operation *> reported;
  SmallVector<HistoryMistake, 0> mistakes;
};
} // namespace

HistoryFlow::HistoryFlow(const Program &program) : program(program) {
  auto reach = [&](const Instance *instance) {
    if (numbers.try_emplace(instance, instances.size()).second)
      instances.push_back(instance);
  };
  llvm::for_each(program.roots, reach);
  for (unsigned number = 0; number < instances.size(); ++number) {
    const Instance &instance = *instances[number];
    for (Operation *op : instance.historyStarts)
      pending.emplace(number, getIndex(*instance.body).rules.at(op));
    for (auto [position, step] : llvm::enumerate(instance.body->steps)) {
      if (step.kind != Step::Call || !instance.callees[step.index])
        continue;
      reach(instance.callees[step.index]);
      callers[instance.callees[step.index]].emplace_back(number, position);
    }
  }
}

const BodyIndex &HistoryFlow::getIndex(const Body &body) {
  auto [entry, isNew] = indices.try_emplace(&body);
  BodyIndex &index = entry->second;
  if (!isNew)
    return index;
  for (auto [position, step] : llvm::enumerate(body.steps)) {
    if (step.kind == Step::Apply)
      index.rules[step.op] = position;
    if (step.kind == Step::Join)
      for (OpOperand *source : body.joins[step.index].sources)
        index.readers[source->get()].push_back(position);
    else if (step.kind != Step::Opaque && step.kind != Step::Repeat)
      for (Value operand : step.op->getOperands())
        index.readers[operand].push_back(position);
  }
  return index;
}

const History &HistoryFlow::get(const Label &label) const {
  static const History none;
  auto found = histories.find(&label);
  return found == histories.end() ? none : found->second;
}

/// Returns whether the event is new.
bool HistoryFlow::add(const Label &label, const Event &event, Source source) {
  History &history = histories[&label];
  for (auto [known, from] : llvm::zip_equal(history.events, history.sources))
    if (known == event && from.entry == source.entry)
      return false;
  if (history.events.size() == kMaxEvents)
    return false;
  history.events.push_back(event);
  history.sources.push_back(source);
  return true;
}

bool HistoryFlow::copy(ArrayRef<Label> from, ArrayRef<Label> to) {
  bool gained = false;
  if (from.size() == to.size())
    for (auto [source, target] : llvm::zip_equal(from, to))
      for (auto [event, origin] :
           llvm::zip_equal(get(source).events, get(source).sources))
        gained |= add(target, event, origin);
  return gained;
}

void HistoryFlow::wakeReaders(const Instance &instance, Value value) {
  for (unsigned step : getIndex(*instance.body).readers.lookup(value))
    pending.emplace(numbers.at(&instance), step);
}

void HistoryFlow::applyRule(const Instance &instance, Operation *op) {
  SmallVector<Dims, 2> operands = instance.getOperandDims(op);
  RuleOr<Signature> signature = program.rules.apply(op, operands);
  if (!signature || findResultError(op, *signature))
    return;
  auto getHistory = [&](OperandDim dim) -> const History & {
    return get(instance.get(op->getOperand(dim.operand))[dim.dim]);
  };
  auto getSource = [&](EventRef ref) {
    return getHistory(ref.dim).sources[ref.index];
  };
  auto results = llvm::map_to_vector<2>(
      op->getResults(), [&](Value value) { return instance.getDims(value); });
  HistoryStep step = followHistory(
      *signature, operands, results, op->hasTrait<SumLike>(),
      [&](OperandDim dim) { return ArrayRef(getHistory(dim).events); },
      Wording(op->getLoc(), op->getName().getStringRef()));

  if (step.mistake && reported.insert(op).second)
    mistakes.push_back({op, std::move(*step.mistake),
                        llvm::map_to_vector<2>(step.evidence, [&](auto ref) {
                          return getSource(ref).cause;
                        })});
  for (const HistoryStep::Passed &passed : step.passed) {
    Source source = passed.source ? getSource(*passed.source) : Source{op};
    if (!passed.isUnchanged)
      source.cause = op;
    Value result = op->getResult(passed.result);
    if (add(instance.get(result)[passed.dim], passed.event, source))
      wakeReaders(instance, result);
  }
}

void HistoryFlow::passArguments(const Instance &caller, ValueRange operands,
                                const Instance &callee) {
  const Body &body = *callee.body;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    for (auto [place, label] : llvm::enumerate(caller.get(operand))) {
      unsigned position = body.boundary[index] + place;
      const Label &argument = callee.labels[position];
      for (auto [event, source] :
           llvm::zip_equal(get(label).events, get(label).sources)) {
        ArrayRef<Event> known = get(argument).events;
        if (!llvm::is_contained(known, event) &&
            add(argument, event, {source.cause, {{position, known.size()}}}))
          wakeReaders(callee, body.op->getRegion(0).getArgument(index));
      }
    }
  }
}

void HistoryFlow::takeResults(const Instance &caller, CallOpInterface call,
                              const Instance &callee) {
  const Body &body = *callee.body;
  SmallVector<const Label *> passed;
  for (Value operand : call.getArgOperands())
    llvm::append_range(passed, llvm::make_pointer_range(caller.get(operand)));

  auto take = [&](const Label &target, const Event &event, Source source) {
    if (!source.entry)
      return add(target, event, source);
    auto [position, index] = *source.entry;
    const Event &entered = get(callee.labels[position]).events[index];
    const History &own = get(*passed[position]);
    bool gained = false;
    for (auto [known, from] : llvm::zip_equal(own.events, own.sources))
      if (known == entered)
        gained |= add(target, event,
                      {event == known ? from.cause : source.cause, from.entry});
    return gained;
  };
  for (OpResult result : call->getResults())
    for (auto [returned, target] : llvm::zip_equal(
             body.slice(callee.labels,
                        body.numArguments + result.getResultNumber()),
             caller.get(result)))
      for (auto [event, source] :
           llvm::zip_equal(get(returned).events, get(returned).sources))
        if (take(target, event, source))
          wakeReaders(caller, result);
}

void HistoryFlow::runStep(const Instance &instance, const Step &step) {
  const Body &body = *instance.body;
  switch (step.kind) {
  case Step::Apply:
    return applyRule(instance, step.op);
  case Step::Call:
    if (const Instance *callee = instance.callees[step.index];
        callee && !callee->body->isDeclaration) {
      auto call = cast<CallOpInterface>(step.op);
      passArguments(instance, call.getArgOperands(), *callee);
      takeResults(instance, call, *callee);
    }
    return;
  case Step::Join: {
    const Join &join = body.joins[step.index];
    for (OpOperand *source : join.sources)
      if (copy(instance.get(source->get()), instance.get(join.target)))
        wakeReaders(instance, join.target);
    return;
  }
  case Step::Return:
    for (auto [index, value] : llvm::enumerate(step.op->getOperands()))
      if (copy(instance.get(value),
               body.slice(instance.labels, body.numArguments + index)))
        llvm::copy(callers[&instance], std::inserter(pending, pending.end()));
    return;
  case Step::Opaque:
  case Step::Repeat:
    return;
  }
}

SmallVector<HistoryMistake, 0> HistoryFlow::run() {
  while (!pending.empty()) {
    auto [number, step] = pending.extract(pending.begin()).value();
    runStep(*instances[number], instances[number]->body->steps[step]);
  }
  return std::move(mistakes);
}

SmallVector<HistoryMistake, 0>
named::detail::findHistoryMistakes(const Program &program) {
  return HistoryFlow(program).run();
}

FailureOr<SmallVector<HistoryMistake, 0>>
named::detail::findHistoryMistakes(ModuleOp module) {
  std::unique_ptr<Program> program = solveModule(module, {});
  if (!program)
    return failure();
  return findHistoryMistakes(*program);
}
