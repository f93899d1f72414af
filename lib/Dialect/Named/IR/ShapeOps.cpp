// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/ShapeOps.h"

#include "CustomDirectives.h"
#include "Folding.h"
#include "PositionalForms.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

OpFoldResult ExpandOp::fold(FoldAdaptor) { return foldIdentity(*this); }

OpFoldResult CatOp::fold(FoldAdaptor) {
  if (getDimsAttribute(getOperation()->getResult(0)))
    return nullptr;
  Value first = getInputs().front();
  bool isValid = bool(getSignature(getWrittenOperands(*this)));
  return getInputs().size() == 1 && first.getType() == getType() && isValid
             ? first
             : nullptr;
}

OpFoldResult SizeOp::fold(FoldAdaptor) {
  Dims dims = getWrittenDims(getInput().getType());
  std::optional<unsigned> dim = dims.resolve(DimRef::from(getDim()));
  if (!dim || dims[*dim].isDynamic())
    return nullptr;
  return Builder(getContext()).getIndexAttr(dims[*dim].size);
}

/// `op`, with the position of the one result dimension that no operand has.
static PositionalForm withNewPosition(StackOp op, ArrayRef<Dims> operands,
                                      const Signature &signature) {
  ArrayRef<ResultDim> dims = signature.results.front();
  const ResultDim *added =
      llvm::find_if(dims, [](const ResultDim &dim) { return !dim.source; });
  return withPositions(op, operands)
      .with(op.getDimAttrName(),
            Builder(op).getI64IntegerAttr(added - dims.begin()))
      .with(op.getIntoAttrName(), nullptr);
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/ShapeOps.cpp.inc"

void NamedDialect::registerShapeOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/ShapeOps.cpp.inc"
      >();
}
