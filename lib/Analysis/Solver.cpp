// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Typing: finds the names that decide what a program means.
//
// Labels only ever gain names, which bounds the work on cycles. A name that
// clashes is left out, for the checker to find. If another dialect's op takes a
// name back once it sees more, it withholds that name, and solving starts over.

#include "ControlFlow.h"
#include "Program.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
class Solver {
public:
  /// The names that each op leaves out of its results.
  using Withheld = DenseSet<std::pair<Operation *, StringAttr>>;

  Solver(Program &program, Withheld &withheld)
      : program(program), withheld(withheld) {}

  /// Solves `body` under its own names, and all that it calls.
  void addRoot(Body &body);

  /// Whether a name has spread that its op now withholds.
  bool isOutdated = false;

private:
  struct Frame {
    Instance *instance;
    size_t next = 0;
    /// Whether a label has gained a name in this round of the current cycle.
    bool changed = false;
    bool resultsChanged = false;
  };

  /// The instance of `body` for `arguments`, or null past the limit. A new one
  /// is put on the stack.
  Instance *getInstance(Body &body, ArrayRef<Label> arguments);
  bool applyRule(Instance &instance, const Step &step);
  bool withhold(Operation *op, ArrayRef<Label> have,
                MutableArrayRef<Label> offered);
  void runStep();
  void runCall(const Step &step);

  Program &program;
  Withheld &withheld;
  SmallVector<Frame> stack;
  /// Instances that read a result, in a recursion, before it was complete.
  SetVector<Instance *> stale;
};
} // namespace

/// A parallel write has no result, and names its destination instead.
static bool nameDestinations(Instance &instance, Operation *op,
                             const Signature &signature) {
  bool changed = false;
  for (OpOperand &destination : getParallelDestinations(op)) {
    MutableArrayRef<Label> labels = instance.get(destination.get());
    SmallVector<Label, 4> offered(labels.size());
    for (const Tie &tie : signature.ties)
      if (tie.second.operand == destination.getOperandNumber())
        offered[tie.second.dim] =
            instance.get(op->getOperand(tie.first.operand))[tie.first.dim];
    for (Label &label : offered)
      label.isUnsure = true;
    changed |= mergeLabels(labels, offered, destination.get());
  }
  return changed;
}

/// Returns whether `op` takes back a name that it gave before.
bool Solver::withhold(Operation *op, ArrayRef<Label> have,
                      MutableArrayRef<Label> offered) {
  bool isNew = false;
  for (auto [label, offer] : llvm::zip(have, offered)) {
    if (!withheld.empty() && withheld.contains({op, offer.name}))
      offer = {};
    bool isWritten = label.origin && label.origin.getDefiningOp() == op;
    if (label.name && label.name != offer.name && !isWritten)
      isNew |= withheld.insert({op, label.name}).second;
  }
  return isNew;
}

bool Solver::applyRule(Instance &instance, const Step &step) {
  Operation *op = step.op;
  ArrayRef<Slot> slots = ArrayRef(instance.body->slots).drop_front(step.index);
  SmallVector<StringAttr, 16> names;
  for (Slot slot : slots.take_front(op->getNumOperands()))
    for (const Label &label : instance.get(slot))
      names.push_back(label.name);
  const AppliedRule &applied = program.rules.apply(*step.rule, op, names);
  instance.applied[&step - instance.body->steps.data()] = &applied;
  if (!applied.signature)
    return false;
  if (!op->getNumResults())
    return nameDestinations(instance, op, *applied.signature);

  bool changed = false;
  for (auto [index, dims] : llvm::enumerate(applied.signature->results)) {
    if (index >= op->getNumResults() || !applied.fits[index])
      continue;
    Slot result = slots[op->getNumOperands() + index];
    SmallVector<Label, 4> offered;
    for (const ResultDim &dim : dims) {
      Label &label = offered.emplace_back(Label{dim.name, result.value});
      if (!dim.name || !dim.source)
        continue;
      label = instance.get(slots[dim.source->operand])[dim.source->dim];
      label.isUnsure |= step.rule->loops.has_value();
    }
    if (step.rule->isForeign &&
        (step.rule->loops || !program.calls.contains(op)))
      isOutdated |= withhold(op, instance.get(result), offered);
    changed |= mergeLabels(instance.get(result), offered, result.value);
  }
  return changed;
}

Instance *Solver::getInstance(Body &body, ArrayRef<Label> arguments) {
  auto sameName = [](const Label &a, const Label &b) {
    return a.name == b.name;
  };
  for (Instance *instance : body.instances)
    if (body.isDeclaration || std::equal(arguments.begin(), arguments.end(),
                                         instance->labels.begin(), sameName))
      return instance;
  if (body.instances.size() >= kMaxInstances && !stack.empty())
    return nullptr;

  Instance &instance =
      program.instances.emplace_back(Instance{&program, &body, body.written});
  instance.callees.resize(body.callees.size());
  instance.applied.resize(body.steps.size());
  for (auto [index, label] : llvm::enumerate(arguments))
    if (label.name && !body.written[index].name)
      instance.labels[index] = {label.name, Value(), index};
  body.instances.push_back(&instance);
  stack.push_back({&instance});
  return &instance;
}

void Solver::runCall(const Step &step) {
  size_t depth = stack.size();
  Instance &caller = *stack.back().instance;
  Body &body = *caller.body->callees[step.index];
  SmallVector<Label> arguments = caller.bindArguments(step.op, body);
  Instance *callee = getInstance(body, arguments);
  if (stack.size() != depth) {
    // Come back to this call once the callee is solved.
    --stack[depth - 1].next;
    return;
  }
  caller.callees[step.index] = callee;
  if (!callee)
    return;

  callee->readers.insert(&caller);
  for (OpResult result : step.op->getResults()) {
    SmallVector<Label, 4> labels(body.slice(
        callee->labels, body.numArguments + result.getResultNumber()));
    for (Label &label : labels) {
      bool isUnsure = label.isUnsure;
      if (label.passedAs)
        label = arguments[*label.passedAs];
      else if (!label.origin)
        label.origin = result;
      label.isUnsure |= isUnsure;
    }
    stack.back().changed |= mergeLabels(caller.get(result), labels, result);
  }
}

void Solver::runStep() {
  Frame &frame = stack.back();
  Instance &instance = *frame.instance;
  const Body &body = *instance.body;
  if (frame.next == body.steps.size()) {
    if (frame.resultsChanged)
      stale.insert_range(instance.readers);
    stack.pop_back();
    return;
  }

  const Step &step = body.steps[frame.next++];
  if (!step.isTyped)
    return;
  switch (step.kind) {
  case Step::Apply:
    frame.changed |= applyRule(instance, step);
    return;
  case Step::Call:
    return runCall(step);
  case Step::Join: {
    const Join &join = body.joins[step.index];
    for (OpOperand *source : join.sources)
      frame.changed |=
          mergeLabels(instance.get(join.target),
                      instance.getOffer(join, *source), join.target);
    return;
  }
  case Step::Return:
    for (auto [index, value] : llvm::enumerate(step.op->getOperands()))
      frame.resultsChanged |=
          mergeLabels(body.slice(instance.labels, body.numArguments + index),
                      instance.get(value));
    return;
  case Step::Scan:
  case Step::Carry:
  case Step::Store:
  case Step::Opaque:
  case Step::Hint:
    return;
  case Step::Repeat:
    if (std::exchange(frame.changed, false))
      frame.next = step.index;
    return;
  }
}

void Solver::addRoot(Body &body) {
  program.roots.push_back(getInstance(
      body,
      ArrayRef(body.written).take_front(body.boundary[body.numArguments])));
  while (!stack.empty() || !stale.empty()) {
    if (stack.empty())
      stack.push_back({stale.pop_back_val()});
    runStep();
  }
}

/// Appends what `start` calls and is not yet `seen`, then `start`, to `order`.
static void appendPostOrder(Body *start, DenseSet<Body *> &seen,
                            SmallVectorImpl<Body *> &order) {
  SmallVector<std::pair<Body *, unsigned>> path;
  if (seen.insert(start).second)
    path.emplace_back(start, 0);
  while (!path.empty()) {
    auto &[body, next] = path.back();
    if (next == body->callees.size())
      order.push_back(path.pop_back_val().first);
    else if (Body *callee = body->callees[next++]; seen.insert(callee).second)
      path.emplace_back(callee, 0);
  }
}

/// The bodies that nothing calls, and for each cycle of calls that nothing else
/// calls, its first public function if it has one.
static DenseSet<Body *> findEntries(Program &program) {
  DenseSet<Body *> seen;
  SmallVector<Body *> order;
  for (bool needsPublic : {true, false})
    for (Body &body : program.bodies)
      if (!needsPublic || SymbolTable::getSymbolVisibility(body.op) ==
                              SymbolTable::Visibility::Public)
        appendPostOrder(&body, seen, order);

  DenseSet<Body *> entries, reached;
  SmallVector<Body *> unused;
  for (Body *body : llvm::reverse(order)) {
    if (!reached.contains(body))
      entries.insert(body);
    appendPostOrder(body, reached, unused);
  }
  return entries;
}

void named::detail::solve(Program &program) {
  DenseSet<Body *> entries = findEntries(program);
  Solver::Withheld withheld;
  while (true) {
    Solver solver(program, withheld);
    for (Body &body : program.bodies)
      if (body.isAddressTaken || entries.contains(&body))
        solver.addRoot(body);
    if (!solver.isOutdated)
      return;
    program.roots.clear();
    program.instances.clear();
    for (Body &body : program.bodies)
      body.instances.clear();
  }
}
