// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/PointwiseOps.h"

#include "CustomDirectives.h"
#include "Folding.h"
#include "named/Rules/Wording.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

OpFoldResult CastOp::fold(FoldAdaptor) { return foldIdentity(*this); }

LogicalResult ClampOp::verify() {
  bool isOneSided = getMin() || getMax();
  if ((getMin() && getMax()) || getBounds().size() != (isOneSided ? 1 : 2))
    return emitOpError("takes two bounds, or one with either 'min' or 'max'");
  if (!isOneSided && getType().getElementType().isInteger(1))
    return emitOpError("with two bounds needs integers or floats, but has ")
           << Wording(getLoc(), getOperationName())
                  .type(IntegerType::get(getContext(), 1));
  return success();
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/PointwiseOps.cpp.inc"

void NamedDialect::registerPointwiseOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/PointwiseOps.cpp.inc"
      >();
}
