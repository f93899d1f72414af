// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Takes each step of a program once, and those of a function for each call. A
// loop needs one pass, which unifies what its body yields with what it got.

#include "Axes/CallSummaries.h"
#include "Axes/Hints.h"
#include "Axes/Transfer.h"
#include "ControlFlow.h"
#include "Declarations.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// How many steps may be walked again, beside as many as the program has,
/// before calls are replayed from summaries.
constexpr int64_t kSpareSteps = 50'000;

namespace {
class Walker {
public:
  explicit Walker(AxisInference &inference)
      : inference(inference), program(inference.program), summaries(inference),
        hints(inference) {}

  void run();

private:
  using States = CallSummaries::States;

  struct Frame {
    Expansion *expansion;
    size_t next = 0;
    States results = {};
    /// For a call whose summary is wanted.
    CallSummaries::Key key = {};
    States arguments = {};
  };
  struct OpenLoop {
    size_t firstPick;
    unsigned numCarries = 0;
    bool hasState = false;
  };

  void walkRoot(const Instance &root);
  void enter(const Instance &instance, Operation *call);
  void leave();
  void runStep(const Step &step, const Instance &instance);
  void runJoin(const Join &join);
  void runPoint(const Join &join, const Instance &instance);
  void runStack(const Join &join);
  void runCarry(const Join &join, OpOperand *source);
  void runCall(const Step &step, const Instance &caller);
  void runReturn(const Body &body);
  void runStore(DimsAttr names);
  States passArguments(const Body &callee, bool hasRule);
  void takeResults(Operation *call, ArrayRef<const TensorState *> results);

  /// `state` goes where the walk does not follow it.
  void lose(const TensorState &state) {
    inference.forget(state);
    if (state.mixing)
      inference.independence.addOutput(state);
  }
  Slot getSlot(Value value) const { return program.getSlot(value); }

  AxisInference &inference;
  const Program &program;
  CallSummaries summaries;
  Hints hints;
  SmallVector<Frame, 0> stack;
  /// For each body that has been entered: whether the walk is inside it, and
  /// how many summaries it has.
  DenseMap<const Body *, std::pair<bool, unsigned>> visited;
  DenseMap<Operation *, OpenLoop> openLoops;
  /// The dimension that each `named.scan` runs along, if an input has it.
  DenseMap<Operation *, Factors> scanned;
  int64_t spareSteps = kSpareSteps;
  unsigned numRoots = 0;
};
} // namespace

static Operation *getOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

/// Whether a loop passes `join.target` on unchanged, as it does its weights.
static bool isInvariant(const Join &join) {
  return llvm::all_of(join.isLate.set_bits(), [&](unsigned index) {
    OpOperand *source = join.sources[index];
    return source->get() == join.target &&
           getParallelDestinations(source->getOwner()).empty();
  });
}

void Walker::runJoin(const Join &join) {
  const TensorState *state = nullptr;
  int64_t rank = cast<RankedTensorType>(join.target.getType()).getRank();
  for (auto [index, source] : llvm::enumerate(join.sources)) {
    if (join.isLate[index] || program.reported.contains(source))
      continue;
    const TensorState &own = inference.use(getSlot(source->get()));
    if (int64_t(own.dims.size()) == rank)
      state = state ? inference.meet(own, source->get(), *state, {Flow::Merge})
                    : &own;
  }
  Slot target = getSlot(join.target);
  if (join.isLate.any())
    openLoops
        .try_emplace(getOwner(join.target), OpenLoop{inference.picks.size()})
        .first->second.numCarries += join.isLate.count();
  // Typing has already compared a result's written names with its sources.
  if (!state || (isa<OpResult>(join.target) &&
                 llvm::any_of(join.sources, [&](OpOperand *source) {
                   return program.reported.contains(source);
                 })))
    return;

  if (join.isLate.any() && !isInvariant(join)) {
    // What holds of the first trip's values need not hold of the next.
    MutableArrayRef<Factors> dims = inference.keep(state->dims);
    for (Factors &dim : dims)
      dim = inference.keep(llvm::map_to_vector<4>(dim, [](Factor factor) {
        return Factor{factor.axis, 0, factor.trail};
      }));
    TensorState *carried = inference.make(TensorState{dims});
    carried->isAnonymous = state->isAnonymous && !state->isConstant;
    carried->mixing = state->mixing;
    carried->insertions = state->insertions;
    inference.forget(*state);
    state = carried;
  }
  inference.define(target, inference.meetGivenNames(*state, target));
}

/// `state` with other dimensions, and without what it knows by position.
static const TensorState *withDims(AxisInference &inference,
                                   const TensorState &state,
                                   ArrayRef<Factors> dims) {
  TensorState *result = inference.make(TensorState{inference.keep(dims)});
  result->isAnonymous = state.isAnonymous && !state.isConstant;
  result->mixing = state.mixing;
  result->weight = state.weight;
  inference.forget(state);
  return result;
}

void Walker::runPoint(const Join &join, const Instance &instance) {
  OpOperand *input = join.sources.front();
  std::optional<unsigned> position = instance.findScannedDim(join);
  if (!position || program.reported.contains(input))
    return;
  const TensorState &state = inference.use(getSlot(input->get()));
  SmallVector<Factors, 4> dims(state.dims);
  Factors dim = dims[*position];
  dims.erase(dims.begin() + *position);
  if (varies(dim))
    scanned.try_emplace(input->getOwner(), dim);
  if (openLoops.contains(input->getOwner()))
    inference.picks.emplace_back(inference.site, dim);
  Slot target = getSlot(join.target);
  inference.define(target, inference.meetGivenNames(
                               *withDims(inference, state, dims), target));
}

void Walker::runStack(const Join &join) {
  OpOperand *output = join.sources.front();
  if (program.reported.contains(output))
    return;
  const TensorState &state = inference.use(getSlot(output->get()));
  Factors along = scanned.lookup(join.target.getDefiningOp());
  int64_t length = cast<ShapedType>(join.target.getType()).getDimSize(0);
  SmallVector<Factors, 4> dims{
      along.empty() || inference.graph.getSize(getAxes(along)) != length
          ? inference.derive(along, length)
          : along};
  dims.front() = inference.setFlags(dims.front(), 0, Factor::Copy);
  llvm::append_range(dims, state.dims);
  Slot target = getSlot(join.target);
  inference.define(target, inference.meetGivenNames(
                               *withDims(inference, state, dims), target));
}

void Walker::runCarry(const Join &join, OpOperand *source) {
  Operation *loop = getOwner(join.target);
  if (!inference.site.op->getNumSuccessors())
    inference.site.op = loop;
  OpenLoop &open = openLoops[loop];
  if (source->get() != join.target && !program.reported.contains(source)) {
    const TensorState &end = inference.use(getSlot(source->get()));
    inference.meet(end, source->get(), inference.get(getSlot(join.target)),
                   {Flow::Carry});
    open.hasState |= !end.isUpdated && !end.isAnonymous &&
                     !llvm::all_of(end.dims, std::mem_fn(&Factors::empty));
    // The next trip may pass it anywhere.
    if (end.mixing && !end.isUpdated)
      inference.independence.addOutput(end);
  }
  if (--open.numCarries)
    return;
  // Without a state, the loop is only a map.
  size_t first = std::min(open.firstPick, inference.picks.size());
  if (open.hasState)
    for (auto [site, dim] : llvm::drop_begin(inference.picks, first))
      inference.independence.addMeeting(site, Independence::Scans, dim);
  inference.picks.resize(first);
  openLoops.erase(loop);
}

/// The names that `function` writes on its argument or result.
static SmallVector<Label, 4> getDeclared(const Body &function, unsigned index,
                                         bool isResult) {
  if (function.boundary.size() > 1)
    return SmallVector<Label, 4>(function.slice(
        function.written, index + (isResult ? function.numArguments : 0)));
  std::optional<GenericFunction> generic = GenericFunction::get(function.op);
  Value origin;
  if (!isResult && !function.op->getRegion(0).empty())
    origin = function.op->getRegion(0).getArgument(index);
  return llvm::map_to_vector<4>(
      isResult ? getWrittenDims(generic->type.getResult(index),
                                generic->getResultNames(index))
               : getWrittenDims(generic->type.getInput(index),
                                generic->getArgumentNames(index)),
      [&](Dim dim) { return Label{dim.name, origin}; });
}

void Walker::runReturn(const Body &body) {
  Operation *op = inference.site.op;
  States &results = stack.back().results;
  results.resize(op->getNumOperands());
  for (auto [operand, result] : llvm::zip_equal(op->getOpOperands(), results)) {
    Slot slot = getSlot(operand.get());
    if (!slot.isTensor() || program.reported.contains(&operand))
      continue;
    unsigned index = operand.getOperandNumber();
    const TensorState *state = inference.meetNames(
        inference.use(slot), slot.value, getDeclared(body, index, true),
        Value(), {Flow::Result, index});
    if (auto function = dyn_cast<FunctionOpInterface>(body.op);
        function && index < function.getNumResults()) {
      // The line that computed the value says more than the return does.
      Operation *producer = slot.value.getDefiningOp();
      inference.site.op = producer ? producer : op;
      state = hints.apply(state, slot.value, function.getResultAttrDict(index),
                          {Flow::Returned, index});
      inference.site.op = op;
    }
    result = result ? inference.meet(*state, slot.value, *result, {Flow::Merge})
                    : state;
    if (stack.size() > 1)
      continue;
    inference.independence.addOutput(*state);
    checkOutput(inference, *state);
  }
}

void Walker::runStore(DimsAttr names) {
  Slot slot = getSlot(inference.site.op->getOperand(0));
  auto labels = llvm::map_to_vector<4>(
      names.getNames(), [](StringAttr name) { return Label{name, Value()}; });
  const TensorState &state = inference.use(slot);
  inference.meetNames(state, slot.value, labels, Value(), {Flow::Store});
  inference.independence.addOutput(state);
}

/// An argument is null if it is no tensor, or typing has refused it.
Walker::States Walker::passArguments(const Body &callee, bool hasRule) {
  Operation *op = inference.site.op;
  auto call = dyn_cast<CallOpInterface>(op);
  OperandRange passed = call ? call.getArgOperands() : op->getOperands();
  States arguments;
  for (auto [index, operand] :
       llvm::enumerate(MutableArrayRef(passed.getBase(), passed.size()))) {
    Slot slot = getSlot(operand.get());
    const TensorState *&state = arguments.emplace_back();
    if (!slot.isTensor() || program.reported.contains(&operand))
      continue;
    SmallVector<Label, 4> declared = getDeclared(callee, index, false);
    state = inference.meetNames(inference.use(slot), slot.value, declared,
                                declared.empty() ? Value()
                                                 : declared.front().origin,
                                {Flow::Argument, unsigned(index), callee.op});
    if (!callee.op->getRegion(0).empty() || hasRule)
      continue;
    lose(*state);
    if (llvm::none_of(declared, [](const Label &label) { return label.name; }))
      inference.losses.push_back({inference.site, operand.getOperandNumber(),
                                  state, /*lacksRule=*/true});
  }
  return arguments;
}

/// A result without a state gets the names that typing has for it.
void Walker::takeResults(Operation *call,
                         ArrayRef<const TensorState *> results) {
  for (auto [value, state] : llvm::zip(call->getResults(), results)) {
    Slot slot = getSlot(value);
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (!state || !type || type.getRank() != int64_t(state->dims.size()))
      continue;
    // A callee that typing follows has met the names of its results.
    inference.define(slot,
                     program.calls.contains(call) && !getDimsAttribute(value)
                         ? state
                         : inference.meetGivenNames(*state, slot));
  }
}

void Walker::runCall(const Step &step, const Instance &caller) {
  const Body &body = *(step.isTyped ? caller.body->callees[step.index]
                                    : caller.body->untypedCallees[step.index]);
  const Instance *callee = step.isTyped             ? caller.callees[step.index]
                           : body.instances.empty() ? nullptr
                                                    : body.instances.front();
  const Step *next = &step + 1;
  bool hasRule =
      next != caller.body->steps.data() + caller.body->steps.size() &&
      next->op == step.op && next->kind == Step::Apply;
  States arguments = passArguments(body, hasRule);
  if (body.op->getRegion(0).empty()) {
    if (!step.isTyped)
      for (OpResult result : step.op->getResults())
        inference.define(getSlot(result),
                         inference.makeState(
                             result.getType(),
                             getDeclared(body, result.getResultNumber(), true),
                             result));
    return;
  }

  auto known = visited.find(&body);
  bool isFollowed = callee && (known == visited.end() || !known->second.first);
  CallSummaries::Key key;
  if (isFollowed && known != visited.end()) {
    spareSteps -= int64_t(body.steps.size() + body.values.size() / 4);
    if (spareSteps < 0) {
      key = summaries.getKey(*callee, arguments);
      if (std::optional<States> results = summaries.replay(key, arguments))
        return takeResults(step.op, *results);
      isFollowed = ++known->second.second <= kMaxInstances;
    }
  }
  if (!isFollowed) {
    for (const TensorState *state : arguments)
      if (state)
        lose(*state);
    return;
  }

  enter(*callee, step.op);
  for (auto [argument, state] :
       llvm::zip(body.op->getRegion(0).getArguments(), arguments))
    inference.define(getSlot(argument), state);
  if (!key.empty()) {
    stack.back().key = std::move(key);
    stack.back().arguments = std::move(arguments);
  }
}

void Walker::runStep(const Step &step, const Instance &instance) {
  const Body &body = *instance.body;
  switch (step.kind) {
  case Step::Apply: {
    // The results of an op that typing objects to start afresh.
    const AppliedRule *applied = instance.applied[&step - body.steps.data()];
    if (step.rule->loops || (!applied->getError() && !applied->looseMismatch) ||
        (applied->signature && isa<CastOpInterface>(step.op) &&
         !program.reported.contains(step.op)))
      Transfer(inference, step, applied).run();
    return;
  }
  case Step::Call:
    return runCall(step, instance);
  case Step::Scan:
    scanned.erase(step.op);
    return;
  case Step::Join: {
    const Join &join = body.joins[step.index];
    if (join.kind == Join::Point)
      return runPoint(join, instance);
    return join.kind == Join::Stack ? runStack(join) : runJoin(join);
  }
  case Step::Carry:
    return runCarry(body.joins[body.carries[step.index].first],
                    body.carries[step.index].second);
  case Step::Store:
    return runStore(body.stores[step.index]);
  case Step::Return:
    return runReturn(body);
  case Step::Opaque: {
    const TensorState &state =
        inference.get(getSlot(step.op->getOperand(step.index)));
    lose(state);
    if (!state.dims.empty())
      inference.losses.push_back(
          {inference.site, step.index, &state, /*lacksRule=*/true});
    return;
  }
  case Step::Hint: {
    Slot slot =
        getSlot(step.op == body.op
                    ? Value(step.op->getRegion(0).getArgument(step.index))
                    : step.op->getResult(0));
    return inference.define(slot, hints.apply(&inference.get(slot), slot.value,
                                              getHints(slot.value),
                                              {Flow::Specified}));
  }
  case Step::Repeat:
    return;
  }
}

void Walker::enter(const Instance &instance, Operation *call) {
  visited[instance.body].first = true;
  Expansion &expansion = inference.expansions.emplace_back(
      Expansion{&instance, call ? inference.site.expansion : nullptr, call,
                numRoots, inference.makeStates(instance.body->values.size())});
  expansion.isBackward = call && inference.isInBackwardPass();
  inference.expansionsOf[&instance].push_back(&expansion);
  stack.push_back({&expansion});
  inference.site.expansion = &expansion;
}

void Walker::leave() {
  Frame frame = stack.pop_back_val();
  const Expansion &expansion = *frame.expansion;
  visited[expansion.instance->body].first = false;
  if (!expansion.call)
    return;
  inference.site.op = expansion.call;
  inference.site.expansion = expansion.caller;
  if (!frame.key.empty())
    summaries.record(std::move(frame.key), frame.arguments, frame.results);
  takeResults(expansion.call, frame.results);
}

void Walker::walkRoot(const Instance &root) {
  ++numRoots;
  enter(root, nullptr);
  inference.site.op = root.body->op;
  for (BlockArgument argument : root.body->op->getRegion(0).getArguments())
    inference.get(getSlot(argument));
  while (!stack.empty()) {
    Frame &frame = stack.back();
    const Instance &instance = *frame.expansion->instance;
    if (frame.next == instance.body->steps.size()) {
      leave();
      continue;
    }
    const Step &step = instance.body->steps[frame.next++];
    inference.site.op = step.op;
    ++inference.site.time;
    runStep(step, instance);
  }
}

void Walker::run() {
  for (const Body &body : program.bodies)
    spareSteps += int64_t(body.steps.size());
  // Typing takes a function for an entry if it does not see the calls of it.
  for (bool isEntry : {true, false})
    for (const Instance *root : program.roots)
      if (isEntry ? !root->body->hasUntypedCaller
                  : !visited.contains(root->body))
        walkRoot(*root);
}

void named::detail::walkProgram(AxisInference &inference) {
  Walker(inference).run();
}
