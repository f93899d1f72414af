// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Order.h"

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

RuleOr<Signature> named::topKRule(ArrayRef<Dims> operands,
                                  ArrayRef<DimRef> over, int64_t k,
                                  unsigned numResults) {
  if (over.size() != 1)
    return Malformed{"runs over exactly one dimension"};
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector sorted = builder.select(over);
  builder.appendAll(sorted);
  Extent count = builder.takeExtent(k);
  std::string reason = "'k' is " + std::to_string(k);
  if (builder.rank() == 0 && !count.operand && k != 0 && k != 1)
    builder.fail(BadRank{0, reason});
  for (unsigned position : sorted.set_bits()) {
    const Dim &dim = builder.get({0, position});
    if (!count.operand && (k < 0 || (!dim.isDynamic() && k > dim.size)))
      builder.fail(BadSize{{0, position}, reason});
    builder.result()[position].index =
        Index::plain(builder.addAxis(AxisKind::Whole, count));
  }
  return builder.finish(numResults);
}

RuleOr<Signature> named::searchRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> over) {
  if (over.size() != 1)
    return Malformed{"searches exactly one dimension"};
  SignatureBuilder builder(operands, 2);
  if (builder.rank(1) != builder.rank())
    return BadRank{1, "the input has rank " + std::to_string(builder.rank())};
  std::optional<unsigned> sorted = builder.find(0, over.front());
  for (unsigned dim : llvm::seq(builder.rank())) {
    if (dim == sorted)
      builder.pass({0, dim}, AxisKind::Whole);
    builder.append(dim == sorted ? builder.pass({1, dim})
                                 : builder.unify({{0, dim}, {1, dim}}));
  }
  return builder.finish();
}
