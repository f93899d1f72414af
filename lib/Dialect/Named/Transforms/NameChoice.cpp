// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses the names that `named-infer` writes.
//
// Typing reads what is written, so a name that only axis inference found could
// make an op invalid, or change what it means. Such names are tried on a copy
// of the module, and left out wherever they reach an op that objects. The copy
// also shows which names follow from the written ones, so that a second run of
// the pass adds nothing.

#include "QuietDiagnostics.h"
#include "TypeWriter.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::named;

/// An op may object only once those before it are content, and one name may
/// lead to another.
constexpr unsigned kMaxTrials = 12;

namespace {
class NameChooser {
public:
  explicit NameChooser(const NameAnalysis &analysis);

  ChosenNames run();

private:
  /// An op of the module, with the names that its copy newly has.
  using Objection = std::pair<Operation *, SmallVector<StringAttr>>;

  /// Returns whether that has changed the choice. Fails if the copy is wrong,
  /// and no name is to blame.
  FailureOr<bool> tryOnCopy();
  SmallVector<Objection> findObjections(const NameAnalysis &after,
                                        const IRMapping &mapping,
                                        DenseSet<Operation *> &reported) const;
  bool addConsequences(const NameAnalysis &after, const IRMapping &mapping);
  bool withdraw(const Objection &objection);

  const NameAnalysis &analysis;
  /// `typed` lacks the names that only inference has.
  ChosenNames chosen, typed;
  /// The latest choice that is known to be right.
  ChosenNames accepted;
  /// The operands that each value may come from, other than its op's.
  DenseMap<Value, SmallVector<Value, 2>> sources;
  DenseSet<std::pair<Value, StringAttr>> withdrawn;
};
} // namespace

NameChooser::NameChooser(const NameAnalysis &analysis) : analysis(analysis) {
  for (Operation *body : analysis.getBodies()) {
    SmallVector<BodyNames, 1> namings = analysis.getNames(body);
    if (namings.size() == 1)
      for (Value value : analysis.getTensors(body)) {
        Dims dims = chosen[value] = namings.front().getInferredDims(value);
        for (auto [dim, known] :
             llvm::zip_equal(dims, namings.front().getDims(value)))
          dim.name = known.name ? dim.name : nullptr;
        typed[value] = dims;
      }
    analysis.forEachEdge(body, [&](OpOperand &source, Value target) {
      sources[target].push_back(source.get());
    });
    for (Operation *op : analysis.getOps(body)) {
      std::optional<BodyNames> callee = namings.front().getCallee(op);
      if (!callee)
        continue;
      Region &region = callee->getBody()->getRegion(0);
      for (auto [argument, operand] :
           llvm::zip(region.getArguments(),
                     cast<CallOpInterface>(op).getArgOperands()))
        sources[argument].push_back(operand);
      for (Block &block : region)
        if (!block.empty())
          for (auto [result, returned] :
               llvm::zip(op->getResults(), block.back().getOperands()))
            sources[result].push_back(returned);
    }
  }
}

/// What erasure makes of `op` under each of `namings`.
static SmallVector<PositionalForm, 1> getForms(Operation *op,
                                               ArrayRef<BodyNames> namings) {
  SmallVector<PositionalForm, 1> forms;
  if (auto scan = dyn_cast<ScanOp>(op))
    for (BodyNames names : namings)
      forms.push_back(scan.getPositionalForm(names.getOperandDims(op)));
  auto byName = dyn_cast<ByNameOpInterface>(op);
  for (BodyNames names : byName ? namings : ArrayRef<BodyNames>())
    if (RuleOr<Signature> signature = names.getSignature(op))
      forms.push_back(
          byName.getPositionalForm(names.getOperandDims(op), *signature));
  return forms;
}

/// Takes the ops that it returns out of `reported`.
SmallVector<NameChooser::Objection>
NameChooser::findObjections(const NameAnalysis &after, const IRMapping &mapping,
                            DenseSet<Operation *> &reported) const {
  SmallVector<Objection> objections;
  for (Operation *body : analysis.getBodies()) {
    SmallVector<BodyNames, 1> olds = analysis.getNames(body);
    SmallVector<BodyNames, 1> news = after.getNames(mapping.lookup(body));
    for (Operation *op : analysis.getOps(body)) {
      Operation *twin = mapping.lookup(op);
      SmallVector<PositionalForm, 1> forms = getForms(op, olds);
      if (!reported.erase(twin) &&
          llvm::all_of(getForms(twin, news), [&](const PositionalForm &form) {
            return llvm::is_contained(forms, form);
          }))
        continue;
      SmallVector<StringAttr> names;
      auto addNew = [&](ValueRange before, ValueRange now) {
        for (auto [old, value] : llvm::zip_equal(before, now))
          for (BodyNames naming : news)
            for (auto [dim, was] : llvm::zip_equal(naming.getDims(value),
                                                   olds.front().getDims(old)))
              if (dim.name && !was.name)
                names.push_back(dim.name);
      };
      addNew(op->getOperands(), twin->getOperands());
      addNew(op->getResults(), twin->getResults());
      // Where a name would be there twice, the others are not to blame.
      if (RuleOr<Signature> now = isa<BuildableOpInterface>(op)
                                      ? news.front().getSignature(twin)
                                      : Signature();
          !now)
        if (auto *twice = std::get_if<errors::DuplicateName>(&now.getError());
            twice && llvm::is_contained(names, twice->name))
          names = {twice->name};
      objections.emplace_back(op, std::move(names));
    }
  }
  return objections;
}

bool NameChooser::addConsequences(const NameAnalysis &after,
                                  const IRMapping &mapping) {
  bool changed = false;
  for (Operation *body : analysis.getBodies()) {
    SmallVector<BodyNames, 1> namings = after.getNames(mapping.lookup(body));
    if (namings.size() != 1 || analysis.getNames(body).size() != 1)
      continue;
    for (Value value : analysis.getTensors(body)) {
      Dims &dims = chosen[value];
      for (auto [dim, found] : llvm::zip_equal(
               dims, namings.front().getInferredDims(mapping.lookup(value)))) {
        if (dim.name || !found.name || dims.find(found.name) ||
            withdrawn.contains({value, found.name}))
          continue;
        dim.name = found.name;
        changed = true;
      }
    }
  }
  return changed;
}

/// Takes the names back from all that the op depends on.
bool NameChooser::withdraw(const Objection &objection) {
  auto &[op, names] = objection;
  bool changed = false;
  for (StringAttr name : names) {
    SmallVector<Value> pending(op->getOperands());
    llvm::append_range(pending, op->getResults());
    while (!pending.empty()) {
      Value value = pending.pop_back_val();
      if (!withdrawn.insert({value, name}).second)
        continue;
      if (Operation *producer = value.getDefiningOp())
        llvm::append_range(pending, producer->getOperands());
      llvm::append_range(pending, sources.lookup(value));
      auto own = chosen.find(value);
      std::optional<unsigned> dim =
          own == chosen.end() ? std::nullopt : own->second.find(name);
      if (!dim || typed[value][*dim].name)
        continue;
      own->second[*dim].name = nullptr;
      changed = true;
    }
  }
  return changed;
}

FailureOr<bool> NameChooser::tryOnCopy() {
  Operation *module = analysis.getBodies().front();
  QuietDiagnostics quiet(module->getContext());
  IRMapping mapping;
  OwningOpRef<ModuleOp> copy = cast<ModuleOp>(module->clone(mapping));
  ChosenNames mapped;
  for (auto &[value, dims] : chosen)
    mapped[mapping.lookup(value)] = dims;
  std::optional<NameAnalysis> after =
      NameAnalysis::solve(*copy, analysis.getOptions());
  writeTypes(*after, std::move(mapped));
  after = NameAnalysis::solve(*copy, analysis.getOptions());
  if (!after)
    return failure();

  DenseSet<Operation *> reported(llvm::from_range, after->getReportedOps());
  for (Operation *op : analysis.getReportedOps())
    reported.erase(mapping.lookup(op));
  SmallVector<Objection> objections = findObjections(*after, mapping, reported);
  if (llvm::count_if(objections,
                     [&](const Objection &one) { return withdraw(one); }))
    return true;
  if (!objections.empty() || !reported.empty() || failed(verify(*copy)))
    return failure();
  accepted = chosen;
  return addConsequences(*after, mapping);
}

ChosenNames NameChooser::run() {
  accepted = typed;
  for (unsigned trial = 0; trial < kMaxTrials; ++trial)
    if (!tryOnCopy().value_or(false))
      break;
  return std::move(accepted);
}

void named::writeNames(const NameAnalysis &analysis) {
  writeTypes(analysis, NameChooser(analysis).run());
}
