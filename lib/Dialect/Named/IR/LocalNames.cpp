// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LocalNames.h"

#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Rules/Rules.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::named;

using Known = DenseMap<Value, LocalNames>;

static LocalNames lookUp(const Known &known, Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto result = dyn_cast<OpResult>(value);
  DimsAttr declared = result ? getDimsAttribute(result) : nullptr;
  auto argument = dyn_cast<BlockArgument>(value);
  if (argument && argument.getOwner()->isEntryBlock())
    if (auto function = dyn_cast_if_present<FunctionOpInterface>(
            argument.getOwner()->getParentOp()))
      declared = function.getArgAttrOfType<DimsAttr>(
          argument.getArgNumber(), NamedDialect::kDimsAttrName);
  Dims dims = getWrittenDims(value.getType(), declared);
  return {dims, SmallVector<Value, 4>(dims.size(), value)};
}

static SmallVector<LocalNames, 2> lookUpOperands(const Known &known,
                                                 Operation *op) {
  return llvm::map_to_vector<2>(
      op->getOperands(), [&](Value value) { return lookUp(known, value); });
}

/// The op that defines `value`, if it has a rule that is safe to apply: only
/// the ops before `user` have been verified.
static Operation *getVerifiedProducer(Value value, Operation *user) {
  auto producer = value.getDefiningOp<SignatureOpInterface>();
  Block *block = producer ? producer->getBlock() : nullptr;
  Operation *later = block ? block->findAncestorOpInBlock(*user) : nullptr;
  return later && producer->isBeforeInBlock(later) ? producer : nullptr;
}

static void applyRule(Known &known, Operation *op) {
  SmallVector<LocalNames, 2> operands = lookUpOperands(known, op);
  RuleOr<Signature> signature = cast<SignatureOpInterface>(op).getSignature(
      llvm::map_to_vector<2>(operands, std::mem_fn(&LocalNames::dims)));
  if (!signature || signature->provisional)
    return;
  for (OpResult result : op->getResults()) {
    unsigned index = result.getResultNumber();
    LocalNames names = lookUp(known, result);
    RuleOr<Dims> dims = resolveResult(*signature, index, names.dims);
    if (!dims)
      continue;
    names.dims = *dims;
    for (auto [origin, dim] :
         llvm::zip_equal(names.origins, signature->results[index]))
      if (dim.name && dim.source)
        origin = operands[dim.source->operand].origins[dim.source->dim];
    known[result] = names;
  }
}

SmallVector<LocalNames, 2> named::findLocalNames(Operation *op) {
  Known known;
  DenseSet<Operation *> seen;
  // Each op, with how many of its operands have been followed.
  SmallVector<std::pair<Operation *, unsigned>> path{{op, 0}};
  while (!path.empty()) {
    auto &[user, followed] = path.back();
    if (followed == user->getNumOperands()) {
      if (user != op)
        applyRule(known, user);
      path.pop_back();
      continue;
    }
    Operation *producer =
        getVerifiedProducer(user->getOperand(followed++), user);
    if (producer && seen.insert(producer).second)
      path.emplace_back(producer, 0);
  }
  return lookUpOperands(known, op);
}
