// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Computes once what is the same in each trip of a loop. A loop keeps its
// checks, so only ops of static sizes that cannot fail leave it.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::named {
#define GEN_PASS_DEF_HOISTINVARIANTSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using linalg::GenericOp;

/// A hoisted tensor holds its memory for the whole loop.
constexpr int64_t kMaxElements = int64_t{1} << 22;

/// Up to this many rows, a matmul packs nothing, and reads either layout.
constexpr int64_t kMaxSkinnyRows = 8;

static bool isSmall(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor.hasStaticShape() &&
                      tensor.getNumElements() <= kMaxElements
                : !isa<ShapedType>(type);
}

static bool isOutside(Operation *loop, Value value) {
  return !loop->isAncestor(value.getParentBlock()->getParentOp());
}

/// Whether `value` is a new tensor that could be made again ahead of `loop`.
static bool isBlank(Operation *loop, Value value) {
  auto fill = value.getDefiningOp<linalg::FillOp>();
  return fill ? isOutside(loop, fill.value()) && isBlank(loop, fill.output())
              : bool(value.getDefiningOp<tensor::EmptyOp>());
}

static Value cloneBlank(OpBuilder &builder, Value value) {
  Operation *copy = builder.clone(*value.getDefiningOp());
  if (auto fill = dyn_cast<linalg::FillOp>(copy)) {
    OpBuilder ahead(fill);
    fill.getDpsInitOperand(0)->set(cloneBlank(ahead, fill.output()));
  }
  return copy->getResult(0);
}

static bool cannotFail(GenericOp op) {
  return llvm::all_of(
      op.getBody()->without_terminator(), [](Operation &scalar) {
        return isPure(&scalar) && (scalar.hasTrait<OpTrait::Elementwise>() ||
                                   scalar.getNumOperands() == 0);
      });
}

static void hoistIfInvariant(Operation *loop, Operation *op) {
  if (!llvm::all_of(op->getOperandTypes(), isSmall) ||
      !llvm::all_of(op->getResultTypes(), isSmall))
    return;
  auto isInvariant = [&](Value value) { return isOutside(loop, value); };
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
          tensor::ExtractSliceOp>(op)) {
    if (op->getNumOperands() == 1 && isInvariant(op->getOperand(0)))
      op->moveBefore(loop);
    return;
  }
  auto generic = dyn_cast<GenericOp>(op);
  if (!generic || !generic.hasPureTensorSemantics() || !cannotFail(generic))
    return;
  SetVector<Value> needed;
  getUsedValuesDefinedAbove(generic.getRegion(), needed);
  needed.insert_range(generic.getInputs());
  if (!llvm::all_of(needed, isInvariant) ||
      !llvm::all_of(generic.getOutputs(),
                    [&](Value init) { return isBlank(loop, init); }))
    return;
  op->moveBefore(loop);
  OpBuilder builder(op);
  for (OpOperand &init : generic.getDpsInitsMutable())
    init.set(cloneBlank(builder, init.get()));
}

/// Gives a contraction its weight with the columns contiguous. It would
/// otherwise transpose that in each trip, as it packs it.
static void transposeWeight(Operation *loop, GenericOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() != 1)
    return;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  ArrayRef<int64_t> shape = op.getShape(op.getDpsInitOperand(0));
  if (shape.size() < 2 ||
      (ShapedType::isStaticShape(shape.drop_back()) &&
       ShapedType::getNumElements(shape.drop_back()) <= kMaxSkinnyRows))
    return;
  for (OpOperand *input : op.getDpsInputOperands()) {
    AffineMap &map = maps[input->getOperandNumber()];
    Value weight = input->get();
    if (map.getNumResults() != 2 || !map.isProjectedPermutation() ||
        map.getResult(0) != maps.back().getResults().back() ||
        maps.back().isFunctionOfDim(map.getDimPosition(1)) ||
        !isOutside(loop, weight) || !isSmall(weight.getType()))
      continue;
    OpBuilder builder(loop);
    ArrayRef<int64_t> sizes = op.getShape(input);
    Value empty =
        tensor::EmptyOp::create(builder, op.getLoc(), {sizes[1], sizes[0]},
                                getElementTypeOrSelf(weight));
    AffineMap same = builder.getMultiDimIdentityMap(2);
    input->set(
        GenericOp::create(
            builder, op.getLoc(), empty.getType(), weight, empty,
            {same.getSubMap({1, 0}), same},
            SmallVector<utils::IteratorType>(2, utils::IteratorType::parallel),
            [](OpBuilder &body, Location loc, ValueRange elements) {
              linalg::YieldOp::create(body, loc, elements.front());
            })
            .getResult(0));
    map = map.getSubMap({1, 0});
    op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  }
}

namespace {
struct HoistInvariantsPass
    : named::impl::HoistInvariantsPassBase<HoistInvariantsPass> {
  using Base::Base;

  void runOnOperation() override {
    // Inner loops come first.
    SmallVector<Operation *> loops;
    getOperation().walk([&](Operation *op) {
      if (isa<scf::ForOp, scf::WhileOp>(op))
        loops.push_back(op);
    });
    for (Operation *loop : loops) {
      for (Region &region : loop->getRegions()) {
        for (Operation &op : llvm::make_early_inc_range(region.front()))
          hoistIfInvariant(loop, &op);
        if (transposeWeights)
          for (GenericOp op : region.getOps<GenericOp>())
            transposeWeight(loop, op);
      }
    }
  }
};
} // namespace
