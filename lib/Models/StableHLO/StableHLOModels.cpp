// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of StableHLO and of the dialects that come with it in exported
// models. They are read from the generic form, so no dialect need be loaded.

#include "named/Models/StableHLO/StableHLOModels.h"

#include "RuleTable.h"

#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;
using namespace mlir::named::hlo;

/// The mnemonic of a StableHLO or MHLO op, and nothing for any other.
static StringRef getMnemonic(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return name.consume_front("stablehlo.") || name.consume_front("mhlo.") ? name
                                                                         : "";
}

using Visitor = function_ref<void(OpOperand &, Value)>;

static void visitPairs(MutableArrayRef<OpOperand> sources, ValueRange targets,
                       Visitor visit) {
  if (sources.size() == targets.size())
    for (auto [source, target] : llvm::zip_equal(sources, targets))
      visit(source, target);
}

/// The edges of an op that runs its one region on all its operands.
static void forEachInlineEdge(Operation *op, Visitor visit) {
  if (op->getNumRegions() != 1)
    return;
  Region &body = op->getRegion(0);
  if (!body.hasOneBlock() || body.front().empty())
    return;
  visitPairs(op->getOpOperands(), body.getArguments(), visit);
  visitPairs(body.front().back().getOpOperands(), op->getResults(), visit);
}

namespace {
struct StableHLORules final : DialectRules {
  using DialectRules::DialectRules;

  bool describe(Operation *op, LoopSignature &loops) const final {
    static const RuleTable table = [] {
      RuleTable table;
      for (auto add : {addContractionRules, addDeviceRules, addIndexingRules,
                       addPointwiseRules, addReductionRules, addShapeRules,
                       addTMTensorRules})
        add(table);
      return table;
    }();
    return table.describe(op, loops);
  }

  void forEachEdge(Operation *op, Visitor visit) const final {
    StringRef name = op->getName().getStringRef(), mnemonic = getMnemonic(op);
    if (mnemonic == "while")
      forEachLoopEdge(op, visit);
    else if (mnemonic == "case" || mnemonic == "if")
      forEachBranchEdge(op, visit);
    else if (mnemonic == "optimization_barrier")
      visitPairs(op->getOpOperands(), op->getResults(), visit);
    else if (name == "sdy.manual_computation" ||
             name == "sdy.named_computation")
      forEachInlineEdge(op, visit);
  }

  SymbolRefAttr getCallee(Operation *op) const final {
    if (getMnemonic(op) != "composite")
      return {};
    return op->getAttrOfType<SymbolRefAttr>("decomposition");
  }
};
} // namespace

void named::registerStableHLOModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *, BuiltinDialect *dialect) {
    dialect->addInterfaces<StableHLORules>();
  });
}
