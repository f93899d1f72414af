// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/ContractionOps.h"

#include "CustomDirectives.h"
#include "PositionalForms.h"
#include "Version.h"
#include "named/Rules/Einsum.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

LogicalResult AddmmOp::verify() {
  if (isa<FloatType>(getType().getElementType()))
    return success();
  // Past this bound, a double has not kept the integer that was written.
  constexpr double kExact = 0x1p53;
  for (FloatAttr factor : {getBetaAttr(), getAlphaAttr()})
    if (factor && (!factor.getValue().isInteger() ||
                   std::abs(factor.getValueAsDouble()) >= kExact))
      return emitOpError("on integers needs whole factors below 2^53");
  return success();
}

template <typename Op>
static LogicalResult verifyDistance(Op op) {
  if (op.getP().convertToDouble() >= 0)
    return success();
  return op.emitOpError("needs a 'p' of 0 or more");
}

LogicalResult PdistOp::verify() { return verifyDistance(*this); }

LogicalResult CdistOp::verify() {
  if (getByProduct() && getByDifferences())
    return emitOpError("cannot be both 'by_product' and 'by_differences'");
  return verifyDistance(*this);
}

LogicalResult CdistOp::readProperties(DialectBytecodeReader &reader,
                                      OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  if (failed(reader.readOptionalAttribute(properties.p)))
    return failure();
  if (getVersion(reader) < Version::CdistByProduct)
    return success();
  if (failed(reader.readOptionalAttribute(properties.by_product)))
    return failure();
  return reader.readOptionalAttribute(properties.by_differences);
}

void CdistOp::writeProperties(DialectBytecodeWriter &writer) {
  writer.writeOptionalAttribute(getPAttr());
  writer.writeOptionalAttribute(getByProductAttr());
  writer.writeOptionalAttribute(getByDifferencesAttr());
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/ContractionOps.cpp.inc"

void NamedDialect::registerContractionOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/ContractionOps.cpp.inc"
      >();
}
