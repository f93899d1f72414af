// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that make a tensor.

#include "OpLowering.h"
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

static Value lowerArange(OpLowering &l, ArangeOp op) {
  Scalars wide(l.builder, l.loc, l.builder.getI64Type());
  ValueRange given =
      op.getExtents().drop_front(op.getType().getNumDynamicDims());
  auto terms = llvm::map_to_vector(
      getMixedValues(op.getStartAndStep(), given, l.builder),
      [&](OpFoldResult term) {
        return wide.make<arith::IndexCastOp>(wide.type, l.sizes.toValue(term));
      });
  Axes axes = l.resultAxes();
  return l.toResult(l.mapToResult({}, [&](Scalars &inner, ValueRange) {
    Scalars s(inner.builder, inner.loc, wide.type);
    Value offset = s.mul(l.getPosition(s, axes, axes), terms[1]);
    return s.convert(s.add(terms[0], offset), inner.element);
  }));
}

static Value lowerEye(OpLowering &l) {
  Axes axes = l.resultAxes();
  return l.toResult(l.mapToResult({}, [&](Scalars &s, ValueRange) {
    Value row = getIndex(s, axes, axes[0]), column = getIndex(s, axes, axes[1]);
    Value isOne = s.make<arith::CmpIOp>(arith::CmpIPredicate::eq, row, column);
    return Scalars(s.builder, s.loc, isOne.getType()).convert(isOne, s.element);
  }));
}

void named::addCreationLowerings(Lowerings &table) {
  table.add<EmptyOp>([](OpLowering &l) {
    return l.toResult(l.empty(l.resultAxes(), l.scalars.element));
  });
  table.add<ZerosOp>([](OpLowering &l) {
    return lowerSplat(l, l.builder.getI64IntegerAttr(0));
  });
  table.add<OnesOp>([](OpLowering &l) {
    return lowerSplat(l, l.builder.getI64IntegerAttr(1));
  });
  table.add<FullOp>(
      [](OpLowering &l, FullOp op) { return lowerSplat(l, op.getValue()); });
  table.add<ConstantOp>(lowerConstant);
  table.add<ArangeOp>(lowerArange);
  table.add<EyeOp>(lowerEye);
}
