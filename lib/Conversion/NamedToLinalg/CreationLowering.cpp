// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that make a tensor.

#include "OpLowering.h"
#include "Philox.h"
#include "named/Dialect/Named/IR/CreationOps.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::named;

static Value lowerSplat(OpLowering &l, Attribute number) {
  Scalars &s = l.scalars;
  // linalg.fill takes no unsigned type; `toResult` converts to that.
  Value value = s.constant(number);
  if (s.isFloat())
    value = s.store(value, s.element);
  return l.toResult(l.fill(l.resultAxes(), value));
}

static Value lowerConstant(OpLowering &l, ConstantOp op) {
  ElementsAttr value = op.getValue();
  if (!l.scalars.element.isUnsignedInteger())
    return l.scalars.make<arith::ConstantOp>(cast<TypedAttr>(value));

  auto type = RankedTensorType::get(op.getType().getShape(), l.scalars.type);
  TypedAttr signless;
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    signless = dense.bitcast(l.scalars.type).reshape(type);
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    signless = DenseResourceElementsAttr::get(type, resource.getRawHandle());
  if (!signless) {
    op.emitOpError("of ui8 must be dense to be lowered");
    return nullptr;
  }
  View view = l.resultLayout();
  view.tensor = l.scalars.make<arith::ConstantOp>(signless);
  return l.toResult(view);
}

void named::addCreationLowerings(LoweringTable &table) {
  table.add<EmptyOp>([](OpLowering &l, EmptyOp) {
    return l.toResult(l.empty(l.resultAxes(), l.scalars.element));
  });
  table.add<ZerosOp>([](OpLowering &l, ZerosOp) {
    return lowerSplat(l, l.builder.getI64IntegerAttr(0));
  });
  table.add<OnesOp>([](OpLowering &l, OnesOp) {
    return lowerSplat(l, l.builder.getI64IntegerAttr(1));
  });
  table.add<FullOp>(
      [](OpLowering &l, FullOp op) { return lowerSplat(l, op.getValue()); });
  table.add<ConstantOp>(lowerConstant);
  table.add<RandOp>([](OpLowering &l, RandOp op) {
    return lowerRandom(l, op.getSeedAttr(), {},
                       [](Scalars &s, const RandomBits &bits, ValueRange) {
                         return bits.getFraction(s, getPrecision(s.element));
                       });
  });
  table.add<RandnOp>([](OpLowering &l, RandnOp op) {
    return lowerRandom(l, op.getSeedAttr(), {},
                       [](Scalars &s, const RandomBits &bits, ValueRange) {
                         return bits.getNormal(s);
                       });
  });
}
