// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Dialect/Named/IR/WindowOps.h"

#include "CustomDirectives.h"
#include "PositionalForms.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

LogicalResult AvgPoolOp::verify() {
  if (getDivisor() == 0U)
    return emitOpError("needs a 'divisor' other than 0");
  return success();
}

LogicalResult ResampleOp::verify() {
  if (failed(verifyChoice(*this, "mode",
                          {"nearest", "nearest-exact", "linear", "cubic"})))
    return failure();
  if (getMode().starts_with("nearest") && (getAlignCorners() || getAntialias()))
    return emitOpError("takes 'align_corners' and 'antialias' only with the "
                       "'mode' \"linear\" or \"cubic\"");
  ArrayAttr scales = getScalesAttr();
  if (scales && (scales.size() != getDims().size() ||
                 !llvm::all_of(scales.getAsValueRange<FloatAttr>(),
                               [](const APFloat &scale) {
                                 return scale.isNormal() && !scale.isNegative();
                               })))
    return emitOpError("needs one of 'scales' over 0 for each dimension");
  return success();
}

LogicalResult GridSampleOp::verify() {
  if (failed(verifyChoice(*this, "mode", {"nearest", "linear", "cubic"})))
    return failure();
  return verifyChoice(*this, "padding", {"zeros", "border", "reflect"});
}

/// `op`, with each entry as a position of the input and one of the weight.
static PositionalForm withPartners(ConvOp op, ArrayRef<Dims> operands,
                                   const Signature &signature) {
  Builder builder(op);
  ArrayRef<Index> input = signature.operands[0], weight = signature.operands[1];
  // The last axis of such a dimension is the one that is summed over.
  auto getLastAxis = [](const Index &index) {
    return index.axis + index.count - 1;
  };
  auto toPositions = [&](const Index &index) -> Attribute {
    const Index *partner = llvm::find_if(weight, [&](const Index &other) {
      return other.axis == getLastAxis(index);
    });
    return builder.getI64ArrayAttr(
        {&index - input.begin(), partner - weight.begin()});
  };
  auto over = llvm::map_to_vector(toPairs(op.getOver()), [&](DimPair pair) {
    return toPositions(input[operands.front().resolve(pair.lhs).value_or(0)]);
  });
  const Index *channel = llvm::find_if(input, [&](const Index &index) {
    return index.kind != Index::Sliding &&
           signature.axes[getLastAxis(index)].kind == AxisKind::Reduced;
  });
  PositionalForm form{op->getName(),
                      cast<DictionaryAttr>(op->getPropertiesAsAttribute()),
                      op->getNumOperands()};
  return form.with(op.getOverAttrName(), builder.getArrayAttr(over))
      .with(op.getChannelAttrName(),
            builder.getArrayAttr(toPositions(*channel)));
}

#define GET_OP_CLASSES
#include "named/Dialect/Named/IR/WindowOps.cpp.inc"

void NamedDialect::registerWindowOps() {
  addOperations<
#define GET_OP_LIST
#include "named/Dialect/Named/IR/WindowOps.cpp.inc"
      >();
}
