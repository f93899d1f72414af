// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Computes once what is the same in each trip of a loop. A loop keeps its
// checks, so only ops of static sizes that cannot fail leave it.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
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

namespace {
struct HoistInvariantsPass
    : named::impl::HoistInvariantsPassBase<HoistInvariantsPass> {
  void runOnOperation() override {
    // Inner loops come first.
    SmallVector<Operation *> loops;
    getOperation().walk([&](Operation *op) {
      if (isa<scf::ForOp, scf::WhileOp>(op))
        loops.push_back(op);
    });
    for (Operation *loop : loops)
      for (Region &region : loop->getRegions())
        for (Operation &op : llvm::make_early_inc_range(region.front()))
          hoistIfInvariant(loop, &op);
  }
};
} // namespace
