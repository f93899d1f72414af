// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/LayerOps.h"

#include "CustomDirectives.h"
#include "PositionalForms.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

template <typename Op>
static LogicalResult verifyLoss(Op op) {
  if (op.getMean() && op.getSum())
    return op.emitOpError("takes 'mean' or 'sum', but not both");
  return success();
}

LogicalResult MseLossOp::verify() { return verifyLoss(*this); }

LogicalResult CrossEntropyOp::verify() {
  if (getWeight() &&
      getElementTypeOrSelf(getWeight()) != getType().getElementType())
    return emitOpError("needs a weight of the input's element type");
  double smoothing = getSmoothing().convertToDouble();
  if (smoothing >= 0 && smoothing <= 1)
    return verifyLoss(*this);
  return emitOpError("needs a 'smoothing' from 0 to 1");
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/LayerOps.cpp.inc"

void NamedDialect::registerLayerOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/LayerOps.cpp.inc"
      >();
}
