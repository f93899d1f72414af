// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that replace or keep the elements that a tensor points out.

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

constexpr unsigned kValue = 2;
constexpr llvm::StringLiteral kScalarValue = "the value must have rank 0";

RuleOr<Signature> named::maskedFillRule(ArrayRef<Dims> operands) {
  if (operands[1].size() > operands[0].size())
    return BadRank{1, "the input has only rank " +
                          std::to_string(operands[0].size())};
  if (!operands[kValue].empty())
    return BadRank{kValue, kScalarValue.str()};
  return pointwiseRule(operands);
}

RuleOr<Signature> named::maskedSelectRule(ArrayRef<Dims> operands) {
  RuleOr<Signature> signature = pointwiseRule(operands);
  if (!signature)
    return signature;
  for (Axis &axis : signature->axes)
    axis.kind = AxisKind::Whole;
  signature->results.front() = {{Index::plain(signature->axes.size())}};
  signature->axes.emplace_back().kind = AxisKind::Counted;
  return signature;
}

RuleOr<Signature> named::indexFillRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> over) {
  if (over.size() != 1)
    return Malformed{"fills along exactly one dimension"};
  if (operands[1].size() > 1)
    return BadRank{1, "the index must have rank 0 or 1"};
  if (!operands[kValue].empty())
    return BadRank{kValue, kScalarValue.str()};
  SignatureBuilder builder(operands, 3);
  builder.appendAll(/*whole=*/builder.select(over));
  if (builder.rank(1) == 1)
    builder.pass({1, 0}, AxisKind::Reduced);
  return builder.finish();
}
