// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Shows the names of each value, for reading IR that does not write them.

#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/Transforms/Transforms.h"
#include "named/Rules/SourceFrames.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace mlir;
using namespace mlir::named;

/// As in "[N, C] or [B, C]", where callers differ.
static std::string describe(Value value, ArrayRef<BodyNames> namings) {
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>> texts;
  for (BodyNames names : namings)
    texts.insert_range(names.describe(value));
  return llvm::join(texts, " or ");
}

static bool hasNames(Value value, ArrayRef<BodyNames> namings) {
  return llvm::any_of(namings, [&](BodyNames names) {
    return llvm::any_of(names.describe(value), [](StringRef text) {
      return text.find_first_not_of("[*, ]") != StringRef::npos;
    });
  });
}

/// A result without names is worth a remark where it lost them.
static void remarkOnResults(Operation *op, ArrayRef<BodyNames> namings) {
  bool isGivenNames = llvm::any_of(
      op->getOperands(), [&](Value value) { return hasNames(value, namings); });
  for (OpResult result : op->getResults()) {
    auto tensor = dyn_cast<RankedTensorType>(result.getType());
    if (tensor && tensor.getRank() &&
        (isGivenNames || hasNames(result, namings)))
      emitAt(op, DiagnosticSeverity::Remark)
          << "result #" << result.getResultNumber() << " has the names "
          << describe(result, namings);
  }
}

static void remarkOnArguments(Operation *op, ArrayRef<BodyNames> namings) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (BlockArgument argument : block.getArguments())
        if (hasNames(argument, namings))
          emitRemark(getShownLocation(argument.getLoc()))
              << "argument #" << argument.getArgNumber() << " has the names "
              << describe(argument, namings);
}

void named::remarkOnNames(const NameAnalysis &analysis) {
  SmallVector<Operation *> bodies = analysis.getBodies();
  DenseSet<Operation *> isBody(bodies.begin(), bodies.end());
  for (Operation *body : bodies) {
    SmallVector<BodyNames, 1> namings = analysis.getNames(body);
    body->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != body && isBody.contains(op))
        return WalkResult::skip();
      if (op != body)
        remarkOnResults(op, namings);
      remarkOnArguments(op, namings);
      return WalkResult::advance();
    });
  }
}

void named::remarkOnCoverage(const NameAnalysis &analysis) {
  for (const Coverage &coverage : analysis.getCoverage()) {
    Operation *function = coverage.function;
    InFlightDiagnostic diag = emitRemark(getShownLocation(function->getLoc()));
    if (auto name = function->getAttrOfType<StringAttr>(
            SymbolTable::getSymbolAttrName()))
      diag << "@" << name.getValue() << ": ";
    // Rounded down, so that 100% means all.
    diag << "followed "
         << 100 * coverage.numNamed / std::max<size_t>(coverage.numDims, 1)
         << "% of the dimensions (" << coverage.numNamed << " of "
         << coverage.numDims << ")";

    llvm::MapVector<OperationName, SmallVector<Location, 1>> losses;
    for (auto [op, loc] : coverage.losses)
      losses[op->getName()].push_back(loc);
    for (auto [index, loss] : llvm::enumerate(losses)) {
      auto &[name, places] = loss;
      diag << (index ? ", '" : "; lost names at '") << name << "'";
      if (places.size() > 1)
        diag << " (" << places.size() << " ops)";
      diag.attachNote(places.front()) << "'" << name << "' loses names here";
    }
  }
}
