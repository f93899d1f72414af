// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Checks each op under the names of typing, and reports the mistakes. Those at
// an op that is described by loops are left to axis inference.
//
// A value is in doubt if it may lack names because of a mistake that has been
// reported. What could be a mere consequence of that is not reported again.

#include "Program.h"
#include "named/Analysis/ExternalModels.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"

#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

namespace {
class Checker {
public:
  explicit Checker(Program &program)
      : program(program), options(program.options) {}

  /// Checks `root`, and all that it calls and that has not been checked yet.
  void checkRoot(Instance &root);

  bool foundError() const { return hasError; }

private:
  struct Frame {
    Instance *instance;
    /// The call that led here, and its labels with their origins resolved.
    Operation *call = nullptr;
    SmallVector<Label> arguments = {};
    size_t next = 0;
  };

  bool enter(Frame frame);
  void checkStep(const Step &step);
  void checkRule(const Step &step);
  void checkTiesAreNamed(const Step &step, Signature signature);
  void markBroadcasts(Operation *op, const Signature &signature);
  void checkCall(const Step &step);
  void checkArguments(Operation *call, const Body &callee,
                      ArrayRef<Label> bound);
  void checkScan(ScanOp scan);
  void checkJoin(Operation *op, const Join &join);
  void checkMergeIsNamed(OpOperand &source, ArrayRef<Label> target,
                         Operation *function);
  void checkReturn(Operation *op);

  /// Checks that `source` fits where the labels are `target`. An error is put
  /// at `op`, after `context`; `function` is where unowned names are written.
  /// `join` is the one that the source feeds, if it does.
  bool checkFlow(Operation *op, const Twine &context, OpOperand &source,
                 ArrayRef<Label> target, Operation *function,
                 const Join *join = nullptr);
  void reportRule(const Step &step, const RuleError &error);

  /// Whether nothing has been reported for `site`, which counts as reported
  /// from now on. A function's instances share its mistakes.
  bool isFirstError(const void *site) {
    hasError = true;
    return program.reported.insert(site).second;
  }
  void attachCaller(InFlightDiagnostic &diag) const;
  void attachSource(InFlightDiagnostic &diag, const Label &label,
                    Operation *function) const;

  Instance &current() const { return *stack.back().instance; }
  Value getOrigin(const Label &label) const {
    return label.passedAs ? stack.back().arguments[*label.passedAs].origin
                          : label.origin;
  }
  bool isUnsure(const Label &label) const {
    // An exported program has no use for repairs in terms of `named` ops.
    return label.isUnsure || (program.hasForeignOps && !program.hasNamedOps) ||
           (label.passedAs && stack.back().arguments[*label.passedAs].isUnsure);
  }
  bool isInDoubt(ArrayRef<Label> labels) const {
    return !labels.empty() && doubts.contains(labels.data());
  }
  bool isInDoubt(Value value) const {
    return !doubts.empty() && isInDoubt(current().get(value));
  }
  /// Whether strict mode lets `dim` of `value` go without a name.
  bool isExempt(Value value, unsigned dim) const {
    return broadcasts.contains(&current().get(value)[dim]) || isUniform(value);
  }
  void doubt(ArrayRef<Label> labels) {
    if (llvm::any_of(labels, [](const Label &label) { return !label.name; }))
      doubts.insert(labels.data());
  }

  Program &program;
  const AnalysisOptions &options;
  bool hasError = false;
  SmallVector<Frame, 0> stack;
  DenseSet<Instance *> entered;
  DenseSet<const Label *> doubts, broadcasts;
  DenseSet<Operation *> warned;
};
} // namespace

bool Checker::enter(Frame frame) {
  if (!entered.insert(frame.instance).second)
    return false;
  frame.instance->body->live.push_back(frame.instance);
  stack.push_back(std::move(frame));
  return true;
}

void Checker::checkRoot(Instance &root) {
  enter({&root});
  while (!stack.empty()) {
    const std::vector<Step> &steps = current().body->steps;
    if (stack.back().next == steps.size())
      stack.pop_back();
    else
      checkStep(steps[stack.back().next++]);
  }
}

void Checker::checkStep(const Step &step) {
  if (!step.isTyped)
    return;
  switch (step.kind) {
  case Step::Apply:
    return checkRule(step);
  case Step::Call:
    return checkCall(step);
  case Step::Scan:
    return checkScan(cast<ScanOp>(step.op));
  case Step::Join:
    return checkJoin(step.op, current().body->joins[step.index]);
  case Step::Return:
    return checkReturn(step.op);
  case Step::Carry:
  case Step::Store:
  case Step::Opaque:
  case Step::Hint:
  case Step::Repeat:
    return;
  }
}

void Checker::attachCaller(InFlightDiagnostic &diag) const {
  if (Operation *call = stack.back().call)
    diag.attachNote(call->getLoc()) << "with the names of this call";
}

void Checker::attachSource(InFlightDiagnostic &diag, const Label &label,
                           Operation *function) const {
  if (Value origin = getOrigin(label))
    return attachOrigin(diag, label.name, origin);
  diag.attachNote(function->getLoc())
      << "'" << label.name.getValue() << "' is written in this function";
}

void Checker::reportRule(const Step &step, const RuleError &error) {
  Operation *op = step.op;
  bool isWarning = std::holds_alternative<errors::LooseMismatch>(error);
  if (isWarning && options.isDisabled(Warning::Clash))
    return;
  bool isFatal = !isWarning || options.areWarningsFatal();
  if (isFatal ? !isFirstError(op) : !warned.insert(op).second)
    return;
  program.reportedOps.push_back(op);
  SmallVector<Dims, 2> operands = current().getOperandDims(op);
  auto getOperandOrigin = [&](OperandDim dim) {
    return getOrigin(current().get(op->getOperand(dim.operand))[dim.dim]);
  };
  // Only our own rules check the ranks and sizes that a repair may change.
  auto rule = [&](ArrayRef<Dims> repaired) -> RuleOr<Signature> {
    auto haveEqualSizes = [](const Dims &a, const Dims &b) {
      return llvm::equal(a, b, [](Dim x, Dim y) { return x.size == y.size; });
    };
    if (isForeign(op) && !llvm::equal(repaired, operands, haveEqualSizes))
      return error;
    return step.rule->applyExactly(op, repaired);
  };
  InFlightDiagnostic diag = reportRuleError(
      op, error, operands, rule, getOperandOrigin,
      isFatal ? DiagnosticSeverity::Error : DiagnosticSeverity::Warning);
  if (isWarning)
    diag << " [" << getName(Warning::Clash) << "]";
  attachCaller(diag);
}

void Checker::checkRule(const Step &step) {
  Operation *op = step.op;
  const AppliedRule &applied = *current().applied[stack.back().next - 1];
  const RuleError *error = applied.getError();
  bool inDoubt = llvm::any_of(op->getOperands(),
                              [&](Value value) { return isInDoubt(value); });
  if (error || inDoubt)
    for (Value result : op->getResults())
      doubt(current().get(result));

  if (error) {
    auto *cast = std::get_if<errors::WrongResultName>(error);
    if (cast && cast->source && isa<CastOpInterface>(op) &&
        isUnsure(current().get(op->getOperand(0))[cast->source->dim]))
      return;
    // A name is never in doubt, only its absence.
    if (!inDoubt || isClash(*error))
      reportRule(step, *error);
    return;
  }
  if (applied.looseMismatch && !step.rule->loops)
    return reportRule(step, *applied.looseMismatch);
  if (!options.strict || inDoubt)
    return;
  if (step.rule->isForeign)
    markBroadcasts(op, *applied.signature);
  // Among other dialects' ops, a name may be inferred or repeated.
  if (step.rule->isForeign && program.hasForeignOps)
    return;
  if (applied.repeat)
    return reportRule(step, *applied.repeat);
  checkTiesAreNamed(step, *applied.signature);
}

/// Other dialects spell out the broadcasts that our ops imply, and cannot name
/// the dimensions that those add.
void Checker::markBroadcasts(Operation *op, const Signature &signature) {
  llvm::SmallBitVector varies(signature.axes.size());
  for (auto [operand, indices] :
       llvm::zip_equal(op->getOperands(), signature.operands))
    for (auto [dim, index] : llvm::enumerate(indices))
      if (index.kind != Index::Unit && !isExempt(operand, dim))
        varies.set(index.axis, index.axis + index.count);
  for (auto [result, dims] : llvm::zip(op->getResults(), signature.results))
    for (auto [label, dim] : llvm::zip_equal(current().get(result), dims))
      if (dim.index.kind == Index::Plain && !varies[dim.index.axis] &&
          signature.axes[dim.index.axis].kind == AxisKind::Parallel)
        broadcasts.insert(&label);
}

void Checker::checkTiesAreNamed(const Step &step, Signature signature) {
  Operation *op = step.op;
  SmallVector<Dims, 2> operands = current().getOperandDims(op);
  auto mayStayUnnamed = [&](OperandDim dim) {
    return !dim.in(operands).name &&
           isExempt(op->getOperand(dim.operand), dim.dim);
  };
  llvm::erase_if(signature.ties, [&](const Tie &tie) {
    return mayStayUnnamed(tie.first) || mayStayUnnamed(tie.second);
  });
  llvm::erase_if(signature.expectations, [&](const Expectation &expected) {
    return mayStayUnnamed(expected.dim);
  });
  if (auto unnamed =
          findUnnamedMatch(signature, operands, [](unsigned) { return false; }))
    reportRule(step, *unnamed);
}

bool Checker::checkFlow(Operation *op, const Twine &context, OpOperand &source,
                        ArrayRef<Label> target, Operation *function,
                        const Join *join) {
  bool isMerge = !join || join->kind == Join::Merge;
  SmallVector<Label, 4> labels =
      join ? current().getOffer(*join, source)
           : SmallVector<Label, 4>(current().get(source.get()));
  if (labels.size() != target.size())
    return true;
  Type type = (isMerge ? source.get() : join->target).getType();
  Dims actual = toDims(type, labels);
  for (auto [dim, own, facing] : llvm::zip_equal(actual, labels, target))
    if (isUnsure(own) || isUnsure(facing) ||
        llvm::any_of(target, [&, name = own.name](const Label &label) {
          return label.name == name && isUnsure(label);
        }))
      dim.name = nullptr;
  std::optional<Explanation> conflict =
      explainConflict(toDims(type, target), actual);
  if (!conflict) {
    // Among other dialects' ops, a name may be inferred.
    Operation *producer = source.get().getDefiningOp();
    if (options.strict && isMerge &&
        (!program.hasForeignOps || (producer && !isForeign(producer))))
      checkMergeIsNamed(source, target, function);
    return true;
  }
  if (!isFirstError(&source))
    return false;

  program.reportedOps.push_back(op);
  InFlightDiagnostic diag = emitAt(op);
  diag << context << ": " << conflict->message;
  if (source.getOwner() != op)
    diag.attachNote(source.getOwner()->getLoc())
        << "passed on here, as operand #" << source.getOperandNumber();
  for (OperandDim culprit : conflict->culprits)
    attachSource(
        diag, (culprit.operand == 0 ? target : ArrayRef(labels))[culprit.dim],
        function);
  for (const std::string &hint : conflict->hints)
    diag.attachNote() << hint;
  attachCaller(diag);
  return false;
}

void Checker::checkArguments(Operation *call, const Body &callee,
                             ArrayRef<Label> bound) {
  StringRef name = SymbolTable::getSymbolName(callee.op);
  MutableOperandRange operands =
      cast<CallOpInterface>(call).getArgOperandsMutable();
  for (auto [index, operand] : llvm::enumerate(operands))
    checkFlow(call, "cannot pass argument #" + Twine(index) + " of @" + name,
              operand, callee.slice(bound, index), callee.op);
}

void Checker::checkCall(const Step &step) {
  Instance &caller = current();
  const Body &body = *caller.body->callees[step.index];
  Instance *callee = caller.callees[step.index];
  SmallVector<Label> bound = caller.bindArguments(step.op, body);
  for (Label &label : bound)
    label = {label.name, getOrigin(label), std::nullopt, isUnsure(label)};

  OperandRange operands = cast<CallOpInterface>(step.op).getArgOperands();
  SmallVector<unsigned> doubted;
  for (auto [index, operand] : llvm::enumerate(operands))
    if (isInDoubt(operand))
      doubted.push_back(index);

  if (!callee && isFirstError(body.op))
    emitAt(step.op) << "calls @" << SymbolTable::getSymbolName(body.op).strref()
                    << " with more than the limit of " << kMaxInstances
                    << " distinct tuples of argument names";
  if (callee && enter({callee, step.op, bound})) {
    for (unsigned index : doubted)
      doubt(body.slice(callee->labels, index));
    // Come back to this call once the callee is checked.
    --stack.end()[-2].next;
    return;
  }

  checkArguments(step.op, body, bound);
  for (OpResult result : step.op->getResults())
    if (!callee || !doubted.empty() ||
        isInDoubt(body.slice(callee->labels,
                             body.numArguments + result.getResultNumber())))
      doubt(caller.get(result));
}

void Checker::checkScan(ScanOp scan) {
  SmallVector<Dims, 2> operands = current().getOperandDims(scan);
  RuleOr<Signature> checked = scan.checkInputs(operands);
  bool inDoubt = llvm::any_of(scan.getInputs(),
                              [&](Value value) { return isInDoubt(value); });
  if (!checked) {
    for (Value point : scan.getPoints())
      doubt(current().get(point));
    if ((inDoubt && !isClash(checked.getError())) || !isFirstError(scan))
      return;
    program.reportedOps.push_back(scan);
    InFlightDiagnostic diag = reportRuleError(
        scan, checked.getError(), operands,
        [&](ArrayRef<Dims> dims) { return scan.checkInputs(dims); },
        [&](OperandDim dim) {
          return getOrigin(
              current().get(scan->getOperand(dim.operand))[dim.dim]);
        });
    return attachCaller(diag);
  }
  // The verifier could not tell which dimension has the name.
  for (auto [index, point] : llvm::enumerate(scan.getPoints())) {
    Dims dims = operands[scan.getInits().size() + index];
    dims.erase(dims.begin() + scan.findDim(index, dims).value_or(0));
    auto type = cast<ShapedType>(point.getType());
    if (llvm::equal(llvm::map_range(dims, std::mem_fn(&Dim::size)),
                    type.getShape()) ||
        !isFirstError(&scan.getInputsMutable()[index]))
      continue;
    program.reportedOps.push_back(scan);
    InFlightDiagnostic diag = emitAt(scan);
    diag << "takes a point of " << scan.getInputs()[index].getType()
         << " along '" << scan.getOver() << "' as " << point.getType();
    attachCaller(diag);
  }
}

static StringRef describeMistake(const Join &join) {
  if (join.kind == Join::Point)
    return "takes a point under other names";
  if (join.kind == Join::Stack)
    return "stacks an output under other names";
  return join.isLate.any() ? "carries a value whose names do not settle"
                           : "merges values with different names";
}

void Checker::checkJoin(Operation *op, const Join &join) {
  ArrayRef<Label> target = current().get(join.target);
  // The argument and the result of a loop share their sources and mistakes.
  if (llvm::any_of(join.sources, [&](OpOperand *source) {
        return program.reported.contains(source);
      }))
    return doubt(target);

  for (OpOperand *source : join.sources) {
    if (isInDoubt(source->get()))
      doubt(target);
    // A branch between blocks has no enclosing op to report at.
    Operation *owner = source->getOwner();
    if (!checkFlow(owner->getNumSuccessors() ? owner : op,
                   describeMistake(join), *source, target, op, &join))
      return doubt(target);
  }
}

void Checker::checkMergeIsNamed(OpOperand &source, ArrayRef<Label> target,
                                Operation *function) {
  Dims dims = current().getDims(source.get());
  if (isInDoubt(source.get()))
    return;
  for (auto [position, dim, label] : llvm::enumerate(dims, target)) {
    if (!label.name || dim.name || dim.size == 1 ||
        isExempt(source.get(), position) || !isFirstError(&source))
      continue;
    program.reportedOps.push_back(source.getOwner());
    InFlightDiagnostic diag = emitAt(source.getOwner());
    diag << "matches an unnamed dimension at position " << position
         << " of operand #" << source.getOperandNumber() << " " << dims.str()
         << " with '" << label.name.getValue()
         << "', which strict mode forbids";
    attachSource(diag, label, function);
    attachCaller(diag);
  }
}

void Checker::checkReturn(Operation *op) {
  const Body &body = *current().body;
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned index = operand.getOperandNumber();
    ArrayRef<Label> result =
        body.slice(current().labels, body.numArguments + index);
    if (!checkFlow(op, "cannot return result #" + Twine(index), operand, result,
                   body.op) ||
        isInDoubt(operand.get()))
      doubt(result);
  }
}

LogicalResult named::detail::check(Program &program) {
  Checker checker(program);
  for (Instance *root : program.roots)
    checker.checkRoot(*root);

  for (Instance *root : program.roots)
    std::iter_swap(root->body->live.begin(),
                   llvm::find(root->body->live, root));
  for (Body &body : program.bodies)
    for (auto [index, instance] : llvm::enumerate(body.live))
      instance->liveIndex = index;
  return failure(checker.foundError());
}
