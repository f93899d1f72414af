// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "NameReach.h"

#include "QuietDiagnostics.h"
#include "named/Analysis/NameAnalysis.h"
#include "named/Analysis/Symbols.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/SourceFrames.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::named;

static bool isOurs(NamedAttribute attr) {
  return isa_and_present<NamedDialect>(attr.getNameDialect());
}

/// Whether `op` itself is ours, or writes a name or a schema.
static bool writesNames(Operation *op) {
  if (isa_and_present<NamedDialect>(op->getDialect()) ||
      llvm::any_of(op->getResultTypes(), getDimsEncoding) ||
      llvm::any_of(op->getDiscardableAttrs(), isOurs))
    return true;
  if (isa<FunctionOpInterface>(op) ||
      (!op->isRegistered() && op->getNumRegions()))
    for (NamedAttribute attr : named::detail::getAllAttributes(op))
      if (attr.getValue()
              .walk([](DimsAttr) { return WalkResult::interrupt(); })
              .wasInterrupted())
        return true;
  return llvm::any_of(op->getRegions(), [](Region &region) {
    return llvm::any_of(region.getArgumentTypes(), getDimsEncoding);
  });
}

static bool hasTensors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

static Operation *getOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

static void addWithAncestors(Operation *op, Operation *root,
                             DenseSet<Operation *> &ops) {
  while (op && ops.insert(op).second && op != root)
    op = op->getParentOp();
}

DenseSet<Operation *> named::findOpsWithNames(Operation *root) {
  if (!root->getContext()->getLoadedDialect<NamedDialect>())
    return {};
  // The class of the null op is the one with names.
  llvm::EquivalenceClasses<Operation *> classes;
  classes.insert(nullptr);
  SymbolTableCollection symbols;
  root->walk([&](Operation *op) {
    if (writesNames(op))
      classes.unionSets(op, nullptr);
    if (!hasTensors(op))
      return;
    for (Value operand : op->getOperands()) {
      if (isa<TensorType>(operand.getType()))
        classes.unionSets(op, getOwner(operand));
      if (getDimsEncoding(operand.getType()))
        classes.unionSets(op, nullptr);
    }
    if (op->mightHaveTrait<OpTrait::IsTerminator>() && !op->getNextNode())
      classes.unionSets(op, op->getParentOp());
    for (Operation *used : named::detail::findUsedSymbols(symbols, op))
      classes.unionSets(op, writesNames(used) ? nullptr : used);
    // A module's schemas may give names to any op.
    auto module = op->getParentOfType<ModuleOp>();
    if (module && llvm::any_of(module->getDiscardableAttrs(), isOurs))
      classes.unionSets(op, nullptr);
  });
  DenseSet<Operation *> found;
  for (Operation *op : classes.members(nullptr))
    if (op && root->isAncestor(op))
      addWithAncestors(op, root, found);
  return found;
}

DenseSet<Operation *> named::findOpsInMistakes(Operation *root, bool strict) {
  QuietDiagnostics quiet(root->getContext());
  DenseSet<Location> &reported = quiet.locations;
  auto module = dyn_cast<ModuleOp>(root);
  OwningOpRef<ModuleOp> copy;
  if (!module) {
    module = *(copy = ModuleOp::create(root->getLoc()));
    module.push_back(root->clone());
  }
  auto solve = [&](bool isStrict) {
    std::optional<NameAnalysis> analysis =
        NameAnalysis::solve(module, {isStrict});
    if (analysis)
      for (Operation *op : analysis->getReportedOps())
        reported.insert(getShownLocation(op->getLoc()));
    return analysis.has_value();
  };
  bool isFollowed = solve(strict);
  // An error that only strict mode gives may hide one that follows from it.
  if (strict && !reported.empty())
    solve(/*isStrict=*/false);

  SetVector<Operation *> slice;
  root->walk([&](Operation *op) {
    // A function alone lacks the names of its callers and callees, under which
    // an unused op may be a mistake.
    if (!isFollowed ||
        (!reported.empty() &&
         reported.contains(getShownLocation(op->getLoc()))) ||
        (copy && isOpTriviallyDead(op) &&
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>)))
      slice.insert(op);
  });
  if (slice.empty())
    return {};

  // Inference takes names from the uses of a value that does not write them
  // all, so those are part of a mistake too, in callers and callees as well.
  SymbolTableCollection symbols;
  DenseMap<Operation *, SmallVector<Operation *, 2>> links;
  root->walk([&](Operation *op) {
    if (hasTensors(op))
      for (Operation *used : named::detail::findUsedSymbols(symbols, op))
        if (root->isProperAncestor(used)) {
          links[op].push_back(used);
          links[used].push_back(op);
        }
  });
  DenseSet<Value> seen;
  auto addUsers = [&](Value value) {
    if (!isa<RankedTensorType>(value.getType()) ||
        getWrittenDims(value.getType()).isFullyNamed() ||
        !seen.insert(value).second)
      return;
    slice.insert_range(value.getUsers());
    if (Operation *owner = getOwner(value); links.contains(owner))
      slice.insert(owner);
  };

  DenseSet<Operation *> found;
  for (size_t next = 0; next < slice.size(); ++next) {
    Operation *op = slice[next];
    addWithAncestors(op, root, found);
    for (Value operand : op->getOperands())
      if (Operation *owner = getOwner(operand);
          isa<TensorType>(operand.getType()) &&
          !isa<FunctionOpInterface>(owner))
        slice.insert(owner);
    for (Region &region : op->getRegions())
      slice.insert_range(llvm::make_pointer_range(region.getOps()));
    llvm::for_each(op->getOperands(), addUsers);
    llvm::for_each(op->getResults(), addUsers);
    slice.insert_range(links.lookup(op));
  }
  return found;
}
