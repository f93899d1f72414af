// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Axes/AxisInference.h"

#include "named/Dialect/Named/IR/CollectiveOps.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using llvm::formatv;

static SmallVector<StringAttr> getIndependent(const Program &program) {
  return llvm::map_to_vector(program.options.independent, [&](StringRef name) {
    return StringAttr::get(program.bodies.front().op->getContext(), name);
  });
}

AxisInference::AxisInference(const Program &program)
    : program(program), independence(*this, getIndependent(program)) {}

void AxisInference::warn(Warning rule, Site where, ArrayRef<StringAttr> names,
                         std::function<void(Report &)> explain, bool isError) {
  findings.push_back({rule, isError, where, SmallVector<StringAttr, 2>(names),
                      std::move(explain)});
  llvm::erase(findings.back().names, StringAttr());
}

SmallVector<StringAttr, 4> AxisInference::getNames(Factors dim) const {
  SmallVector<StringAttr, 4> names;
  for (const Factor &factor : dim)
    graph.addNames(factor.axis, names);
  return names;
}

Dims AxisInference::show(const Operand &operand, Site where) const {
  ArrayRef<Label> typed;
  if (operand.value)
    typed = where.expansion->instance->get(operand.value);
  Dims shown;
  for (auto [position, dim] : llvm::enumerate(operand.dims)) {
    std::string text = display.describe(dim);
    Dim &added = shown.emplace_back(Dim{{}, graph.getSize(getAxes(dim))});
    if (!text.empty())
      added.name = StringAttr::get(where.op->getContext(), text);
    else if (dim.empty() && position < typed.size())
      added.name = typed[position].name;
  }
  return shown;
}

void AxisInference::checkStrictly() {
  for (const Loss &loss : losses) {
    if (!loss.lacksRule || loss.site.op->hasTrait<TakesAnyDims>())
      continue;
    Operand operand{loss.state,
                    loss.site.op->getOperand(loss.operand),
                    SmallVector<Factors, 4>(loss.state->dims),
                    {}};
    Dims shown = show(operand, loss.site);
    const Dim *named = llvm::find_if(shown, [](Dim dim) { return dim.name; });
    if (named == shown.end())
      continue;
    auto explain = [this, loss, shown,
                    dim = operand.dims[named - shown.begin()]](Report &report) {
      report.explanation.message = formatv(
          "has no rule for the names {0} of operand #{1}, which strict mode "
          "forbids",
          shown.str(), loss.operand);
      report.addOrigin(graph, dim);
      report.explanation.hints.push_back(
          program.hasForeignOps && !program.hasNamedOps
              ? "an operator schema can give the op a rule"
              : "'named.rename' can drop the names first");
    };
    findings.push_back(
        {std::nullopt, /*isError=*/true, loss.site, {}, explain});
  }

  for (const Display::Use &use : display.uses) {
    const Display::Vote &vote = display.getVote(use.source);
    if (vote.dissent != &use || !graph[use.source].has(AxisInfo::Weight) ||
        graph[use.source].name)
      continue;
    StringAttr here = display.getAgreedName(use.copy);
    StringAttr there = display.getAgreedName(vote.first->copy);
    auto explain = [here, there, other = vote.first->site](Report &report) {
      report.explanation.message =
          formatv("uses a dimension of an unnamed argument as '{0}', and "
                  "another op as '{1}', which strict mode forbids",
                  here.getValue(), there.getValue());
      report.notes.push_back(
          {other, {}, formatv("it is '{0}' here", there.getValue())});
    };
    if (here && there && here != there)
      findings.push_back(
          {std::nullopt, /*isError=*/true, use.site, {here, there}, explain});
  }
}

std::vector<Finding> AxisInference::run() {
  walkProgram(*this);
  for (const std::function<void()> &check : deferred)
    check();
  deferred.clear();
  collisions.finish();
  independence.finish();
  if (program.options.strict)
    checkStrictly();
  return selectFindings(std::move(findings), program);
}
