// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Random.h"

#include "named/Rules/SignatureBuilder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

RuleOr<Signature> named::randomRule(ArrayRef<Dims> operands,
                                    unsigned numTensors, int64_t seed) {
  SignatureBuilder builder(operands, numTensors);
  builder.appendAll();
  for (unsigned parameter : llvm::seq(1U, numTensors))
    builder.broadcastOverResult(parameter);
  builder.takeExtent(seed);
  return builder.finish();
}

RuleOr<Signature> named::multinomialRule(ArrayRef<Dims> operands,
                                         ArrayRef<DimRef> over, int64_t samples,
                                         bool replaces, int64_t seed,
                                         StringAttr name) {
  if (over.size() != 1)
    return Malformed{"takes its classes from exactly one dimension"};
  if (samples < 1 && ShapedType::isStatic(samples))
    return Malformed{formatv("needs 1 or more samples, not {0}", samples)};
  SignatureBuilder builder(operands, 1);
  std::optional<unsigned> position = builder.find(0, over.front());
  if (!position)
    return builder.finish();
  builder.appendAll(/*whole=*/builder.select(over));
  OperandDim classes{0, *position};
  builder.requireElement(classes);
  if (const Dim &dim = builder.get(classes);
      !replaces && !dim.isDynamic() && samples > dim.size)
    builder.fail(
        BadSize{classes, formatv("the op draws {0} samples without replacement",
                                 samples)});
  unsigned axis = builder.addAxis(AxisKind::Whole, builder.takeExtent(samples));
  builder.result()[*position] = {Index::plain(axis), nameOrNull(name)};
  builder.takeExtent(seed);
  return builder.finish();
}
