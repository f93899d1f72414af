// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Reduction.h"

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

/// Returns the reduced dimensions.
static llvm::SmallBitVector reduce(SignatureBuilder &builder,
                                   std::optional<ArrayRef<DimRef>> over,
                                   bool keepDim, bool needsElement) {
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
  return reduced;
}

RuleOr<Signature> named::reductionRule(ArrayRef<Dims> operands,
                                       std::optional<ArrayRef<DimRef>> over,
                                       bool keepDim) {
  SignatureBuilder builder(operands, 1);
  reduce(builder, over, keepDim, /*needsElement=*/false);
  return builder.finish();
}

RuleOr<Signature> named::extremumRule(ArrayRef<Dims> operands,
                                      std::optional<ArrayRef<DimRef>> over,
                                      bool keepDim, unsigned numResults) {
  SignatureBuilder builder(operands, 1);
  reduce(builder, over, keepDim, /*needsElement=*/true);
  return builder.finish(numResults);
}

RuleOr<Signature> named::orderRule(ArrayRef<Dims> operands,
                                   std::optional<ArrayRef<DimRef>> over,
                                   bool keepDim, int64_t k,
                                   unsigned numResults) {
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector reduced =
      reduce(builder, over, keepDim, /*needsElement=*/true);
  if (builder.takeExtent(k).operand)
    return builder.finish(numResults);

  SmallVector<int64_t> sizes;
  for (unsigned dim : reduced.set_bits())
    sizes.push_back(builder.get({0, dim}).size);
  int64_t count = multiplySizes(sizes).value_or(ShapedType::kDynamic);
  if (k >= 1 && (k <= count || ShapedType::isDynamic(count)))
    return builder.finish(numResults);
  std::string reason = "'k', which counts from 1, is " + std::to_string(k);
  if (sizes.size() == 1)
    builder.fail(BadSize{{0, unsigned(reduced.find_first())}, reason});
  else
    builder.fail(Malformed{"has no such element to pick: " + reason});
  return builder.finish();
}

RuleOr<Signature> named::normalizationRule(ArrayRef<Dims> operands,
                                           ArrayRef<DimRef> over) {
  SignatureBuilder builder(operands, 1);
  builder.appendAll(/*whole=*/builder.select(over));
  return builder.finish();
}

RuleOr<Signature> named::scanRule(ArrayRef<Dims> operands,
                                  ArrayRef<DimRef> over, unsigned numResults) {
  if (over.size() != 1)
    return Malformed{"runs over exactly one dimension"};
  SignatureBuilder builder(operands, 1);
  builder.appendAll(/*whole=*/builder.select(over));
  return builder.finish(numResults);
}
