// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Has a loop compute a value where it would otherwise copy it to.

#include "Allocations.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::named {
#define GEN_PASS_DEF_FORWARDCOPIESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;

/// Whether `value` is, or is cheap to make, known just ahead of `op`.
static bool isAvailableAt(Operation *op, Value value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 4;
  Operation *source = value.getDefiningOp();
  return !source || source->getBlock() != op->getBlock() ||
         source->isBeforeInBlock(op) ||
         (depth < kMaxDepth && isPure(source) && !source->getNumRegions() &&
          llvm::all_of(
              source->getOperands(),
              [&](Value operand) {
                return isAvailableAt(op, operand, depth + 1);
              }));
}

static void moveBefore(Operation *op, Value value) {
  Operation *source = value.getDefiningOp();
  if (!source || source->getBlock() != op->getBlock() ||
      source->isBeforeInBlock(op))
    return;
  for (Value operand : source->getOperands())
    moveBefore(op, operand);
  source->moveBefore(op);
}

/// Matches the copy of a temporary into a row of a stack that nothing else in
/// the loop touches, as `named.scan` makes of an output.
static void forwardIntoStack(Operation *loop, memref::CopyOp copy) {
  auto unit = copy.getSource().getDefiningOp<memref::ExpandShapeOp>();
  auto row = copy.getTarget().getDefiningOp<memref::SubViewOp>();
  if (!unit || !row || !unit->hasOneUse() || !row->hasOneUse())
    return;
  auto temporary = unit.getSrc().getDefiningOp<memref::AllocOp>();
  auto stack = row.getSource().getDefiningOp<memref::AllocOp>();
  if (!temporary || !stack || temporary->getBlock() != copy->getBlock() ||
      isInside(loop, stack) || !temporary.getType().hasStaticShape() ||
      !isAvailableAt(temporary, row) ||
      !memref::CollapseShapeOp::isGuaranteedCollapsible(
          row.getType(), unit.getReassociationIndices()))
    return;

  // No view of the stack exists yet, and its other users come after the loop.
  auto isLater = [&](Operation *user) {
    Operation *outer = loop->getBlock()->findAncestorOpInBlock(*user);
    return user == row || (outer && loop->isBeforeInBlock(outer));
  };
  // These take any layout, and none changes the temporary after the copy.
  auto takesRow = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto other = dyn_cast<memref::CopyOp>(user))
      return other.getTarget() != temporary;
    auto kernel = dyn_cast<linalg::LinalgOp>(user);
    return user == unit ||
           (kernel && user->getBlock() == copy->getBlock() &&
            (kernel.isDpsInput(&use) || user->isBeforeInBlock(copy)));
  };
  if (stack->getBlock() != loop->getBlock() ||
      !llvm::all_of(stack->getUsers(), isLater) ||
      !llvm::all_of(temporary->getUses(), takesRow))
    return;

  moveBefore(temporary, row);
  OpBuilder builder(temporary);
  Value inPlace = memref::CollapseShapeOp::create(
      builder, temporary.getLoc(), row, unit.getReassociationIndices());
  copy.erase();
  unit.erase();
  temporary.replaceAllUsesWith(inPlace);
  temporary.erase();
}

namespace {
struct ForwardCopiesPass
    : named::impl::ForwardCopiesPassBase<ForwardCopiesPass> {
  void runOnOperation() override {
    getOperation().walk([](scf::ForOp loop) {
      for (auto copy : llvm::to_vector(loop.getOps<memref::CopyOp>()))
        forwardIntoStack(loop, copy);
    });
  }
};
} // namespace
