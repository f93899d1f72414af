// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The interfaces, and the verifier that every op with a signature shares.

#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "LocalNames.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Rules/Rules.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::named;

#include "named/Dialect/Named/IR/NamedEnums.cpp.inc"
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

std::optional<RuleError> named::findResultError(Operation *op,
                                                const Signature &signature) {
  for (OpResult result : op->getResults()) {
    RuleOr<Dims> dims = resolveResult(
        signature, result.getResultNumber(),
        getWrittenDims(result.getType(), getDimsAttribute(result)));
    if (!dims)
      return dims.getError();
  }
  return std::nullopt;
}

/// The first way in which `op` breaks its rule for `operands`, as far as they
/// decide its results.
static std::optional<RuleError> findError(Operation *op,
                                          ArrayRef<Dims> operands) {
  RuleOr<Signature> signature =
      cast<SignatureOpInterface>(op).getSignature(operands);
  if (!signature)
    return signature.getError();
  return signature->provisional ? std::nullopt
                                : findResultError(op, *signature);
}

/// Reports that `op` has `error`. Names that its types leave out make for a
/// better message, and may show that it is names that clash rather than sizes.
static LogicalResult report(Operation *op, const RuleError &error) {
  SmallVector<LocalNames, 2> names = findLocalNames(op);
  auto operands = llvm::map_to_vector<2>(names, std::mem_fn(&LocalNames::dims));
  std::optional<RuleError> better = findError(op, operands);
  bool isCertain = better && (!dependsOnNames(*better) || isClash(*better));
  return reportRuleError(
      op, isCertain ? *better : error, operands,
      [&](ArrayRef<Dims> dims) {
        return cast<SignatureOpInterface>(op).getSignature(dims);
      },
      [&](OperandDim dim) { return names[dim.operand].origins[dim.dim]; });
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
  std::optional<RuleError> error = findError(op, operands);
  if (!error || (dependsOnNames(*error) &&
                 !llvm::all_of(operands, std::mem_fn(&Dims::isFullyNamed))))
    return success();
  return report(op, *error);
}
