// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named-c/Analysis.h"

#include "named/Analysis/NameAnalysis.h"
#include "named/Rules/Spec.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"

#include <cstring>

using namespace mlir;
using namespace mlir::named;

namespace {
struct Analysis {
  NameAnalysis names;
  DenseSet<Operation *> bodies;
};
} // namespace

static void pass(const ReportedFinding &finding,
                 const NamedAnalysisOptions &options) {
  Location unknown = UnknownLoc::get(finding.op->getContext());
  auto notes = llvm::map_to_vector(finding.notes, [&](const auto &note) {
    return NamedNote{NamedNoteKind(note.kind), wrap(note.loc.value_or(unknown)),
                     wrap(StringRef(note.text))};
  });
  StringRef rule = finding.rule ? getName(*finding.rule) : "";
  StringRef message = finding.message;
  message.consume_back((" [" + rule + "]").str());
  NamedFinding passed{finding.isError,
                      wrap(rule),
                      wrap(message),
                      wrap(finding.loc),
                      wrap(StringRef(finding.scope)),
                      intptr_t(notes.size()),
                      notes.data()};
  options.report(&passed, options.userData);
}

NamedAnalysis namedAnalysisCreate(MlirModule module,
                                  const NamedAnalysisOptions *options) {
  NamedAnalysisOptions given = {};
  std::memcpy(&given, options, std::min(options->size, sizeof(given)));
  AnalysisOptions own;
  for (MlirStringRef name : ArrayRef(given.independent, given.numIndependent))
    own.independent.emplace_back(unwrap(name));
  for (MlirStringRef name : ArrayRef(given.disabled, given.numDisabled))
    if (failed(own.disable(unwrap(name), unwrap(module).getLoc())))
      return {nullptr};
  if (given.report)
    own.report = [given](const ReportedFinding &found) { pass(found, given); };
  std::optional<NameAnalysis> names = NameAnalysis::solve(unwrap(module), own);
  if (!names)
    return {nullptr};
  SmallVector<Operation *> bodies = names->getBodies();
  return {new Analysis{std::move(*names), {bodies.begin(), bodies.end()}}};
}

void namedAnalysisDestroy(NamedAnalysis analysis) {
  delete static_cast<Analysis *>(analysis.ptr);
}

bool namedAnalysisDescribe(NamedAnalysis analysis, MlirValue value,
                           MlirStringCallback visit, void *userData) {
  const Analysis &own = *static_cast<Analysis *>(analysis.ptr);
  auto type = dyn_cast<RankedTensorType>(unwrap(value).getType());
  Operation *body = unwrap(value).getParentBlock()->getParentOp();
  while (body && !own.bodies.contains(body))
    body = body->getParentOp();
  if (!body || !type)
    return false;
  SmallVector<BodyNames, 1> all = own.names.getNames(body);
  SmallVector<std::string, 4> dims(type.getRank());
  if (!all.empty())
    dims = all.front().describeDims(unwrap(value));
  for (StringRef dim : dims)
    visit(wrap(dim), userData);
  return !all.empty() && all.front().dependsOnData(unwrap(value));
}

double namedAnalysisGetCoverage(NamedAnalysis analysis, NamedLossCallback visit,
                                void *userData) {
  size_t numNamed = 0, numDims = 0;
  for (const Coverage &coverage :
       static_cast<Analysis *>(analysis.ptr)->names.getCoverage()) {
    numNamed += coverage.numNamed;
    numDims += coverage.numDims;
    for (auto [op, loc] : coverage.losses)
      if (visit)
        visit(wrap(op), wrap(loc), userData);
  }
  return numDims ? double(numNamed) / double(numDims) : 0;
}

MlirStringRef namedGetWarningName(intptr_t position) {
  return wrap(size_t(position) < std::size(kWarningNames)
                  ? getName(Warning(position))
                  : "");
}

MlirLogicalResult namedSpecResolve(MlirStringRef text, intptr_t rank,
                                   const int64_t *shape,
                                   NamedSpecCallbacks callbacks) {
  llvm::Expected<Spec> spec =
      parseSpec(unwrap(text), ArrayRef(shape, rank), [&](StringRef name) {
        int64_t size = callbacks.findSize
                           ? callbacks.findSize(wrap(name), callbacks.userData)
                           : -1;
        return size < 0 ? std::nullopt : std::optional(size);
      });
  bool isValid = bool(spec);
  std::string answer =
      isValid ? printSpec(*spec) : llvm::toString(spec.takeError());
  if (isValid && callbacks.onName)
    for (const SpecDim &dim : *spec)
      for (auto [name, size] : dim)
        if (!name.empty())
          callbacks.onName(wrap(name), size, callbacks.userData);
  if (callbacks.onText)
    callbacks.onText(wrap(StringRef(answer)), callbacks.userData);
  return wrap(success(isValid));
}
