// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Pointwise.h"

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

RuleOr<Signature> named::pointwiseRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, operands.size());
  builder.appendUnified(/*first=*/0, /*skip=*/0);
  return builder.finish();
}

RuleOr<Signature> named::retypeRule(ArrayRef<Dims> operands,
                                    const Dims &result) {
  // Other dialects' tensors are not bound by the limits that `finish` checks.
  SignatureBuilder builder(operands, 1);
  bool keepsRank = builder.rank() == result.size();
  for (unsigned dim : llvm::seq(builder.rank())) {
    ResultDim kept = builder.pass({0, dim});
    if (keepsRank)
      builder.append(kept);
  }
  while (builder.result().size() < result.size())
    builder.append({Index::plain(builder.addAxis(AxisKind::Whole, {}))});
  return std::move(builder.signature);
}

RuleOr<Signature> named::assignRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 2);
  if (builder.rank(0) != builder.rank(1))
    return BadRank{1, "the target has rank " + std::to_string(builder.rank(0))};
  bool isNamed = operands[0].hasNames();
  for (unsigned dim : llvm::seq(builder.rank())) {
    OperandDim target{0, dim}, value{1, dim};
    if (isNamed && builder.get(target).name != builder.get(value).name)
      return TargetMismatch{{}, dim};
    builder.append(builder.inherit(
        builder.shareAxis({target, value}, AxisKind::Parallel), value));
  }
  return builder.finish();
}

RuleOr<Signature> named::maskedFillRule(ArrayRef<Dims> operands) {
  if (operands[1].size() > operands[0].size())
    return BadRank{1, "the input has only rank " +
                          std::to_string(operands[0].size())};
  if (!operands[2].empty())
    return BadRank{2, "the value must have rank 0"};
  return pointwiseRule(operands);
}
