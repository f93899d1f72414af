// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RuleBook.h"

#include "named/Dialect/Named/IR/Hints.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"
#include "named/Rules/SignatureBuilder.h"

#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

bool named::detail::isForeign(Operation *op) {
  return !isa_and_present<NamedDialect>(op->getDialect());
}

RuleOr<Signature> OpRule::applyExactly(Operation *op,
                                       ArrayRef<Dims> operands) const {
  if (loops)
    return loops->apply(operands);
  if (schema)
    return schema(operands);
  return cast<SignatureOpInterface>(op).getSignature(operands);
}

unsigned RuleBook::Alike::getHashValue(Operation *op) {
  llvm::hash_code hash = llvm::hash_combine(
      op->getName(), op->getRawDictionaryAttrs(), op->hashProperties());
  for (Type type : op->getOperandTypes())
    hash = llvm::hash_combine(hash, type);
  return op->getNumResults()
             ? llvm::hash_combine(hash, op->getResult(0).getType())
             : hash;
}

bool RuleBook::Alike::isEqual(Operation *a, Operation *b) {
  auto isSpecial = [](Operation *op) {
    return op == getEmptyKey() || op == getTombstoneKey();
  };
  if (a == b || isSpecial(a) || isSpecial(b))
    return a == b;
  return a->getName() == b->getName() &&
         a->getRawDictionaryAttrs() == b->getRawDictionaryAttrs() &&
         llvm::equal(a->getOperandTypes(), b->getOperandTypes()) &&
         llvm::equal(a->getResultTypes(), b->getResultTypes()) &&
         a->getName().compareOpProperties(a->getPropertiesStorage(),
                                          b->getPropertiesStorage());
}

const DialectRules *RuleBook::getDialectRules(Operation *op) const {
  if (Dialect *dialect = op->getDialect())
    if (auto *own = dialect->getRegisteredInterface<DialectRules>())
      return own;
  return op->getContext()
      ->getLoadedDialect<BuiltinDialect>()
      ->getRegisteredInterface<DialectRules>();
}

static void describePointwise(LoopSignature &loops) {
  for (unsigned tensor : llvm::seq(loops.getNumTensors())) {
    unsigned rank = loops.getRank(tensor);
    for (unsigned dim : llvm::seq(rank))
      loops.put(tensor, dim, rank - 1 - dim);
  }
  loops.allowBroadcasting();
  loops.isTyped = false;
}

std::optional<LoopSignature> RuleBook::describe(Operation *op) const {
  std::optional<LoopSignature> loops(std::in_place, op->getOperandTypes(),
                                     op->getResultTypes());
  if (auto described = dyn_cast<SignatureOpInterface>(op)) {
    if (!described.describeLoops(*loops))
      loops.reset();
  } else if (op->getDiscardableAttr(hint::kPointwise)) {
    describePointwise(*loops);
  } else if (const DialectRules *dialect = getDialectRules(op);
             !dialect || !dialect->describe(op, *loops) || !loops->isValid()) {
    loops.reset();
  }
  return loops;
}

OpRule *RuleBook::intern(LoopSignature loops) {
  SmallVector<uintptr_t, 64> key;
  loops.profile(key);
  if (OpRule *known = byLoops.lookup(key))
    return known;
  rules.push_back({/*isForeign=*/true, std::move(loops)});
  return byLoops[Key(key).copy(keys)] = &rules.back();
}

OpRule *RuleBook::add(Operation *op, FunctionOpInterface callee,
                      SmallVector<Value, 0> &captured) {
  bool hasInterface = isa<SignatureOpInterface>(op);
  if (BoundRule schema = hasInterface ? nullptr : schemas.find(op, callee))
    return &rules.emplace_back(
        OpRule{isForeign(op), std::nullopt, std::move(schema)});
  if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>) &&
      llvm::none_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>))
    return nullptr;

  if (hasInterface && !isForeign(op)) {
    OpRule *&shared = byOp[op];
    if (!shared)
      shared = &rules.emplace_back(OpRule{/*isForeign=*/false});
    return shared;
  }
  if (std::optional<LoopSignature> loops = describe(op)) {
    captured = loops->takeCaptured();
    return intern(std::move(*loops));
  }
  // The method of an op that is not ours may read anything, so none is shared.
  return hasInterface ? &rules.emplace_back(OpRule{/*isForeign=*/true})
                      : nullptr;
}

static RuleOr<Signature>
applyDroppingRepeats(const OpRule &rule, Operation *op, ArrayRef<Dims> operands,
                     std::unique_ptr<RuleError> &repeat) {
  RuleOr<Signature> signature = rule.applyExactly(op, operands);
  // Our families' rules refuse a repeated name, so retry without it.
  SmallVector<Dims, 2> fewer;
  while (!signature) {
    auto *twice = std::get_if<errors::DuplicateName>(&signature.getError());
    if (!twice)
      return signature;
    if (fewer.empty())
      fewer.assign(operands.begin(), operands.end());
    bool isDropped = false;
    for (Dims &dims : fewer) {
      if (std::optional<unsigned> dim = dims.find(twice->name)) {
        dims[*dim].name = nullptr;
        isDropped = true;
      }
    }
    if (!isDropped)
      return signature;
    repeat = std::make_unique<RuleError>(*twice);
    signature = rule.applyExactly(op, fewer);
  }

  for (auto [index, dims] : llvm::enumerate(signature->results)) {
    while (auto twice = findDuplicate(signature->getResultDims(index), dims)) {
      StringAttr name = std::get<errors::DuplicateName>(*twice).name;
      for (ResultDim &dim : dims)
        if (dim.name == name)
          dim.name = nullptr;
      repeat = std::make_unique<RuleError>(std::move(*twice));
    }
  }
  return signature;
}

static AppliedRule applyOnce(const OpRule &rule, Operation *op,
                             ArrayRef<Dims> operands) {
  std::unique_ptr<RuleError> repeat;
  AppliedRule applied{rule.isForeign
                          ? applyDroppingRepeats(rule, op, operands, repeat)
                          : rule.applyExactly(op, operands)};
  if (!applied.signature)
    return applied;
  applied.repeat = std::move(repeat);
  const Signature &signature = *applied.signature;
  if (std::optional<RuleError> loose = findLooseMismatch(signature, operands))
    applied.looseMismatch = std::make_unique<RuleError>(std::move(*loose));
  applied.fits.resize(op->getNumResults(), true);
  if (rule.loops)
    return applied;

  for (OpResult result : op->getResults()) {
    RuleOr<Dims> dims = resolveResult(
        signature, result.getResultNumber(),
        getWrittenDims(result.getType(), getDimsAttribute(result)));
    applied.fits[result.getResultNumber()] = bool(dims);
    if (!dims && !applied.resultError)
      applied.resultError = std::make_unique<RuleError>(dims.getError());
  }
  applied.loops =
      std::make_unique<LoopSignature>(toLoops(op, signature, operands));
  return applied;
}

const AppliedRule &RuleBook::apply(const OpRule &rule, Operation *op,
                                   ArrayRef<StringAttr> names) {
  SmallVector<uintptr_t, 16> key{uintptr_t(&rule)};
  for (StringAttr name : names)
    key.push_back(uintptr_t(name.getAsOpaquePointer()));
  if (AppliedRule *known = byNames.lookup(key))
    return *known;

  SmallVector<Dims, 2> operands = getWrittenOperands(op);
  const StringAttr *next = names.begin();
  for (Dims &dims : operands)
    for (Dim &dim : dims)
      dim.name = *next++;
  applications.push_back(applyOnce(rule, op, operands));
  return *(byNames[Key(key).copy(keys)] = &applications.back());
}
