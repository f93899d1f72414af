// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that only move elements; their signatures say where to.

#include "OpLowering.h"
#include "named/Dialect/Named/IR/NamingOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::named;

static Value lowerCat(OpLowering &l, CatOp op) {
  ArrayRef<ResultDim> dims = l.signature.results.front();
  const ResultDim *joined = llvm::find_if(dims, [](const ResultDim &dim) {
    return dim.index.kind == Index::Concat;
  });
  auto inputs =
      llvm::map_to_vector(llvm::seq(op->getNumOperands()), [&](unsigned index) {
        return l.refinedOperand(index);
      });
  return tensor::ConcatOp::create(l.builder, l.loc, joined - dims.begin(),
                                  inputs);
}

void named::addShapeLowerings(LoweringTable &table) {
  table.add<DiagonalOp, ExpandAsOp, ExpandOp, FlattenOp, NarrowOp, PermuteOp,
            SelectOp, SliceOp, SqueezeOp, TransposeOp, UnflattenOp>(
      [](OpLowering &l, Operation *) { return l.toResult(l.operand(0)); });
  table.add<CatOp>(lowerCat);
  table.add<SizeOp>([](OpLowering &l, SizeOp op) {
    // Erasure has left a position, and each dimension has the axis of its own.
    return l.sizes.getAsValue(DimRef::from(op.getDim()).position);
  });
}
