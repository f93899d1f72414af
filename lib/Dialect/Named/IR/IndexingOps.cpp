// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/IndexingOps.h"

#include "CustomDirectives.h"
#include "PositionalForms.h"
#include "Version.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::named;

/// `op` by position, where `batch` lists what an index of lower rank matches.
static PositionalForm withBatchPositions(GatherOp op, ArrayRef<Dims> operands,
                                         const Signature &signature) {
  PositionalForm form = withPositions(op, operands);
  if (operands[0].size() == operands[1].size())
    return form;
  SmallVector<int64_t> batch;
  for (const Index &own : signature.operands[1])
    for (auto [dim, index] : llvm::enumerate(signature.operands[0]))
      if (index.axis == own.axis)
        batch.push_back(int64_t(dim));
  return form.with(op.getBatchAttrName(), Builder(op).getI64ArrayAttr(batch));
}

LogicalResult ScatterReduceOp::verify() {
  if (isMean() && getType().getElementType().isInteger(1))
    return emitOpError("needs integers or floats for a mean");
  return verifyChoice(*this, "reduce", {"sum", "prod", "mean", "amax", "amin"});
}

Combiner ScatterReduceOp::getCombiner() {
  return llvm::StringSwitch<Combiner>(getReduce())
      .Case("prod", Combiner::Prod)
      .Case("amax", Combiner::Max)
      .Case("amin", Combiner::Min)
      .Default(Combiner::Sum);
}

LogicalResult EmbeddingBagOp::verify() {
  if (failed(verifyChoice(*this, "mode", {"sum", "mean", "max"})))
    return failure();
  Value scales = getPerSampleWeights();
  if (scales && getMode() != "sum")
    return emitOpError("takes per-sample weights only with the 'mode' \"sum\"");
  if (scales && getElementTypeOrSelf(scales) != getType().getElementType())
    return emitOpError("needs per-sample weights of the weight's element type");
  return success();
}

LogicalResult LookupOp::readProperties(DialectBytecodeReader &reader,
                                       OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  if (failed(reader.readAttribute(properties.dims)) ||
      failed(reader.readOptionalAttribute(properties.wrap)))
    return failure();
  if (getVersion(reader) < Version::LookupGradient)
    return success();
  if (failed(reader.readOptionalAttribute(properties.padding_idx)))
    return failure();
  return reader.readOptionalAttribute(properties.scale_grad_by_freq);
}

void LookupOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeAttribute(getDimsAttr());
  writer.writeOptionalAttribute(getWrapAttr());
  writer.writeOptionalAttribute(getPaddingIdxAttr());
  writer.writeOptionalAttribute(getScaleGradByFreqAttr());
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/IndexingOps.cpp.inc"

void NamedDialect::registerIndexingOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/IndexingOps.cpp.inc"
      >();
}
