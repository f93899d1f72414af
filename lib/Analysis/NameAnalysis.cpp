// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Analysis/NameAnalysis.h"

#include "Axes/AxisInference.h"
#include "Declarations.h"
#include "Program.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

LogicalResult AnalysisOptions::disable(StringRef name, Location loc) {
  std::optional<Warning> warning = parseWarning(name);
  if (!warning)
    return emitError(loc) << "there is no warning '" << name
                          << "' to disable; there are "
                          << llvm::join(ArrayRef(kWarningNames), ", ");
  disabled.push_back(*warning);
  return success();
}

Operation *BodyNames::getBody() const { return instance->body->op; }

unsigned BodyNames::getIndex() const { return instance->liveIndex; }

Dims BodyNames::getDims(Value value) const { return instance->getDims(value); }

SmallVector<Dims, 2> BodyNames::getOperandDims(Operation *op) const {
  return instance->getOperandDims(op);
}

Dims BodyNames::getResultDims(unsigned result) const {
  const Body &body = *instance->body;
  return toDims(cast<FunctionOpInterface>(body.op).getResultTypes()[result],
                body.slice(instance->labels, body.numArguments + result));
}

RuleOr<Signature> BodyNames::getSignature(Operation *op) const {
  DenseMap<Operation *, unsigned> &steps = instance->body->ruleSteps;
  if (steps.empty())
    for (auto [index, step] : llvm::enumerate(instance->body->steps))
      if (step.kind == Step::Apply)
        steps[step.op] = index;
  unsigned step = steps.at(op);
  if (const AppliedRule *applied = instance->applied[step])
    return applied->signature;
  return instance->body->steps[step].rule->applyExactly(op, getOperandDims(op));
}

std::optional<BodyNames> BodyNames::getCallee(Operation *op) const {
  auto call = instance->program->calls.find(op);
  if (call == instance->program->calls.end() ||
      !instance->callees[call->second])
    return std::nullopt;
  return BodyNames(instance->callees[call->second]);
}

NameAnalysis::NameAnalysis(std::unique_ptr<Program> program)
    : program(std::move(program)) {}
NameAnalysis::NameAnalysis(NameAnalysis &&) noexcept = default;
NameAnalysis &NameAnalysis::operator=(NameAnalysis &&) noexcept = default;
NameAnalysis::~NameAnalysis() = default;

/// Flattens and types `module`. Null after a failure has been reported.
static std::unique_ptr<Program> typeModule(ModuleOp module,
                                           ArrayRef<std::string> schemaFiles) {
  std::optional<SchemaRules> schemas = SchemaRules::load(module, schemaFiles);
  if (!schemas)
    return nullptr;
  auto program = std::make_unique<Program>(std::move(*schemas));
  if (failed(buildProgram(module, *program)))
    return nullptr;
  solve(*program);
  return program;
}

/// Whether `program` has a name that `isWanted` holds for.
static bool hasName(const Program &program,
                    function_ref<bool(StringAttr)> isWanted) {
  for (const Instance &instance : program.instances)
    for (const Label &label : instance.labels)
      if (label.name && isWanted(label.name))
        return true;
  // Typing has no labels for these.
  for (const Body &body : program.bodies) {
    for (DimsAttr stored : body.stores)
      for (StringAttr name : stored.getNames())
        if (name && isWanted(name))
          return true;
    if (std::optional<GenericFunction> function = GenericFunction::get(body.op);
        function && llvm::any_of(function->getAllNames(), isWanted))
      return true;
  }
  return false;
}

static std::vector<Finding> inferAxes(Program &program) {
  if (!program.hasSpecs && !hasName(program, [](StringAttr) { return true; }))
    return {};
  program.axes = std::make_unique<AxisInference>(program);
  return program.axes->run();
}

FailureOr<NameAnalysis> NameAnalysis::solve(ModuleOp module,
                                            const AnalysisOptions &options) {
  std::unique_ptr<Program> program = typeModule(module, options.schemaFiles);
  if (!program)
    return failure();
  program->options = options;
  for (StringRef wanted : options.independent)
    if ((wanted.empty() || !program->specNames.contains(wanted)) &&
        !hasName(*program, [&](StringAttr name) { return name == wanted; }))
      return emitError(module.getLoc())
             << "'" << wanted
             << "' is declared independent, but no dimension has that name";

  program->hasMistakes = failed(check(*program));
  for (const Finding &finding : inferAxes(*program)) {
    bool isFatal = finding.isError || options.areWarningsFatal();
    ReportedFinding located = locateFinding(finding);
    located.isError = isFatal;
    options.report ? options.report(located) : emitFinding(located);
    program->hasMistakes |= isFatal;
    program->reportedOps.push_back(finding.site.op);
  }
  return NameAnalysis(std::move(program));
}

FailureOr<SmallVector<InferredMistake, 0>>
named::findInferredMistakes(ModuleOp module) {
  std::unique_ptr<Program> program = typeModule(module, {});
  if (!program)
    return failure();
  SmallVector<InferredMistake, 0> mistakes;
  for (const Finding &finding : inferAxes(*program)) {
    Report report = finding.write();
    mistakes.push_back({finding.site.op, std::move(report.explanation),
                        std::move(report.causes)});
  }
  return mistakes;
}

FailureOr<NameAnalysis> NameAnalysis::run(ModuleOp module,
                                          const AnalysisOptions &options) {
  std::optional<NameAnalysis> analysis = solve(module, options);
  if (!analysis || analysis->hasMistakes())
    return failure();
  return std::move(*analysis);
}

ArrayRef<Operation *> NameAnalysis::getReportedOps() const {
  return program->reportedOps;
}

const AnalysisOptions &NameAnalysis::getOptions() const {
  return program->options;
}

SmallVector<Value> NameAnalysis::getTensors(Operation *body) const {
  return llvm::map_to_vector(program->bodyOf.at(body)->values,
                             std::mem_fn(&Body::Range::value));
}

bool NameAnalysis::hasMistakes() const { return program->hasMistakes; }

SmallVector<Operation *> NameAnalysis::getBodies() const {
  return llvm::map_to_vector(program->bodies,
                             [](const Body &body) { return body.op; });
}

SmallVector<BodyNames, 1> NameAnalysis::getNames(Operation *body) const {
  return llvm::map_to_vector<1>(
      program->bodyOf.at(body)->live,
      [](const Instance *instance) { return BodyNames(instance); });
}

SmallVector<Operation *> NameAnalysis::getOps(Operation *body) const {
  SmallVector<Operation *> ops;
  for (const Step &step : program->bodyOf.at(body)->steps)
    if (step.kind == Step::Call
            ? step.isTyped
            : step.kind == Step::Scan || (step.kind == Step::Apply &&
                                          !program->calls.contains(step.op)))
      ops.push_back(step.op);
  return ops;
}

void NameAnalysis::forEachEdge(
    Operation *body, function_ref<void(OpOperand &, Value)> visit) const {
  for (const Join &join : program->bodyOf.at(body)->joins)
    for (OpOperand *source : join.sources)
      if (join.kind == Join::Merge)
        visit(*source, join.target);
}

bool NameAnalysis::isAddressTaken(Operation *function) const {
  return program->bodyOf.at(function)->isAddressTaken;
}
