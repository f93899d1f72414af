// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns names into positions, and removes them from types and attributes.

#include "named/Analysis/SchemaRules.h"
#include "named/Dialect/Named/IR/ControlOps.h"
#include "named/Dialect/Named/IR/Hints.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/Transforms/Transforms.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::named;

namespace {
/// What becomes of one body. Namings that give the same positions, here and in
/// all that they call, share a variant of it.
struct BodyPlan {
  SmallVector<Operation *> ops;
  SmallVector<BodyNames, 1> namings;
  /// By naming, then by op; nothing for an op that needs no rewriting.
  SmallVector<std::vector<std::optional<PositionalForm>>, 1> forms;
  /// By naming. The first has variant 0, which is the body itself.
  SmallVector<unsigned, 1> variantOf;
  unsigned numVariants = 1;
  SetVector<Operation *> callers;

  /// By variant: the body or its clone, and the counterparts of `ops` there.
  SmallVector<std::pair<Operation *, SmallVector<Operation *>>, 1> variants;
};

class Eraser {
public:
  Eraser(const NameAnalysis &analysis, ErasedOps *erased)
      : analysis(analysis), erased(erased) {}

  void run();

private:
  void plan(Operation *body);
  bool splitVariants(BodyPlan &plan);
  void cloneVariants(Operation *body, BodyPlan &plan);
  void describeVariant(BodyPlan &plan, unsigned variant);
  void rewrite(Operation *op, const PositionalForm &form);

  unsigned getVariant(BodyNames names) {
    return plans[names.getBody()].variantOf[names.getIndex()];
  }

  const NameAnalysis &analysis;
  ErasedOps *erased;
  llvm::MapVector<Operation *, BodyPlan> plans;
  SymbolTableCollection symbols;
  /// Applied last, since the analysis reads the ops and types as they were.
  std::vector<std::pair<Operation *, PositionalForm>> rewrites;
};
} // namespace

/// Whether `cast` is there for names, and has nothing else to do.
static bool onlyCastsNames(tensor::CastOp cast, BodyNames names) {
  auto plain = [](Type type) -> Type {
    return getDimsEncoding(type)
               ? llvm::cast<RankedTensorType>(type).dropEncoding()
               : type;
  };
  Type source = cast.getSource().getType();
  return plain(source) == plain(cast.getType()) &&
         (source != cast.getType() || names.getDims(cast).hasNames());
}

static std::optional<PositionalForm> getForm(Operation *op, BodyNames names) {
  if (auto scan = dyn_cast<ScanOp>(op))
    return scan.getPositionalForm(names.getOperandDims(op));
  auto byName = dyn_cast<ByNameOpInterface>(op);
  if (!byName)
    return std::nullopt;
  return byName.getPositionalForm(names.getOperandDims(op),
                                  *names.getSignature(op));
}

void Eraser::plan(Operation *body) {
  BodyPlan &plan = plans[body];
  plan.ops = analysis.getOps(body);
  plan.namings = analysis.getNames(body);
  plan.variantOf.resize(plan.namings.size());
  plan.forms.resize(plan.namings.size());

  for (Operation *op : plan.ops) {
    auto cast = dyn_cast<tensor::CastOp>(op);
    bool vanishes = cast && llvm::any_of(plan.namings, [&](BodyNames names) {
                      return onlyCastsNames(cast, names);
                    });
    for (auto [names, forms] : llvm::zip_equal(plan.namings, plan.forms))
      forms.push_back(vanishes ? PositionalForm() : getForm(op, names));
    if (std::optional<BodyNames> callee = plan.namings.front().getCallee(op))
      plans[callee->getBody()].callers.insert(body);
  }
}

/// Separates the namings that differ in a form or in the variant of a callee.
/// Returns whether that made more variants.
bool Eraser::splitVariants(BodyPlan &plan) {
  if (plan.numVariants == plan.namings.size())
    return false;
  std::map<std::vector<uintptr_t>, unsigned> variants;
  SmallVector<unsigned, 1> variantOf;
  for (auto [names, forms] : llvm::zip_equal(plan.namings, plan.forms)) {
    std::vector<uintptr_t> key{getVariant(names)};
    for (auto [op, form] : llvm::zip_equal(plan.ops, forms)) {
      if (std::optional<BodyNames> callee = names.getCallee(op))
        key.push_back(getVariant(*callee));
      if (form)
        key.insert(
            key.end(),
            {uintptr_t(form->name ? form->name->getAsOpaquePointer() : nullptr),
             uintptr_t(form->attributes.getAsOpaquePointer())});
    }
    variantOf.push_back(
        variants.try_emplace(std::move(key), variants.size()).first->second);
  }
  plan.variantOf = variantOf;
  return std::exchange(plan.numVariants, variants.size()) != variants.size();
}

void Eraser::cloneVariants(Operation *body, BodyPlan &plan) {
  plan.variants.emplace_back(body, plan.ops);
  while (plan.variants.size() < plan.numVariants) {
    IRMapping mapping;
    Operation *clone = body->clone(mapping);
    SymbolTable::setSymbolVisibility(clone, SymbolTable::Visibility::Private);
    SymbolTable::setSymbolName(clone,
                               (SymbolTable::getSymbolName(body).strref() +
                                "_" + Twine(plan.variants.size()))
                                   .str());
    symbols.getSymbolTable(body->getParentOp())
        .insert(clone, std::next(plan.variants.back().first->getIterator()));
    plan.variants.emplace_back(
        clone, llvm::map_to_vector(plan.ops, [&](Operation *op) {
          return mapping.lookup(op);
        }));
  }
}

/// The dimensions of `value`, with the names that any of `namings` gives them.
static Dims mergeNames(Value value, ArrayRef<BodyNames> namings) {
  Dims merged = namings.front().getDims(value);
  for (BodyNames names : namings.drop_front())
    for (auto [dim, other] : llvm::zip_equal(merged, names.getDims(value))) {
      if (!dim.name)
        dim.name = other.name;
      else if (other.name && !llvm::is_contained(llvm::split(dim.name, '/'),
                                                 other.name.strref()))
        dim.name = StringAttr::get(value.getContext(), dim.name.strref() + "/" +
                                                           other.name.strref());
    }
  return merged;
}

static ErasedOp describeOp(Operation *op, ArrayRef<BodyNames> namings) {
  auto merge = [&](Value value) { return mergeNames(value, namings); };
  return {op->getName(), llvm::map_to_vector<2>(op->getOperands(), merge),
          op->getNumResults() ? merge(op->getResult(0)) : Dims()};
}

static void retarget(CallOpInterface call, Operation *callee) {
  auto old = cast<SymbolRefAttr>(call.getCallableForCallee());
  StringAttr name = SymbolTable::getSymbolName(callee);
  SmallVector<FlatSymbolRefAttr> nested(old.getNestedReferences());
  if (nested.empty())
    return call.setCalleeFromCallable(SymbolRefAttr::get(name));
  nested.back() = FlatSymbolRefAttr::get(name);
  call.setCalleeFromCallable(
      SymbolRefAttr::get(old.getRootReference(), nested));
}

void Eraser::describeVariant(BodyPlan &plan, unsigned variant) {
  auto namings = llvm::filter_to_vector(plan.namings, [&](BodyNames names) {
    return getVariant(names) == variant;
  });
  BodyNames first = namings.front();
  for (auto [original, op, form] :
       llvm::zip_equal(plan.ops, plan.variants[variant].second,
                       plan.forms[first.getIndex()])) {
    if (std::optional<BodyNames> callee = first.getCallee(original)) {
      if (unsigned target = getVariant(*callee))
        retarget(cast<CallOpInterface>(op),
                 plans[callee->getBody()].variants[target].first);
      continue;
    }
    if (erased)
      erased->try_emplace(op, describeOp(original, namings));
    if (form)
      rewrites.emplace_back(op, *form);
  }
}

void Eraser::rewrite(Operation *op, const PositionalForm &form) {
  OpBuilder builder(op);
  Operation *replacement = nullptr;
  if (form.name) {
    OperationState state(op->getLoc(), *form.name,
                         op->getOperands().take_front(form.numOperands),
                         op->getResultTypes(), form.attributes.getValue());
    state.addAttributes(llvm::to_vector(op->getDiscardableAttrs()));
    for (Region &region : op->getRegions())
      state.addRegion()->takeBody(region);
    replacement = builder.create(state);
  } else if (Type type = op->getResult(0).getType();
             type != op->getOperand(0).getType()) {
    replacement =
        tensor::CastOp::create(builder, op->getLoc(), type, op->getOperand(0));
  }
  op->replaceAllUsesWith(replacement ? ValueRange(replacement->getResults())
                                     : op->getOperands().take_front());
  if (erased) {
    ErasedOp description = std::move(erased->find(op)->second);
    erased->erase(op);
    if (replacement)
      erased->try_emplace(replacement, std::move(description));
  }
  op->erase();
}

/// Removes every name, hint and schema from `module`.
static void removeNames(Operation *module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](DictionaryAttr attrs) -> Attribute {
    NamedAttrList list(attrs);
    list.erase(NamedDialect::kDimsAttrName);
    for (StringRef name : hint::kAll)
      list.erase(name);
    return list.getDictionary(attrs.getContext());
  });
  replacer.addReplacement([](RankedTensorType type) -> Type {
    return getDimsEncoding(type) ? type.dropEncoding() : type;
  });
  // The replacer cannot see into these to find their types.
  replacer.addReplacement([&](DenseElementsAttr dense) -> Attribute {
    auto type = cast<ShapedType>(replacer.replace(dense.getType()));
    if (isa<DenseStringElementsAttr>(dense))
      return DenseElementsAttr::get(type, dense.getRawStringData());
    return dense.reshape(type);
  });

  module->walk([&](Operation *op) {
    op->removeDiscardableAttr(NamedDialect::kDimsAttrName);
    for (NamedAttribute attr : op->getRawDictionaryAttrs())
      if (hint::isHint(attr.getName()))
        op->removeDiscardableAttr(attr.getName());
    if (isa<ModuleOp>(op))
      op->removeDiscardableAttr(named::detail::kSchemasAttrName);
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true,
                               /*replaceLocs=*/false, /*replaceTypes=*/true);
    if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      op->removeDiscardableAttr(named::detail::kSchemaAttrName);
      // These setters drop a list whose entries have all become empty.
      if (ArrayAttr all = function.getAllArgAttrs())
        function.setAllArgAttrs(all.getValue());
      if (ArrayAttr all = function.getAllResultAttrs())
        function.setAllResultAttrs(all.getValue());
    }
    // The replacer skips the properties of an unregistered op.
    if (op->isRegistered())
      return;
    if (Attribute properties = op->getPropertiesAsAttribute())
      (void)op->setPropertiesFromAttribute(replacer.replace(properties),
                                           nullptr);
  });
}

void Eraser::run() {
  SmallVector<Operation *> bodies = analysis.getBodies();
  for (Operation *body : bodies)
    plans[body];
  for (Operation *body : bodies)
    plan(body);

  SetVector<Operation *> pending(bodies.begin(), bodies.end());
  while (!pending.empty())
    for (Operation *body : pending.takeVector())
      if (splitVariants(plans[body]))
        pending.insert_range(plans[body].callers);

  for (auto &[body, plan] : plans)
    cloneVariants(body, plan);
  for (auto &[body, plan] : plans)
    for (unsigned variant : llvm::seq(plan.numVariants))
      describeVariant(plan, variant);

  removeNames(bodies.front());
  for (auto &[op, form] : rewrites)
    rewrite(op, form);
}

void named::eraseNames(const NameAnalysis &analysis, ErasedOps *erased) {
  Eraser(analysis, erased).run();
}
