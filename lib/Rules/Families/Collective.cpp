// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Collective.h"

#include "named/Rules/SignatureBuilder.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;

RuleOr<Signature> named::allGatherRule(ArrayRef<Dims> operands,
                                       ArrayRef<DimRef> over, int64_t size) {
  if (over.size() != 1)
    return Malformed{"joins along exactly one dimension"};
  if (size < 0 && ShapedType::isStatic(size))
    return Malformed{"needs a size of 0 or more"};
  SignatureBuilder builder(operands, 1);
  Extent total = builder.takeExtent(size);
  std::optional<unsigned> joined = builder.find(0, over.front());
  for (unsigned dim : llvm::seq(builder.rank())) {
    builder.append(builder.pass({0, dim}, dim == joined ? AxisKind::Whole
                                                        : AxisKind::Parallel));
    if (dim == joined)
      builder.result().back().index =
          Index::plain(builder.addAxis(AxisKind::Whole, total));
  }
  return builder.finish();
}
