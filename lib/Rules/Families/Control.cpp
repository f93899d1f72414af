// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Control.h"

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

RuleOr<Signature> named::scanRule(ArrayRef<Dims> operands, unsigned first,
                                  ArrayRef<DimRef> along, StringAttr name) {
  SignatureBuilder builder(operands, operands.size());
  SmallVector<OperandDim> column;
  for (auto [index, ref] : llvm::enumerate(along)) {
    unsigned operand = first + index;
    std::optional<unsigned> dim = builder.find(operand, ref);
    if (!dim)
      continue;
    column.push_back({operand, *dim});
    if (StringAttr own = builder.get(column.back()).name;
        own && name && own != name)
      builder.fail(UnexpectedName{{}, column.back(), name});
  }
  if (!column.empty())
    builder.unify(column, AxisKind::Whole);
  return builder.finish(/*numResults=*/0);
}

RuleOr<Signature> named::mergeRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 2);
  if (builder.rank(0) != builder.rank(1))
    return BadRank{1, term::operand(0) + " has rank " +
                          std::to_string(builder.rank(0))};
  for (unsigned dim : llvm::seq(builder.rank()))
    builder.append(
        builder.unifyAligned({{0, dim}, {1, dim}}, /*broadcast=*/false));
  return builder.finish();
}
