// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "RuleBook.h"

#include "named/Analysis/ExternalModels.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/SignatureBuilder.h"

#include "mlir/IR/BuiltinDialect.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

bool named::detail::isForeign(Operation *op) {
  return !isa_and_present<NamedDialect>(op->getDialect());
}

bool RuleBook::add(Operation *op, FunctionOpInterface callee) {
  if (isa<SignatureOpInterface>(op))
    return llvm::any_of(op->getOperandTypes(),
                        llvm::IsaPred<RankedTensorType>) ||
           llvm::any_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>);

  BoundRule rule = schemas.find(op, callee);
  if (!rule) {
    auto *rules = op->getContext()
                      ->getLoadedDialect<BuiltinDialect>()
                      ->getRegisteredInterface<GenericFormRules>();
    std::optional<LoopSignature> loops =
        rules ? rules->describe(op) : std::nullopt;
    if (!loops)
      return false;
    rule = [loops = std::move(*loops)](ArrayRef<Dims> operands) {
      return loops.apply(operands);
    };
  }
  bound.try_emplace(op, std::move(rule));
  return true;
}

RuleOr<Signature> RuleBook::applyExactly(Operation *op,
                                         ArrayRef<Dims> operands) const {
  if (auto described = dyn_cast<SignatureOpInterface>(op))
    return described.getSignature(operands);
  return bound.at(op)(operands);
}

RuleOr<Signature> RuleBook::apply(Operation *op, ArrayRef<Dims> operands,
                                  std::optional<RuleError> *repeat) const {
  RuleOr<Signature> signature = applyExactly(op, operands);
  if (!isForeign(op))
    return signature;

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
    if (repeat)
      *repeat = *twice;
    signature = applyExactly(op, fewer);
  }

  for (auto [index, dims] : llvm::enumerate(signature->results)) {
    while (auto twice = findDuplicate(signature->getResultDims(index), dims)) {
      StringAttr name = std::get<errors::DuplicateName>(*twice).name;
      for (ResultDim &dim : dims)
        if (dim.name == name)
          dim = {dim.index};
      if (repeat)
        *repeat = std::move(twice);
    }
    for (ResultDim &dim : dims)
      if (withheld.contains({op, dim.name}))
        dim = {dim.index};
  }
  return signature;
}
