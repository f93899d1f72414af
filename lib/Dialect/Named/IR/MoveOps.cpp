// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/MoveOps.h"

#include "CustomDirectives.h"
#include "Folding.h"
#include "PositionalForms.h"
#include "named/Rules/MoveRules.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

/// `op`, with the position of the one result dimension that no operand has.
static PositionalForm withNewPosition(StackOp op, ArrayRef<Dims> operands,
                                      const Signature &signature) {
  ArrayRef<ResultDim> dims = signature.results.front();
  const ResultDim *added =
      llvm::find_if(dims, [](const ResultDim &dim) { return !dim.source; });
  return withPositions(op, operands, op.getDimAttrName())
      .with(op.getDimAttrName(),
            Builder(op).getI64IntegerAttr(added - dims.begin()))
      .with(op.getIntoAttrName(), nullptr);
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/MoveOps.cpp.inc"

void NamedDialect::registerMoveOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/MoveOps.cpp.inc"
      >();
}
