// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that combine the elements along some dimensions.

#include "SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

static RuleOr<Signature> reduce(ArrayRef<Dims> operands,
                                std::optional<ArrayRef<DimRef>> over,
                                bool keepDim, bool needsElement) {
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector reduced = builder.select(over);
  for (unsigned position : llvm::seq(builder.rank())) {
    OperandDim dim{0, position};
    if (!reduced[position]) {
      builder.append(builder.pass(dim));
      continue;
    }
    builder.pass(dim, AxisKind::Reduced);
    builder.signature.axes.back().needsElement = needsElement;
    if (needsElement && builder.get(dim).size == 0)
      builder.fail(BadSize{dim, "the op needs an element to pick"});
    if (keepDim)
      builder.append(builder.inherit(Index(), dim));
  }
  return builder.finish();
}

RuleOr<Signature> named::reductionRule(ArrayRef<Dims> operands,
                                       std::optional<ArrayRef<DimRef>> over,
                                       bool keepDim) {
  return reduce(operands, over, keepDim, /*needsElement=*/false);
}

RuleOr<Signature> named::extremumRule(ArrayRef<Dims> operands,
                                      std::optional<ArrayRef<DimRef>> over,
                                      bool keepDim, unsigned numResults) {
  RuleOr<Signature> signature =
      reduce(operands, over, keepDim, /*needsElement=*/true);
  if (signature)
    signature->results.resize(numResults, signature->results.front());
  return signature;
}

RuleOr<Signature> named::normalizationRule(ArrayRef<Dims> operands,
                                           ArrayRef<DimRef> over) {
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector whole = builder.select(over);
  for (unsigned dim : llvm::seq(builder.rank()))
    builder.append(builder.pass({0, dim}, whole[dim] ? AxisKind::Whole
                                                     : AxisKind::Parallel));
  return builder.finish();
}

RuleOr<Signature> named::scanRule(ArrayRef<Dims> operands,
                                  ArrayRef<DimRef> over) {
  if (over.size() != 1)
    return Malformed{"runs over exactly one dimension"};
  return normalizationRule(operands, over);
}
