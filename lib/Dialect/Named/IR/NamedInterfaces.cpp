// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The interfaces, and the verifier that every op with a signature shares.

#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"

using namespace mlir;
using namespace mlir::named;

#include "named/Dialect/Named/IR/NamedInterfaces.cpp.inc"

PositionalForm PositionalForm::with(StringAttr attribute,
                                    Attribute value) const {
  NamedAttrList list(attributes);
  if (value)
    list.set(attribute, value);
  else
    list.erase(attribute);
  return {name, list.getDictionary(attribute.getContext()), numOperands};
}

SmallVector<Dims, 2> named::getWrittenOperands(Operation *op) {
  return llvm::map_to_vector<2>(op->getOperandTypes(),
                                [](Type type) { return getWrittenDims(type); });
}

/// Follows the name of `dim` back through the ops that pass it on. Only ops
/// before `user` have been verified, so only their rules are safe to apply.
static Value traceWrittenName(Operation *user, OperandDim dim) {
  while (true) {
    Value value = user->getOperand(dim.operand);
    auto producer = value.getDefiningOp<SignatureOpInterface>();
    Block *block = producer ? producer->getBlock() : nullptr;
    Operation *later = block ? block->findAncestorOpInBlock(*user) : nullptr;
    if (!later || !producer->isBeforeInBlock(later))
      return value;
    RuleOr<Signature> signature =
        producer.getSignature(getWrittenOperands(producer));
    if (!signature || signature->provisional)
      return value;
    const ResultDim &flow =
        signature->results[cast<OpResult>(value).getResultNumber()][dim.dim];
    if (!flow.name || !flow.source)
      return value;
    user = producer;
    dim = *flow.source;
  }
}

static LogicalResult verifyType(Operation *op, Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return success();
  if (tensor.getRank() > kMaxRank)
    return emitAt(op) << "has a tensor of rank " << tensor.getRank()
                      << ", which is over the limit of " << kMaxRank;
  if (!multiplySizes(tensor.getShape()))
    return emitAt(op) << "has a tensor whose number of elements overflows: "
                      << type;
  return verifyNamedType(type, [&] { return emitAt(op); });
}

LogicalResult named::detail::verifyFollowsSignature(Operation *op) {
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (failed(verifyType(op, type)))
      return failure();

  SmallVector<Dims, 2> operands = getWrittenOperands(op);
  auto reportIfFinal = [&](const RuleError &error) -> LogicalResult {
    if (dependsOnNames(error) &&
        !llvm::all_of(operands, std::mem_fn(&Dims::isFullyNamed)))
      return success();
    return reportRuleError(op, error, operands, [&](OperandDim dim) {
      return traceWrittenName(op, dim);
    });
  };

  RuleOr<Signature> signature =
      cast<SignatureOpInterface>(op).getSignature(operands);
  if (!signature)
    return reportIfFinal(signature.getError());
  if (signature->provisional)
    return success();
  for (OpResult result : op->getResults()) {
    RuleOr<Dims> dims = resolveResult(*signature, result.getResultNumber(),
                                      getWrittenDims(result.getType()));
    if (!dims)
      return reportIfFinal(dims.getError());
  }
  return success();
}
