// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that make a tensor, or work on it element by element.

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

RuleOr<Signature> named::creationRule(ArrayRef<Dims> operands,
                                      const Dims &result,
                                      ArrayRef<int64_t> parameters) {
  SignatureBuilder builder(operands, 0);
  for (const Dim &dim : result) {
    unsigned axis =
        builder.addAxis(AxisKind::Parallel, builder.takeExtent(dim.size));
    builder.append({Index::plain(axis), dim.name});
  }
  for (int64_t parameter : parameters)
    builder.takeExtent(parameter);
  return builder.finish();
}

RuleOr<Signature> named::randomRule(ArrayRef<Dims> operands,
                                    unsigned numTensors, int64_t seed) {
  SignatureBuilder builder(operands, numTensors);
  for (unsigned dim : llvm::seq(builder.rank()))
    builder.append(builder.pass({0, dim}));
  for (unsigned parameter : llvm::seq(1U, numTensors))
    builder.stretchOverResult(parameter);
  builder.takeExtent(seed);
  return builder.finish();
}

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
        builder.shareAxis({target, value}, AxisKind::Parallel, false), value));
  }
  return builder.finish();
}
