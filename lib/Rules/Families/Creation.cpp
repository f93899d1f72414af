// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Creation.h"

#include "named/Rules/SignatureBuilder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

/// Appends the dimensions of a new tensor, each with an axis of `kind`.
static RuleOr<Signature> create(SignatureBuilder &builder, const Dims &result,
                                ArrayRef<int64_t> parameters, AxisKind kind) {
  for (const Dim &dim : result) {
    unsigned axis = builder.addAxis(kind, builder.takeExtent(dim.size));
    builder.append({Index::plain(axis), dim.name});
  }
  for (int64_t parameter : parameters)
    builder.takeExtent(parameter);
  return builder.finish();
}

RuleOr<Signature> named::creationRule(ArrayRef<Dims> operands,
                                      const Dims &result,
                                      ArrayRef<int64_t> parameters) {
  SignatureBuilder builder(operands, 0);
  return create(builder, result, parameters, AxisKind::Parallel);
}

RuleOr<Signature> named::rangeRule(ArrayRef<Dims> operands, const Dims &result,
                                   unsigned rank, ArrayRef<int64_t> parameters,
                                   unsigned numScalars) {
  if (result.size() != rank)
    return Malformed{formatv("gives a result of rank {0}, but its type has {1}",
                             rank, result.size())};
  SignatureBuilder builder(operands, numScalars);
  for (unsigned operand : llvm::seq(numScalars))
    if (builder.rank(operand) != 0)
      return BadRank{operand, "a bound must have rank 0"};
  return create(builder, result, parameters, AxisKind::Whole);
}
