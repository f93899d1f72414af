// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Analysis/NameAnalysis.h"

#include "Program.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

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
  return instance->program->rules.apply(op, getOperandDims(op));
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

std::unique_ptr<Program>
named::detail::solveModule(ModuleOp module, ArrayRef<std::string> schemaFiles) {
  std::optional<SchemaRules> schemas = SchemaRules::load(module, schemaFiles);
  if (!schemas)
    return nullptr;
  auto program = std::make_unique<Program>(std::move(*schemas));
  if (failed(buildProgram(module, *program)))
    return nullptr;
  solve(*program);
  return program;
}

FailureOr<NameAnalysis> NameAnalysis::solve(ModuleOp module,
                                            const AnalysisOptions &options) {
  std::unique_ptr<Program> program = solveModule(module, options.schemaFiles);
  if (!program)
    return failure();
  program->hasMistakes = failed(check(*program, options.strict));
  return NameAnalysis(std::move(program));
}

FailureOr<NameAnalysis> NameAnalysis::run(ModuleOp module,
                                          const AnalysisOptions &options) {
  std::optional<NameAnalysis> analysis = solve(module, options);
  if (!analysis || analysis->hasMistakes())
    return failure();
  return std::move(*analysis);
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
    if (step.kind == Step::Call ||
        (step.kind == Step::Apply && !program->calls.contains(step.op)))
      ops.push_back(step.op);
  return ops;
}

void NameAnalysis::forEachEdge(
    Operation *body, function_ref<void(OpOperand &, Value)> visit) const {
  for (const Join &join : program->bodyOf.at(body)->joins)
    for (OpOperand *source : join.sources)
      visit(*source, join.target);
}

bool NameAnalysis::isAddressTaken(Operation *function) const {
  return program->bodyOf.at(function)->isAddressTaken;
}
